package store

import "github.com/gofrs/flock"

func holdShared(path string) (release func()) {
	lock := flock.New(path)
	_, _ = lock.TryRLock()
	return func() { _ = lock.Close() }
}
