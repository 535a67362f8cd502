package launch

import (
	"path/filepath"
	"time"

	"github.com/tenterhook/tenterhook/internal/engine/internal/admission"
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

// ProcessDir is WorkDir for the copy that a hook or a server runs from. When a whole plugin
// changes between confined and not, its copy goes with it, and so does what it has added there.
func (l *Launcher) ProcessDir(c *admission.Copy, since time.Time) (string, error) {
	working, other := l.WorkingCopy(c.Version), l.ConfinedCopy(c.Version)
	if c.Reach.Confined {
		working, other = other, working
	}
	if c.Reach.Confined && !needsUnconfinedCopy(c) || !c.Reach.Confined && hasLeftConfinement(c) {
		l.store.TakeOver(working, other)
	}
	return l.WorkDir(working, c.Version, since)
}

// needsUnconfinedCopy counts plain text too, since it can have the agent run a script of the package.
func needsUnconfinedCopy(c *admission.Copy) bool {
	plugin := c.Version.Definition
	return len(plugin.Skills)+len(plugin.Commands)+len(plugin.Agents)+len(plugin.AgentParts) > 0 || sharesData(c.Record, c.Version)
}
