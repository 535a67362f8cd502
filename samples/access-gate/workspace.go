package main

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
)

// place is where a path leads. The later, the worse.
type place int

const (
	inside place = iota
	// unseen is inside by its name, through folders that the sandbox does not show.
	unseen
	outside
)

const maxLinks, maxPath = 40, 4096

// workspace holds the host's paths. The sandbox shows only cwd, which is the
// root until the agent moves.
type workspace struct{ root, cwd, home string }

// slashed writes a Windows path as /c:/x, and leaves any other alone.
func slashed(name string) string {
	if len(name) > 2 && name[1] == ':' && strings.ContainsAny(name[2:3], `\/`) {
		return "/" + strings.ToLower(name[:1]) + strings.ReplaceAll(name[1:], `\`, "/")
	}
	return name
}

func below(dir, name string) (rest string, is bool) {
	return strings.CutPrefix(name+"/", strings.TrimSuffix(path.Clean(dir), "/")+"/")
}

// locate tries both readings of link/..: the system's, and that of a tool which
// cleans a path before it opens it.
func (w workspace) locate(name string) place {
	if name = slashed(name); len(w.cwd) > 2 && w.cwd[2] == ':' {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	if rest, isHome := strings.CutPrefix(name+"/", "~/"); isHome && w.home != "" {
		name = w.home + "/" + rest
	}
	if name == "" || name[0] == '~' || len(name) > maxPath || !path.IsAbs(w.root) {
		return outside
	}
	if !path.IsAbs(name) {
		name = w.cwd + "/" + name
	}
	return max(w.follow(name), w.follow(path.Clean(name)))
}

// follow walks a path as the system would, one name and one link at a time.
func (w workspace) follow(name string) place {
	at, found, links := "/", inside, 0
	for rest := name; rest != ""; {
		var next string
		next, rest, _ = strings.Cut(rest, "/")
		parent := at
		at = path.Join(at, next)
		within, visible := below(w.cwd, at)
		if !visible {
			// Only the way down to cwd is known to be as it is spelled.
			if _, above := below(at, w.cwd); !above || next == ".." {
				found = unseen
			}
			continue
		}
		file := path.Join("/workspace", within)
		info, err := os.Lstat(file)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		case err != nil:
			found = unseen
		case info.Mode()&fs.ModeSymlink != 0:
			target, err := os.Readlink(file)
			if links++; err != nil || links > maxLinks {
				return outside
			}
			if at, rest = parent, slashed(target)+"/"+rest; path.IsAbs(rest) {
				at = "/"
			}
		}
	}
	if _, within := below(w.root, at); !within {
		return outside
	}
	return found
}
