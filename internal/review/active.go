package review

import (
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/manifest"
)

// Active tells of a plugin's skills and commands that are only text, and so need no approval.
type Active struct {
	// Words count them and say whether agents have them now. They are empty if there are none.
	Words string
	// Items name each, with its description, one step down.
	Items []Fact
}

func activeOf(plugin *engine.Plugin) (active Active) {
	texts := where(plugin.Capabilities, func(c engine.Capability) bool {
		return !c.NeedsReview && c.Usability == manifest.Usability{}
	})
	for _, c := range texts {
		active.Items = append(active.Items, Fact{Label: safetext.Line(nameOf(c.Capability)), Text: Prose(c.Prompt.Description, longestDescription)})
	}
	if on := where(texts, engine.Capability.Active); len(on) > 0 {
		active.Words = "Already active: " + Count(len(on), "skill") + "."
	}
	return active
}
