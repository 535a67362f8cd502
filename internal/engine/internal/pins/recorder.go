package pins

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/tenterhook/tenterhook/codescan"
	"github.com/tenterhook/tenterhook/internal/engine/internal/store"
	"github.com/tenterhook/tenterhook/internal/paths"
)

// recorder is the disk as one reading sees it. It notes every path that was asked
// for, since a file that appears where none was may be loaded from then on.
type recorder struct {
	codescan.Disk
	isInstalled func(path string) bool
	// stamps has "" for a path that held no file.
	stamps map[string]string
	// links and gitRoots hold the answers that were given for a path.
	links, gitRoots map[string]string
	// contents are the very bytes that the reading was given.
	contents map[string]content
	// unsettled is whether a file was so fresh that its stamp could miss a further edit.
	unsettled bool
}

// clockTick is the coarsest that a file system's times can be.
const clockTick = 2 * time.Second

func newRecorder(isInstalled func(string) bool) *recorder {
	return &recorder{
		isInstalled: isInstalled, contents: map[string]content{},
		stamps: map[string]string{}, links: map[string]string{}, gitRoots: map[string]string{},
	}
}

// Open implements codescan.Files.
func (r *recorder) Open(path string) (io.ReadCloser, error) {
	if r.isInstalled(path) {
		return nil, fs.ErrNotExist
	}
	stamp, modified := stampOf(path)
	r.stamps[path] = stamp
	if stamp == "" {
		return nil, fs.ErrNotExist
	}
	r.unsettled = r.unsettled || time.Since(modified).Abs() < clockTick
	read, err := readContent(path)
	if err != nil {
		r.unsettled = true // The fault may pass, and the file then runs.
	}
	r.contents[path] = read
	return io.NopCloser(bytes.NewReader(read.head)), nil
}

// Real implements codescan.Files.
func (r *recorder) Real(path string) string {
	r.links[path] = r.Disk.Real(path)
	return r.links[path]
}

func (r *recorder) gitRoot(dir string) string {
	r.gitRoots[dir] = paths.GitRoot(dir)
	return r.gitRoots[dir]
}

func (r *recorder) contentOf(path string) content { return r.contents[path] }

func (r *recorder) dropContents() { r.contents = nil }

// unchanged reports whether a new reading would be given the same.
func (r *recorder) unchanged() bool {
	if r.unsettled {
		return false
	}
	for path, was := range r.stamps {
		if now, _ := stampOf(path); now != was {
			return false
		}
	}
	for path, was := range r.links {
		if r.Disk.Real(path) != was {
			return false
		}
	}
	for dir, was := range r.gitRoots {
		if paths.GitRoot(dir) != was {
			return false
		}
	}
	return true
}

// stampOf follows links. The stamp is "" for anything but a regular file.
func stampOf(path string) (stamp string, modified time.Time) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", time.Time{}
	}
	stamp, _ = store.Stamp(codescan.Disk{}.Real(path))
	return stamp, info.ModTime()
}
