package engine

import (
	"cmp"
	"slices"

	"github.com/tenterhook/tenterhook/engine/internal/policy"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/nativehost"
	"github.com/tenterhook/tenterhook/trustdb"
)

// bound is a capability of one version, tied to the ledger's word on it.
// Listing, deciding and running all take their statuses from here.
type bound struct {
	Capability
	record   *trustdb.Plugin
	version  *trustdb.Version
	decision *trustdb.Decision
	// terms are empty unless this very definition is approved.
	terms trustdb.Terms
}

func bind(record *trustdb.Plugin, version *trustdb.Version, declared manifest.Capability) bound {
	b := bound{record: record, version: version, decision: record.Latest(declared.Kind, declared.ID)}
	b.Capability = Capability{Capability: declared, Plugin: record.ID, Hash: version.Definition.DefinitionHash(declared, version.Digest)}
	b.Status = trustdb.StatusOf(b.decision, b.Hash)
	switch {
	case declared.Invalid != "" || declared.Inactive != "":
		b.Status, b.Why = trustdb.Invalid, cmp.Or(declared.Invalid, declared.Inactive)
	case b.Status == trustdb.TrustedEnabled:
		b.terms = b.decision.Terms
	case b.Status.Waiting() && declared.Reminder != nil && declared.Reminder.Blocking:
		b.Status, b.NeedsAttention = trustdb.Blocked, true
		b.Why = `this reminder can hold up the agent, so it needs its own decision in "tenter review" or the app`
	}
	if declared.Hook != nil {
		b.OnFailure = cmp.Or(b.terms.OnFailure, declared.Hook.OnFailure, version.Definition.Format.DefaultOnFailure(declared.Hook.Event))
	}
	return b
}

// binder returns a function that binds the capability that a key names, if a
// version of the plugin declares it. It indexes each version once.
func binder(record *trustdb.Plugin) func(*trustdb.Version, trustdb.Key) (bound, bool) {
	indexes := map[*trustdb.Version]map[trustdb.Key]manifest.Capability{}
	return func(version *trustdb.Version, key trustdb.Key) (bound, bool) {
		if indexes[version] == nil {
			indexes[version] = map[trustdb.Key]manifest.Capability{}
			for _, declared := range version.Definition.Capabilities() {
				indexes[version][trustdb.Key{Plugin: record.ID, Kind: declared.Kind, ID: declared.ID}] = declared
			}
		}
		if declared, found := indexes[version][key]; found {
			return bind(record, version, declared), true
		}
		return bound{}, false
	}
}

// rules are what, beside decisions, says whether something may run.
type rules struct {
	policy     *policy.Policy
	workspaces []string
}

// suspends says why no part of a version may load.
func (r rules) suspends(version *trustdb.Version) string {
	if workspace := version.Origin.Workspace; workspace != "" && !slices.Contains(r.workspaces, workspace) {
		return "its workspace " + workspace + ` is not trusted; run "tenter workspace trust" there`
	}
	return r.forbidsPackage(version)
}

func (r rules) forbidsPackage(version *trustdb.Version) string {
	return r.policy.ForbidsPackage(version.Definition.ID, version.Digest, specOf(version.Origin).Identity())
}

// forbids names the rule of policy that stops a capability.
func (r rules) forbids(b bound) string {
	if r.policy.Empty() {
		return ""
	}
	wants := policy.Wants{Native: b.Unsandboxed()}
	if b.Hook != nil {
		wants.Workspace = b.Hook.Permissions.Workspace
		for _, origin := range b.origins() {
			wants.Origins = append(wants.Origins, origin.URL)
		}
	}
	if b.MCPServer != nil && b.MCPServer.URL != "" {
		wants.Origins = []string{b.MCPServer.URL}
	}
	return cmp.Or(r.forbidsPackage(b.version), r.policy.Forbids(wants))
}

// loadsIn tests a plugin's own conditions against its caller's environment.
func loadsIn(plugin *manifest.Plugin, env []string) bool {
	for name, want := range plugin.WhenEnv {
		if nativehost.Getenv(env, name) != want {
			return false
		}
	}
	return true
}
