package engine

import (
	"github.com/tenterhook/tenterhook/codescan"
	"github.com/tenterhook/tenterhook/internal/engine/internal/admission"
)

// codeOf reads a hook's code during an event, once for each definition.
func (e *Engine) codeOf(c *admission.Copy) codescan.Reading {
	reading, _ := e.hookCode.get(c.Hash, func() (codescan.Reading, error) {
		files := &Package{Dir: e.store.Dir(c.Version.Digest), DataDir: e.launcher.DataDir(c.Version)}
		code := &packageCode{version: c.Version, engine: e}
		return code.read(Capability{Capability: c.Capability, Plugin: c.Record.ID, Package: files}), nil
	})
	return reading
}
