package engine

import (
	"fmt"
	"slices"

	"github.com/tenterhook/tenterhook/engine/internal/policy"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/paths"
	"github.com/tenterhook/tenterhook/trustdb"
)

// PolicyState is the policy in force on this machine, and how it is met.
type PolicyState struct {
	// Files has the system's policy and the Tenterhook folder's, where they exist.
	Files []PolicyFile `json:"files"`
	// Violations are faults that block every tool call: an unreadable policy, or
	// a required plugin that is not approved. Each names its fix.
	Violations []string `json:"violations"`
}

// PolicyFile is one policy.toml.
type PolicyFile struct {
	Path string `json:"path"`
	// Rules are its restrictions, one to a line, as TOML would have them.
	Rules []string `json:"rules"`
}

// Policy returns the policy in force.
func (e *Engine) Policy() (PolicyState, error) {
	state := PolicyState{Files: []PolicyFile{}, Violations: []string{}}
	index, err := e.currentIndex()
	if err != nil {
		return state, err
	}
	rules, err := index.rules()
	for _, file := range rules.policy.Files() {
		state.Files = append(state.Files, PolicyFile{Path: file.Path, Rules: file.Describe()})
	}
	if fault := rules.policy.Fault(); fault != "" {
		state.Violations = append(state.Violations, fault)
	}
	for _, required := range rules.policy.Required() {
		plugin, err := index.plugin(required.Plugin)
		if err != nil {
			return state, err
		}
		if unmet := rules.unmet(required, plugin); unmet != "" {
			state.Violations = append(state.Violations, unmet)
		}
	}
	return state, err
}

// unmet says what the user must do about a required plugin, which may be nil.
func (r rules) unmet(required policy.Requirement, plugin *indexedPlugin) string {
	var fix string
	switch {
	case plugin == nil || plugin.record.Current.Digest != required.Digest || narrowed(plugin.record.Current):
		fix = fmt.Sprintf(`run "tenter install %s --scope user --expect %s", then "tenter review %s"`, required.Where(), required.Digest, required.Plugin)
	case !plugin.record.Enabled:
		fix = fmt.Sprintf(`run "tenter enable %s"`, required.Plugin)
	case r.suspends(plugin.record.Current) != "":
		fix = r.suspends(plugin.record.Current)
	case slices.ContainsFunc(plugin.current, func(b bound) bool { return b.Why == "" && r.forbids(b) != "" }):
		fix = `another rule of policy blocks one of its hooks; "tenter inspect ` + required.Plugin + `" names the rule to lift`
	case slices.ContainsFunc(plugin.current, func(b bound) bool { return b.Why == "" && b.Status != trustdb.TrustedEnabled }):
		fix = fmt.Sprintf(`run "tenter approve %s --expect %s"`, required.Plugin, required.Digest)
	default:
		return ""
	}
	return fmt.Sprintf("the policy %s requires the plugin %s to be approved: %s", required.File, required.Plugin, fix)
}

// narrowed reports whether a version was installed for only some events' callers,
// or from another manifest than the one that its digest stands for.
func narrowed(version *trustdb.Version) bool {
	return version.Origin.OnlyAgent != "" || version.Origin.OnlyProject != "" || version.Origin.OtherFormat
}

// enforcePolicy refuses tool calls while the policy is unreadable or unmet.
func (d *delivery) enforcePolicy(index *index, rules rules) error {
	const name = "tenterhook:policy"
	if fault := rules.policy.Fault(); fault != "" {
		d.refuse(name, fault)
	}
	if d.event.Spec.Event != hook.PreToolUse {
		return nil
	}
	for _, required := range rules.policy.Required() {
		// A scratch engine serves no agent, and has none of its parent's plugins.
		if options := d.engine.options; options.Parent != "" && !paths.Within(options.Home, required.File) {
			continue
		}
		plugin, err := index.plugin(required.Plugin)
		if err != nil {
			return err
		}
		if unmet := rules.unmet(required, plugin); unmet != "" {
			d.refuse(name, unmet)
		}
	}
	return nil
}
