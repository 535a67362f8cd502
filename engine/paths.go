package engine

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// within reports whether path is folder or lies under it.
func within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// withinOnDisk is within by files and not by names, which a disk that ignores
// letter case would get round.
func withinOnDisk(folder, path string) bool {
	target, err := os.Stat(folder)
	for err == nil {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, target) {
			return true
		}
		if path == filepath.Dir(path) {
			break
		}
		path = filepath.Dir(path)
	}
	return false
}

// realPath makes a path absolute, and resolves its links if it exists.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// readAtMost reads the start of a file in dir. It neither follows a link out
// nor waits on a pipe.
func readAtMost(dir, path string, limit int64) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}
