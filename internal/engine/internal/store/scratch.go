package store

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/tenterhook/tenterhook/internal/paths"
)

// Scratch is a private folder on the store's own disk. If its owner dies, the
// next Sweep deletes it.
type Scratch struct {
	Dir  string
	lock *flock.Flock
}

// Scratch makes an empty scratch folder.
func (s *Store) Scratch() (*Scratch, error) {
	if err := os.MkdirAll(s.staging(), 0o700); err != nil {
		return nil, err
	}
	dir := filepath.Join(s.staging(), rand.Text())
	// The lock comes first, so that Sweep never finds the folder unlocked.
	scratch := &Scratch{Dir: dir, lock: flock.New(dir + lockSuffix)}
	if err := scratch.lock.Lock(); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		scratch.Remove()
		return nil, err
	}
	return scratch, nil
}

// Remove deletes the folder. What it cannot delete is left to Sweep.
func (s *Scratch) Remove() {
	_ = paths.RemoveAll(s.Dir)
	_ = s.lock.Close()
	_ = os.Remove(s.lock.Path())
}
