package launch

import (
	"path/filepath"
	"time"

	"github.com/tenterhook/tenterhook/internal/engine/internal/store"
	"github.com/tenterhook/tenterhook/trustdb"
)

// WorkingCopy names the copy from which a version's processes run. Like the data
// folder, it belongs to one plugin from one source.
func (l *Launcher) WorkingCopy(version *trustdb.Version) store.WorkingCopy {
	return store.WorkingCopy{Digest: version.Digest, Name: filepath.Base(l.DataDir(version))}
}

// WorkDir returns the folder of a version's working copy, in which the package's
// files have been found as approved, or put back, at some time after since.
func (l *Launcher) WorkDir(version *trustdb.Version, since time.Time) (string, error) {
	working := l.WorkingCopy(version)
	return l.store.WorkDir(working), l.store.Refresh(working, version.Definition, since)
}
