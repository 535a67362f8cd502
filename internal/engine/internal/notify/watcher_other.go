//go:build !linux

package notify

// Watcher does not exist here: only inotify can be asked for every pending
// change at the moment of an event.
type Watcher struct{}

// New returns nil.
func New() *Watcher { return nil }

// Close does nothing.
func (*Watcher) Close() {}

func (*Watcher) readReports()                       {}
func (*Watcher) add(string, Changes, interest) bool { return false }
