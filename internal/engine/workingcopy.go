package engine

import (
	"slices"
	"time"

	"github.com/tenterhook/tenterhook/internal/engine/internal/store"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// RefreshWorkDir makes WorkDir, or puts back the package's files that were changed
// there. The engine does so before it runs a process; call it before handing the
// folder to another program.
func (p *Package) RefreshWorkDir() error { return p.refreshWorkDir() }

// SharesData reports whether the plugin gives its data folder to code that has all the user's
// rights, or will once it is approved as it stands. Its confined hooks can then read that
// folder, and keep what they write apart, unless they are allowed write:${data}.
func (p *Plugin) SharesData() bool {
	return slices.ContainsFunc(p.Capabilities, func(c Capability) bool {
		return c.Reach.Unconfined && (c.Hook == nil || !c.Rejected)
	})
}

func (e *Engine) refreshWorkDir(version *trustdb.Version) error {
	return e.refreshCopy(e.launcher.WorkingCopy(version), version)
}

func (e *Engine) refreshCopy(working store.WorkingCopy, version *trustdb.Version) error {
	if err := e.checkOwner(); err != nil {
		return err
	}
	defer e.store.Hold(version.Digest)()
	_, err := e.launcher.WorkDir(working, version, time.Now())
	return coded(codeStoreWrite, err)
}

// makeWorkingCopies does at approval what would otherwise delay the first event.
// If that fails, the event tries again and reports the cause.
func makeWorkingCopies(decided []Capability) {
	made := map[store.WorkingCopy]bool{}
	for _, c := range decided {
		if c.Status != trustdb.TrustedEnabled || c.Runtime() != manifest.RuntimeProcess {
			continue
		}
		e, version := c.Package.code.engine, c.Package.code.version
		working := e.launcher.WorkingCopy(version)
		if c.Reach.Confined {
			working = e.launcher.ConfinedCopy(version)
		}
		if !made[working] {
			made[working] = true
			_ = e.refreshCopy(working, version)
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
