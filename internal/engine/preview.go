package engine

import "github.com/tenterhook/tenterhook/internal/engine/internal/launch"

// ChangedBy returns the capability on the terms that some options would lead to, or says
// why it cannot have them. Nothing is written, so the user can choose terms before approving.
func (c Capability) ChangedBy(options DecideOptions) (Capability, error) {
	options, err := options.parsed()
	if err != nil {
		return c, err
	}
	changed := c.WithTerms(options.chosenFor(c, c.Terms.Needs))
	return changed, checkNewTerms(c, changed)
}

// KeepsDataApart reports whether a confined hook has a data folder of its own,
// because code with all the user's rights uses the plugin's.
func (c Capability) KeepsDataApart() bool {
	return c.admitted != nil && launch.KeepsDataApart(c.admitted)
}

// DataDir is the data folder that a hook is given: its package's, unless it [Capability.KeepsDataApart].
func (c Capability) DataDir() string {
	if c.admitted == nil {
		return c.Package.DataDir
	}
	return c.Package.code.engine.launcher.DataDirOf(c.admitted)
}
