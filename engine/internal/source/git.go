package source

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/job"
)

// verbatim outranks a repository's own attributes and the user's settings, so
// that every machine gets the committed bytes and no filter runs.
const verbatim = "* -text -eol -ident -filter -working-tree-encoding -export-ignore -export-subst\n"

// repository is a bare repository of our own. Nothing is ever checked out.
type repository struct {
	dir  string
	env  []string
	spec Spec
}

// export writes the files of a git source into dir.
func (f Fetcher) export(ctx context.Context, spec Spec, gitDir, dir string) error {
	f.report("Cloning " + spec.String())
	repo := repository{dir: gitDir, env: gitEnvironment(f.environment(), spec), spec: spec}
	if err := os.MkdirAll(filepath.Join(gitDir, "info"), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(gitDir, "info", "attributes"), []byte(verbatim), 0o600); err != nil {
		return err
	}
	if err := repo.git(ctx, nil, "init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	tree, err := repo.fetch(ctx)
	if err != nil {
		return err
	}
	if sub := path.Clean(spec.Subdir); sub != "." {
		var kind strings.Builder
		tree += ":" + sub
		if err := repo.git(ctx, &kind, "cat-file", "-t", tree); err != nil || strings.TrimSpace(kind.String()) != "tree" {
			return fmt.Errorf("it has no folder %q", sub)
		}
	}
	return repo.unpackTree(ctx, tree, dir)
}

// fetch gets the spec's commit and returns a name for it.
func (r repository) fetch(ctx context.Context) (string, error) {
	fetch := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	ref := cmp.Or(r.spec.Ref, "HEAD")
	err := r.git(ctx, nil, append(fetch, "--depth=1", "--", r.spec.Location, ref)...)
	if err == nil {
		return "FETCH_HEAD", nil
	}
	if isHash := len(ref) >= 7 && strings.Trim(strings.ToLower(ref), "0123456789abcdef") == ""; !isHash {
		if r.spec.Ref != "" && r.spec.Subdir != "" && strings.Contains(err.Error(), "remote ref") {
			err = fmt.Errorf("%w; if the ref has a slash in it, write URL#the/ref:sub/dir", err)
		}
		return "", err
	}
	// No server resolves a short hash, and some serve only the tips of refs.
	if err := r.git(ctx, nil, append(fetch, "--", r.spec.Location, "refs/heads/*:refs/all/heads/*", "refs/tags/*:refs/all/tags/*")...); err != nil {
		return "", err
	}
	if r.git(ctx, nil, "cat-file", "-e", ref+"^{commit}") != nil {
		return "", fmt.Errorf("it has no branch, tag or commit %s", ref)
	}
	return ref, nil
}

func (r repository) unpackTree(ctx context.Context, tree, dir string) error {
	reader, writer := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		writer.CloseWithError(r.git(ctx, writer, "archive", "--format=tar", tree))
	}()
	defer func() {
		reader.Close() // Ends git if we stopped early.
		<-ended
	}()
	return unpack(dir, func(u *unpacker) error {
		for archive := tar.NewReader(reader); ; {
			entry, err := archive.Next()
			switch {
			case errors.Is(err, io.EOF):
				_, err = io.Copy(io.Discard, reader) // Gives git's own failure.
				return err
			case err != nil, entry.Typeflag == tar.TypeXGlobalHeader:
			case entry.Typeflag == tar.TypeSymlink:
				err = u.add(ctx, entry.Name, os.ModeSymlink, int64(len(entry.Linkname)), strings.NewReader(entry.Linkname))
			default:
				err = u.add(ctx, entry.Name, entry.FileInfo().Mode(), entry.Size, archive)
			}
			if err != nil {
				return err
			}
		}
	})
}

func (r repository) git(ctx context.Context, stdout io.Writer, args ...string) error {
	argv := []string{"git", "--git-dir=" + r.dir}
	for _, setting := range []string{
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false",
		"tar.umask=0", "credential.interactive=false", "http.lowSpeedLimit=1", "http.lowSpeedTime=60",
	} {
		argv = append(argv, "-c", setting)
	}
	if err := runTool(ctx, job.Job{Argv: append(argv, args...), Env: r.env, Dir: r.dir}, stdout); err != nil {
		return errors.New("git: " + r.spec.scrub(err.Error()))
	}
	return nil
}

// gitEnvironment keeps the user's credentials and proxies. It drops git's other
// variables, which inside a git hook would point us at the user's repository.
func gitEnvironment(user []string, spec Spec) []string {
	kept := []string{"GIT_SSH", "GIT_ASKPASS=", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_CONFIG_", "GIT_EXEC_PATH="}
	env := slices.DeleteFunc(slices.Clone(user), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !slices.ContainsFunc(kept, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	// A user's insteadOf may change the protocol, but nothing may downgrade it.
	protocols := "https:ssh:file"
	if u, ok := parseURL(spec.Location); ok {
		protocols += ":" + u.Scheme
	}
	return append(env, "GIT_ALLOW_PROTOCOL="+protocols, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "LC_ALL=C",
		// Sends ssh's questions to a program that declines them, and leaves the
		// user's choice of ssh command alone.
		"SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force")
}
