package engine

import (
	"slices"
	"time"

	"github.com/tenterhook/tenterhook/internal/engine/internal/admission"
	"github.com/tenterhook/tenterhook/internal/engine/internal/store"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// ConfinedDirs are the folders of a package's confined hooks. They may not exist yet.
type ConfinedDirs struct {
	// Work is their working copy, and Private holds their shadow home and temporary files.
	Work, Private string
}

func (e *Engine) confinedDirs(version *trustdb.Version) ConfinedDirs {
	l := e.launcher
	return ConfinedDirs{Work: e.store.WorkDir(l.ConfinedCopy(version)), Private: l.PrivateDir(version)}
}

// RefreshWorkDir makes WorkDir, or puts back the package's files that were changed
// there. The engine does so before it runs a process; call it before handing the
// folder to another program.
func (p *Package) RefreshWorkDir() error { return p.refreshWorkDir() }

func (e *Engine) refreshWorkDir(version *trustdb.Version) error {
	if err := e.checkOwner(); err != nil {
		return err
	}
	defer e.store.Hold(version.Digest)()
	_, err := e.launcher.WorkDir(e.launcher.WorkingCopy(version), version, time.Now())
	return coded(codeStoreWrite, err)
}

// makeWorkingCopies does at approval what would otherwise delay the first event.
// If that fails, the event tries again and reports the cause.
func (e *Engine) makeWorkingCopies(decided []Capability) {
	if len(decided) == 0 {
		return
	}
	record, _, err := e.record(decided[0].Plugin)
	if err != nil {
		return
	}
	began := time.Now()
	for _, slot := range admission.Read(record).Slots {
		if c := slot.InUse(); c.IsApproved() && c.Runtime() == manifest.RuntimeProcess {
			release := e.store.Hold(c.Version.Digest)
			_, _ = e.launcher.ProcessDir(c, began)
			release()
		}
	}
}

func (e *Engine) collectWorkingCopies(r *trustdb.Reader) error {
	records, err := r.Plugins()
	if err != nil {
		return err
	}
	var needed []store.WorkingCopy
	need := func(version *trustdb.Version) {
		if version != nil {
			needed = append(needed, e.launcher.WorkingCopy(version), e.launcher.ConfinedCopy(version))
		}
	}
	for _, record := range records {
		need(record.Current)
		need(record.Previous)
		for _, decision := range slices.Concat(record.Decisions, record.LastApprovals) {
			need(decision.Version)
		}
	}
	return e.store.CollectWorkingCopies(needed)
}
