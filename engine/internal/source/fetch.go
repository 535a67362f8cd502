package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/nativehost"
)

// timeLimit bounds one fetch, or one installation of dependencies.
const timeLimit = 5 * time.Minute

var errTimeLimit = fmt.Errorf("gave up after %v; check the connection and try again", timeLimit)

// inTime holds work to timeLimit. Work that was cut short reports why, and not
// how the killed program or closed connection took it.
func inTime(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, errTimeLimit)
	defer cancel()
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Fetcher fetches sources. The zero value is ready to use.
type Fetcher struct {
	// Env is the environment of git and of package managers. Nil means our own.
	Env []string
	// Client downloads zips. Nil means http.DefaultClient.
	Client *http.Client
	// Progress, when set, is told of each step that may take a while.
	Progress func(step string)
}

// Fetch returns a folder that holds the source's files. A Folder is used where
// it is. The others are written under scratch, an empty folder that the caller
// removes.
func (f Fetcher) Fetch(ctx context.Context, spec Spec, scratch string) (dir string, err error) {
	err = inTime(ctx, func(ctx context.Context) (err error) {
		dir, err = f.fetch(ctx, spec, scratch)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("cannot fetch %s: %w", spec, err)
	}
	return dir, nil
}

func (f Fetcher) fetch(ctx context.Context, spec Spec, scratch string) (string, error) {
	if err := spec.check(); err != nil {
		return "", err
	}
	if spec.Kind == Folder {
		return subfolder(spec.Location, spec.Subdir)
	}
	scratch, err := filepath.Abs(scratch)
	if err != nil {
		return "", err
	}
	// A package with no manifest is named after its folder.
	dir := filepath.Join(scratch, "files", spec.Name())
	if spec.Kind == Git {
		return dir, f.export(ctx, spec, filepath.Join(scratch, "git"), dir)
	}
	archive := spec.Location
	if !filepath.IsAbs(archive) {
		archive = filepath.Join(scratch, "download.zip")
		if err := f.download(ctx, spec, archive); err != nil {
			return "", err
		}
	}
	f.report("Unpacking " + spec.String())
	if err := unzip(ctx, archive, spec.SHA256, dir); err != nil {
		return "", err
	}
	if inner, err := subfolder(soleFolder(dir), spec.Subdir); err == nil {
		return inner, nil
	}
	return subfolder(dir, spec.Subdir) // The subfolder may name the top one too.
}

// subfolder returns the folder sub of dir, unless a link takes it outside.
func subfolder(dir, sub string) (string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(filepath.Clean(sub)); err != nil || !info.IsDir() {
		return "", fmt.Errorf("it has no folder %q", sub)
	}
	return filepath.Join(dir, sub), nil
}

func (f Fetcher) report(step string) {
	if f.Progress != nil {
		f.Progress(step)
	}
}

func (f Fetcher) environment() []string {
	if f.Env == nil {
		return os.Environ()
	}
	return f.Env
}

// runTool runs git or a package manager. If that fails, the error is the end
// of what it said.
func runTool(ctx context.Context, tool job.Job, stdout io.Writer) error {
	var stderr tail
	code, err := nativehost.Serve(ctx, tool, nil, stdout, &stderr)
	if err != nil || code == 0 {
		return err
	}
	if said := strings.Join(strings.Fields(string(bytes.ToValidUTF8(stderr, nil))), " "); said != "" {
		return errors.New(said)
	}
	return fmt.Errorf("%s exited with code %d", tool.Argv[0], code)
}

// tail keeps the last lines written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const limit = 4 << 10
	if *t = append(*t, p...); len(*t) > limit {
		// Whole lines only: half a credential could not be recognised and hidden.
		_, *t, _ = bytes.Cut((*t)[len(*t)-limit:], []byte("\n"))
	}
	return len(p), nil
}
