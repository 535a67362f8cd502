package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// Plugin is an installed plugin as it stood when it was read.
type Plugin struct {
	ID string
	// Package is the current one. Previous is what Rollback returns to, or nil.
	*Package
	Previous *Package

	Enabled bool
	// Altered says how the frozen copy differs from its digest, and how to
	// repair it. It is empty for a sound one.
	Altered string
	// Suspended says why an enabled plugin does not load: a policy, or a
	// workspace that is no longer trusted.
	Suspended string

	Marketplace string
	// Workspace is set for a plugin of project scope.
	Workspace string
	// OnlyAgent and OnlyProject, when set, limit whose events it gets.
	OnlyAgent, OnlyProject string
	// UpdatedAt is zero until the first update.
	InstalledAt, UpdatedAt time.Time
	// DataDir is the plugin's own folder, which may not exist yet.
	DataDir string
	// Diagnostics are the warnings found when it was installed.
	Diagnostics  manifest.Diagnostics
	Capabilities []Capability
	// Dropped are approved capabilities that an update has taken out.
	Dropped  []Capability
	Settings []Setting
}

// Active reports whether the plugin loads. Its hooks still need approval.
func (p *Plugin) Active() bool { return p.Enabled && p.Altered == "" && p.Suspended == "" }

// Waiting returns the capabilities that wait for a decision.
func (p *Plugin) Waiting() []Capability {
	return slices.DeleteFunc(slices.Clone(p.Capabilities), func(c Capability) bool { return !c.Waits() })
}

// Capability is one thing that a plugin declares, and where it stands.
type Capability struct {
	manifest.Capability
	Plugin string
	// Hash is the definition hash, which a decision names.
	Hash string
	// Status counts only if the capability is Reviewable. Why explains Invalid
	// and Blocked.
	Status trustdb.Status
	Why    string
	// Forbidden names the rule of policy that stops it, if one does.
	Forbidden string
	// NeedsAttention marks one that is Blocked only until the user approves it
	// in a review, as a reminder that can hold up the agent is.
	NeedsAttention bool
	// Active is whether it would run or be offered now.
	Active bool
	// Kept is whether sessions from before an update may still run its approved copy.
	Kept bool
	// Decision is the latest one, whatever its hash, or nil.
	Decision *Decision
	// OnFailure is what applies to a hook: the user's choice, the author's, or
	// the format's default.
	OnFailure manifest.OnFailure
}

// Decision is the user's latest word on a capability.
type Decision struct {
	Approved bool
	Hash     string
	trustdb.Terms
	// Package is the copy that the user decided on.
	Package *Package
}

// StableID is plugin:<plugin>:<kind>:<id>.
func (c Capability) StableID() string { return c.key().String() }

// Name is <plugin>:<id>.
func (c Capability) Name() string { return c.Plugin + ":" + c.ID }

// Reviewable reports whether the capability goes through the ledger. A plain
// skill needs no decision, and an inactive hook can take none.
func (c Capability) Reviewable() bool { return c.NeedsReview && c.Inactive == "" }

// Waits reports whether it waits for the user's decision.
func (c Capability) Waits() bool { return c.Reviewable() && (c.Status.Waiting() || c.NeedsAttention) }

// Unsandboxed reports whether it can run code with the user's own rights.
func (c Capability) Unsandboxed() bool {
	return c.Hook != nil && c.Hook.Runtime() == manifest.RuntimeProcess || c.MCPServer != nil && c.MCPServer.URL == "" || c.Prompt != nil && len(c.Prompt.RunsCode) > 0
}

func (c Capability) key() trustdb.Key { return trustdb.Key{Plugin: c.Plugin, Kind: c.Kind, ID: c.ID} }

// Plugins returns every installed plugin, in order of id.
func (e *Engine) Plugins() ([]*Plugin, error) {
	var records []*trustdb.Plugin
	var workspaces []string
	err := e.read(func(r *trustdb.Reader) (err error) {
		if records, err = r.Plugins(); err == nil {
			workspaces, err = r.Workspaces()
		}
		return err
	})
	rules := rules{e.policy.Current(), workspaces}
	plugins := make([]*Plugin, len(records))
	for i, record := range records {
		_, fault := e.store.Verify(record.Current.Digest)
		plugins[i] = e.describe(record, rules, fault)
	}
	return plugins, err
}

// Plugin returns one installed plugin.
func (e *Engine) Plugin(id string) (*Plugin, error) {
	record, rules, err := e.record(id)
	if err != nil {
		return nil, err
	}
	_, fault := e.store.Verify(record.Current.Digest)
	return e.describe(record, rules, fault), nil
}

// Active returns what a host that embeds the engine should offer: active
// skills and commands, and approved hooks, servers, reminders and agents.
// Env is the host's environment, which a plugin's conditions are tested against.
func (e *Engine) Active(env []string) ([]Capability, error) {
	plugins, err := e.Plugins()
	var active []Capability
	for _, plugin := range plugins {
		for _, capability := range plugin.Capabilities {
			if capability.Active && loadsIn(plugin.Definition, env) {
				active = append(active, capability)
			}
		}
	}
	return active, err
}

func (e *Engine) record(id string) (record *trustdb.Plugin, current rules, err error) {
	current.policy = e.policy.Current()
	err = e.read(func(r *trustdb.Reader) (err error) {
		if current.workspaces, err = r.Workspaces(); err == nil {
			record, err = installed(r, id)
		}
		return err
	})
	return record, current, err
}

func installed(r *trustdb.Reader, id string) (*trustdb.Plugin, error) {
	record, err := r.Plugin(id)
	if err == nil && record == nil {
		return nil, unknownPlugin(id)
	}
	return record, err
}

// describe derives every status of a plugin. Fault is what is wrong with its copy.
func (e *Engine) describe(record *trustdb.Plugin, rules rules, fault error) *Plugin {
	version := record.Current
	origin := version.Origin
	plugin := &Plugin{
		ID: record.ID, Package: e.packageOf(version), Previous: e.packageOf(record.Previous),
		Enabled: record.Enabled, Suspended: rules.suspends(version),
		Marketplace: origin.Marketplace, Workspace: origin.Workspace, OnlyAgent: origin.OnlyAgent, OnlyProject: origin.OnlyProject,
		InstalledAt: record.InstalledAt, UpdatedAt: record.UpdatedAt,
		DataDir: e.dataDir(version), Diagnostics: stillTrue(origin.Diagnostics), Settings: settingsOf(record, version),
	}
	if fault != nil {
		plugin.Altered = altered(record.ID, fault).Error()
	}
	for _, declared := range version.Definition.Capabilities() {
		c := bind(record, version, declared)
		if c.decision != nil {
			c.Decision = &Decision{Approved: c.decision.Approved, Hash: c.decision.Hash, Terms: c.decision.Terms, Package: e.packageOf(c.decision.Version)}
		}
		c.Forbidden = rules.forbids(c)
		if obstacle := cmp.Or(plugin.Altered, c.Forbidden); obstacle != "" && c.Status != trustdb.Invalid {
			c.Status, c.Why, c.NeedsAttention = trustdb.Blocked, obstacle, false
		}
		c.Active = plugin.Active() && c.Usability == manifest.Usability{} &&
			(c.Status == trustdb.TrustedEnabled || !c.NeedsReview) && (c.Prompt == nil || !c.Prompt.OffByDefault)
		c.Kept = c.Status == trustdb.Modified && c.decision.Approved && c.decision.Version.Retired != 0
		plugin.Capabilities = append(plugin.Capabilities, c.Capability)
	}
	plugin.Dropped = dropped(record)
	return plugin
}

func dropped(record *trustdb.Plugin) (capabilities []Capability) {
	bindIn := binder(record)
	for _, decision := range record.Decisions {
		if !decision.Approved || decision.Version == record.Current {
			continue
		}
		if _, declared := bindIn(record.Current, decision.Key); declared {
			continue
		}
		if old, found := bindIn(decision.Version, decision.Key); found {
			old.Kept = decision.Version.Retired != 0
			capabilities = append(capabilities, old.Capability)
		}
	}
	return capabilities
}
