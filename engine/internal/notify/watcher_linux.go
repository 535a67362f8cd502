package notify

import (
	"errors"
	"sync"

	"golang.org/x/sys/unix"
)

// Watcher is one inotify instance. Changes are rare, so any report, an overflow
// included, ends every Look that it has begun.
type Watcher struct {
	mu      sync.Mutex
	inotify int
	era     int
	reports [4096]byte
}

// New returns nil if the user has no inotify instance to spare.
func New() *Watcher {
	inotify, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &Watcher{inotify: inotify}
}

// Close ends every Look for good.
func (w *Watcher) Close() {
	if w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		_ = unix.Close(w.inotify)
		w.inotify = -1
	}
}

func (w *Watcher) currentEra() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	for {
		_, err := unix.Read(w.inotify, w.reports[:])
		if !errors.Is(err, unix.EAGAIN) {
			w.era++
		}
		if err != nil {
			return w.era
		}
	}
}

func (w *Watcher) add(path string, changes Changes) bool {
	mask := uint32(unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF)
	if changes == Any {
		mask |= unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := unix.InotifyAddWatch(w.inotify, path, mask|unix.IN_MASK_ADD)
	return err == nil
}
