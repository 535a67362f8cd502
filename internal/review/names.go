package review

import (
	"regexp"
	"strings"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/manifest"
)

// Release 0.1.0 made up ids that are hard to read. Decisions rest on them, so they stay, and
// commands take them. Pages and lists show these names instead.

var hashAtEnd = regexp.MustCompile(`-[0-9a-f]{6}$`)

// PluginName is a plugin's id, or for a hook that release 0.1.0 adopted, what it runs and when.
func PluginName(p *engine.Plugin) string {
	subject, namesAgent := strings.CutPrefix(p.ID, p.OnlyAgent+"-")
	isAdopted := strings.HasPrefix(p.Definition.Description, "Adopted from ") && len(p.Definition.Hooks) > 0
	if p.OnlyAgent == "" || !namesAgent || !isAdopted || !hashAtEnd.MatchString(subject) {
		return safetext.Line(p.ID)
	}
	return safetext.Line(hashAtEnd.ReplaceAllString(subject, "") + " on " + string(p.Definition.Hooks[0].Event))
}

// PartName is a part's id, less what only repeats its event.
func PartName(c engine.Capability) string {
	if format := c.Package.Definition.Format; c.Hook == nil || format == manifest.Tenter || format == manifest.Muse {
		return safetext.Line(c.ID) // Its author chose it.
	}
	return safetext.Line(manifest.PlainHookID(c.Hook))
}
