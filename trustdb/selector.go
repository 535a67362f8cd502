package trustdb

import (
	"strings"

	"github.com/tenterhook/tenterhook/manifest"
)

// Selector picks capabilities of one plugin. An empty Kind or ID picks any.
type Selector Key

// ParseSelector reads <plugin>, <plugin>:<id>, <plugin>:<kind>:<id> or a
// stable id. Text of another shape selects nothing.
func ParseSelector(text string) Selector {
	parts := strings.Split(text, ":")
	// A plugin may itself be called "plugin", so the prefix needs three more parts.
	if len(parts) > 3 && parts[0] == "plugin" {
		parts = parts[1:]
	}
	switch {
	case len(parts) == 1:
		return Selector{Plugin: parts[0]}
	case strings.HasSuffix(text, ":") || parts[1] == "":
		// An unset shell variable must not widen a selector to the whole plugin.
		return Selector{Plugin: parts[0], ID: ":"}
	case len(parts) == 2:
		return Selector{Plugin: parts[0], ID: parts[1]}
	}
	return Selector{Plugin: parts[0], Kind: manifest.Kind(parts[1]), ID: strings.Join(parts[2:], ":")}
}

// Whole reports whether the selector names a plugin and nothing narrower.
func (s Selector) Whole() bool { return s.ID == "" }

// Selects reports whether the selector picks a capability of its plugin.
func (s Selector) Selects(kind manifest.Kind, id string) bool {
	return s.Whole() || s.ID == id && (s.Kind == "" || s.Kind == kind)
}
