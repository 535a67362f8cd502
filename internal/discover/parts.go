package discover

import (
	"maps"
	"slices"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/manifest"
)

// Part is a kind of thing that a plugin can contain, as a user thinks of it.
type Part struct {
	// Key names it in --contains and in JSON, and Noun in a sentence.
	Key, Noun string
	kinds     []manifest.Kind
}

// Parts lists every kind, with those that run by themselves first.
var Parts = []*Part{
	{"hooks", "hook", []manifest.Kind{manifest.KindHook, manifest.KindAgentHook, manifest.KindHooksModule}},
	{"servers", "MCP server", []manifest.Kind{manifest.KindMCPServer}},
	{"skills", "skill", []manifest.Kind{manifest.KindSkill}},
	{"commands", "command", []manifest.Kind{manifest.KindCommand}},
	{"agents", "agent", []manifest.Kind{manifest.KindAgent}},
	{"language-servers", "language server", []manifest.Kind{manifest.KindLanguageServer}},
	{"programs", "program", []manifest.Kind{manifest.KindProgram}},
	{"output-styles", "output style", []manifest.Kind{manifest.KindOutputStyle}},
	{"reminders", "reminder", []manifest.Kind{manifest.KindReminder}},
}

// Count is how many of the part some contents have.
func (p *Part) Count(contents manifest.Contents) (count int) {
	for _, kind := range p.kinds {
		count += contents[kind]
	}
	return count
}

func (p *Part) covers(kind manifest.Kind) bool { return slices.Contains(p.kinds, kind) }

// knownKinds are those that an offer is known to have: from its package or, before that is read, from the catalogue.
func knownKinds(offer *engine.Offer) []manifest.Kind {
	if offer.Contents == nil {
		return offer.DeclaredKinds()
	}
	return slices.Collect(maps.Keys(offer.Contents))
}

// KnownParts lists the parts that an offer is known to have. If its Contents are nil, it may have others.
func KnownParts(offer *engine.Offer) []*Part {
	kinds := knownKinds(offer)
	return slices.DeleteFunc(slices.Clone(Parts), func(p *Part) bool { return !slices.ContainsFunc(kinds, p.covers) })
}
