package engine

import (
	"context"

	full "github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// Plugin is an installed plugin as it stood when it was read. It has an ID, the
// Definition and Digest of the package that was installed last, its Capabilities
// and its Settings. Its method Waiting lists what the user has yet to decide on.
type Plugin = full.Plugin

// Capability is one hook, server, skill or other part of a plugin. Beside its
// declaration it has a Hash, which a decision names; a Status; its Reach, which is
// what it may touch; and the Obstacle that keeps it from running, if any. While an
// update waits, its method InUse gives the approved copy that runs meanwhile.
// Its method Confinement says what holds its code in, Declared which permissions a
// process hook asks for, and WithTerms what other terms would let it touch.
type Capability = full.Capability

// InstallOptions adjust an install. The zero value suits most.
type InstallOptions struct {
	// Format chooses among a package's manifests. Empty takes the first found.
	Format manifest.Format
	// Expect is a digest that the package must have.
	Expect string
	// WithDeps fetches the lockfile's dependencies, with scripts off, before freezing.
	WithDeps bool
	// Replace allows replacing a plugin of the same name from another source.
	Replace bool
	// Progress, when set, is told each step of long work, in words for the user.
	Progress func(step string)
}

// Install freezes and installs a plugin, and approves nothing. The target is a
// folder, a zip, an https URL of a zip, a git URL, or plugin@marketplace.
// Installing again from the same source is an update.
func (e *Engine) Install(ctx context.Context, target string, options InstallOptions) (*Plugin, error) {
	return e.full.Install(ctx, target, full.InstallOptions{
		Format: options.Format, Expect: options.Expect, WithDeps: options.WithDeps, Replace: options.Replace, Progress: options.Progress,
	})
}

// Update fetches a plugin again from its source. It never renews an approval: the
// approved copy goes on running until the user decides. Progress may be nil.
func (e *Engine) Update(ctx context.Context, id string, progress func(step string)) (*Plugin, error) {
	return e.full.Update(ctx, id, progress)
}

// SetEnabled switches a plugin on or off, and keeps its decisions.
func (e *Engine) SetEnabled(id string, enabled bool) (*Plugin, error) {
	return e.full.SetEnabled(id, enabled)
}

// Configure sets an option (trustdb.Option) or binds a secret (trustdb.Secret).
// An empty value clears it.
func (e *Engine) Configure(id string, kind trustdb.SettingKind, name, value string) (*Plugin, error) {
	return e.full.Configure(id, kind, name, value)
}

// Remove uninstalls a plugin and erases its decisions and secrets. Its data and
// options are kept unless deleteData. It returns the plugin as it was.
func (e *Engine) Remove(id string, deleteData bool) (*Plugin, error) {
	return e.full.Remove(id, deleteData)
}

// Plugins returns every installed plugin, in order of id.
func (e *Engine) Plugins() ([]*Plugin, error) { return e.full.Plugins() }

// Plugin returns one installed plugin.
func (e *Engine) Plugin(id string) (*Plugin, error) { return e.full.Plugin(id) }

// Active returns what the embedding host should offer: active skills and commands,
// and approved hooks, servers, reminders and agents. Env is the host's
// environment, which a plugin's conditions are tested against.
func (e *Engine) Active(env []string) ([]Capability, error) { return e.full.Active(env) }
