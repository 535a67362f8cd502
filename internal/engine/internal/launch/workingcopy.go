package launch

import (
	"path/filepath"
	"time"

	"github.com/tenterhook/tenterhook/internal/engine/internal/store"
	"github.com/tenterhook/tenterhook/trustdb"
)

// WorkingCopy names the copy from which a version's unconfined processes run. Like the
// data folder, it belongs to one plugin from one source.
func (l *Launcher) WorkingCopy(version *trustdb.Version) store.WorkingCopy {
	return store.WorkingCopy{Digest: version.Digest, Name: filepath.Base(l.DataDir(version))}
}

// ConfinedCopy names the copy from which its confined hooks run. They can write in it,
// so nothing unconfined may load from it.
func (l *Launcher) ConfinedCopy(version *trustdb.Version) store.WorkingCopy {
	working := l.WorkingCopy(version)
	working.Name += "-confined"
	return working
}

// WorkDir returns the folder of one of a version's working copies, in which the package's
// files have been found as approved, or put back, at some time after since.
func (l *Launcher) WorkDir(working store.WorkingCopy, version *trustdb.Version, since time.Time) (string, error) {
	return l.store.WorkDir(working), l.store.Refresh(working, version.Definition, since)
}
