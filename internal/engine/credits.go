package engine

import "github.com/tenterhook/tenterhook/manifest"

// Credits reads from the frozen manifest who the package says made it.
func (p *Package) Credits() manifest.Credits {
	text, _ := p.ReadFile(p.Definition.ManifestPath) // A package may have no manifest.
	return manifest.ReadCredits(p.Definition.Format, text, p.code.version.Origin.Inline)
}
