package store

import (
	"errors"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// rescanAfter bounds how long a change that inotify misses can go unseen: one
	// made through a hard link, to a file that is watched only by its folder.
	rescanAfter = 30 * time.Second
	// watchEachFileUpTo keeps large packages from using up the user's watches.
	watchEachFileUpTo = 256

	anyChange = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_DELETE |
		unix.IN_MOVE | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF | unix.IN_DONT_FOLLOW
)

// watcher remembers which packages were sound, for as long as inotify reports
// nothing. Changes are rare, so any report, an overflow included, clears all.
// A nil watcher vouches for nothing.
type watcher struct {
	mu      sync.Mutex
	inotify int
	// era counts the times that reports were found.
	era     int
	soundAt map[string]time.Time
	reports [4096]byte
}

func newWatcher() *watcher {
	inotify, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &watcher{inotify: inotify, soundAt: map[string]time.Time{}}
}

func (w *watcher) close() {
	if w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		_ = unix.Close(w.inotify)
		w.inotify = -1
	}
}

func (w *watcher) vouchesFor(digest string) bool {
	if w == nil {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drain()
	return time.Since(w.soundAt[digest]) < rescanAfter
}

func (w *watcher) drain() {
	for {
		_, err := unix.Read(w.inotify, w.reports[:])
		if errors.Is(err, unix.EAGAIN) {
			return
		}
		w.era++
		clear(w.soundAt)
		if err != nil {
			return
		}
	}
}

// watch is one look at one package. A nil watch does nothing.
type watch struct {
	*watcher
	began     int
	eachFile  bool
	unwatched bool
}

func (w *watcher) begin(packages, slot string, files int) *watch {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	w.drain()
	look := &watch{watcher: w, began: w.era, eachFile: files <= watchEachFileUpTo}
	w.mu.Unlock()
	look.add(packages, true)
	look.add(slot, true)
	return look
}

func (w *watch) add(path string, folder bool) {
	if w == nil || !folder && !w.eachFile {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, err := unix.InotifyAddWatch(w.inotify, path, anyChange); err != nil {
		w.unwatched = true
	}
}

// vouch marks the package as sound, unless something changed during the look.
func (w *watch) vouch(digest string) {
	if w == nil || w.unwatched {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.drain(); w.era == w.began {
		w.soundAt[digest] = time.Now()
	}
}
