package engine

import (
	"github.com/tenterhook/tenterhook/internal/engine/internal/admission"
	"github.com/tenterhook/tenterhook/internal/paths"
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
	facts, err := index.facts()
	if err != nil {
		return state, err
	}
	for _, file := range facts.Policy.Files() {
		state.Files = append(state.Files, PolicyFile{Path: file.Path, Rules: file.Describe()})
	}
	violations, err := index.violations(facts, true)
	state.Violations = append(state.Violations, violations...)
	return state, err
}

// violations says why the policy cannot be read and, if withRequired, which of
// the plugins that it requires do not run.
func (x *index) violations(facts admission.Facts, withRequired bool) (violations []string, _ error) {
	if fault := facts.Policy.Fault(); fault != "" {
		violations = append(violations, fault)
	}
	if !withRequired {
		return violations, nil
	}
	options := x.engine.options
	// An event leaves this question to the host, but only a guard's failure would then hold a call back.
	facts.CanConfine = options.CanConfine
	for _, required := range facts.Policy.Required() {
		// A scratch engine serves no agent, and has none of its parent's plugins.
		if options.Parent != "" && !paths.Within(options.Home, required.File) {
			continue
		}
		plugin, err := x.plugin(required.Plugin)
		if err != nil {
			return nil, err
		}
		if unmet := admission.Unmet(required, plugin, facts); unmet != "" {
			violations = append(violations, unmet)
		}
	}
	return violations, nil
}
