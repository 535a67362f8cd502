//go:build unix

package server

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/tenterhook/tenterhook/internal/wire"
)

// claim is a server's hold on the socket's path. No lock is held for a server's
// life, so one that hangs cannot keep another from taking its place.
type claim struct {
	path     string
	listener *net.UnixListener
	release  func()
}

// claimSocket listens at path, in place of any server that is dead, hung or of
// another build. Servers that start together take turns, and the first wins.
func claimSocket(path string, hello wire.Hello) (*claim, error) {
	if err := privateFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	turn := flock.New(path + ".lock")
	if err := turn.Lock(); err != nil {
		return nil, err
	}
	defer turn.Close()
	if earlier, err := wire.Dial(path); err == nil {
		defer earlier.Close()
		if earlier.Greeting() == hello {
			return nil, errors.New(`a server is running already; "tenter serve --stop" ends it`)
		}
		_ = askToStop(earlier) // If it will not, it exits when idle.
	}

	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	ours, err := os.Stat(path)
	if err = errors.Join(err, os.Chmod(path, 0o600)); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return &claim{path: path, listener: listener, release: sync.OnceFunc(func() {
		if now, err := os.Stat(path); err == nil && os.SameFile(now, ours) {
			_ = os.Remove(path)
		}
		_ = listener.Close()
	})}, nil
}

// privateFolder makes the socket's folder, and refuses one that another user
// put there first.
func privateFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, stat := range []func(string) (fs.FileInfo, error){os.Lstat, os.Stat} {
		info, err := stat(dir)
		if err != nil {
			return err
		}
		if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != os.Geteuid() {
			return fmt.Errorf("%s belongs to user %d, so no socket is made there", dir, owner)
		}
	}
	return nil
}
