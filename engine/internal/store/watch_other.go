//go:build !linux

package store

// Other systems cannot be asked for all pending changes at the moment of an
// event, so there every check looks at the files.
type (
	watcher struct{}
	watch   struct{}
)

func newWatcher() *watcher                        { return nil }
func (*watcher) close()                           {}
func (*watcher) vouchesFor(string) bool           { return false }
func (*watcher) begin(string, string, int) *watch { return nil }
func (*watch) add(string, bool)                   {}
func (*watch) vouch(string)                       {}
