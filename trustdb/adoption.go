package trustdb

// Adoption says which of an agent's settings a plugin stands in for. It is given at
// install, and no manifest can claim it. The zero value is a plugin that was not adopted.
type Adoption struct {
	Kind AdoptionKind `json:"kind"`
	// File is the settings file that declared the hooks, or switched the plugin on.
	File string `json:"file"`
}

// AdoptionKind is what was adopted.
type AdoptionKind string

// The kinds of adoption.
const (
	// OwnHooks are hooks that the user wrote into the settings.
	OwnHooks AdoptionKind = "own-hooks"
	// ExtensionHooks are a stranger's hooks, which the agent runs as if they were in its settings.
	ExtensionHooks AdoptionKind = "extension-hooks"
	// WholePlugin is a plugin that the agent had installed.
	WholePlugin AdoptionKind = "plugin"
)

// IsLooseHooks reports whether the hooks were no plugin before they were adopted.
func (a Adoption) IsLooseHooks() bool { return a.Kind == OwnHooks || a.Kind == ExtensionHooks }
