package edit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/moby/sys/atomicwriter"

	"github.com/tenterhook/tenterhook/engine"
)

// Content is a file's text and mode. The zero value is no file.
type Content struct {
	Text   string
	Mode   fs.FileMode
	Exists bool
}

func ReadFile(path string) (Content, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return Content{}, nil
	case err != nil:
		return Content{}, Unusable(path, err)
	case !info.Mode().IsRegular():
		return Content{}, Unusable(path, "it is not a file")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return Content{}, Unusable(path, err)
	}
	return Content{string(text), info.Mode().Perm(), true}, nil
}

func WriteFile(path, text string, mode fs.FileMode) error {
	was, absent := os.Stat(path)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = atomicwriter.WriteFile(path, []byte(text), mode)
	}
	if err == nil && absent == nil {
		err = keepOwner(path, was)
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return &engine.Error{
			Code: CodeSettings, Message: "cannot write " + path + ": its folder is not writable",
			Hint: `make it writable; if another program generates the file, give that what "tenter connect --dry-run" shows`,
		}
	}
	if err != nil {
		return Unusable(path, err)
	}
	return nil
}

func TextFile(text string) Content { return Content{text, 0o644, true} }

// CodeSettings is the code of an [engine.Error] about a file that cannot be read or written.
const CodeSettings = "agent-settings-unusable"

func Unusable(path string, why any) error {
	return &engine.Error{Code: CodeSettings, Message: fmt.Sprintf("cannot use %s: %v", path, why), Hint: "it was left as it is; mend it and try again"}
}

func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// RealPath follows links as far as they go, even to a file that is yet to be made.
func RealPath(path string) string {
	const maxLinks = 40
	for range maxLinks {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		if parent := filepath.Dir(path); parent != path {
			path = filepath.Join(RealPath(parent), filepath.Base(path))
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		if strings.HasPrefix(target, path+string(filepath.Separator)) {
			break // A link into itself.
		}
		path = target
	}
	return path
}

func Sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
