// Package dirlock lets one process at a time change a folder of small files.
package dirlock

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Take locks a private folder, or gives up after wait. It makes the folder, but never its parent.
func Take(dir string, wait time.Duration) (io.Closer, error) {
	_ = os.Mkdir(dir, 0o700) // If it is not there afterwards, locking says so.
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	lock := flock.New(filepath.Join(dir, "lock"))
	_, err := lock.TryLockContext(ctx, time.Millisecond)
	return lock, err
}
