package engine

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/internal/engine/internal/source"
	"github.com/tenterhook/tenterhook/trustdb"
)

// officialByName finds the agent whose marketplace is meant by "claude" or "claude-plugins-official".
func officialByName(name string) *agent.Descriptor {
	for _, descriptor := range agent.WithMarketplace() {
		if name == string(descriptor.Name) || name == descriptor.Marketplace.Name {
			return descriptor
		}
	}
	return nil
}

// officialFor finds the agent whose maker publishes a source. Only the main branch
// counts, since GitHub also serves strangers' pull requests and forks at that address.
func officialFor(origin trustdb.Origin) *agent.Descriptor {
	for _, descriptor := range agent.WithMarketplace() {
		official := source.Spec{Kind: source.Git, Location: descriptor.Marketplace.URL}
		if source.SpecOf(origin).Identity() == official.Identity() && (origin.Ref == "" || origin.Ref == "main") {
			return descriptor
		}
	}
	return nil
}

// soundsOfficial reports whether a name could be taken for that of an agent's own marketplace.
func soundsOfficial(name string) bool {
	lettersOf := strings.NewReplacer("-", "", "_", "", ".", "", " ", "", "unofficial", "un").Replace
	name = lettersOf(name)
	claims := strings.Contains(name, "official") || strings.Contains(name, "curated")
	return name == "official" || slices.ContainsFunc(agent.All, func(d *agent.Descriptor) bool {
		for _, brand := range []string{string(d.Name), d.Title, d.Marketplace.Maker} {
			brand = lettersOf(strings.ToLower(brand))
			if brand != "" && (name == brand || claims && strings.Contains(name, brand)) {
				return true
			}
		}
		return d.Marketplace.Name != "" && levenshtein.ComputeDistance(name, lettersOf(d.Marketplace.Name)) <= 2
	})
}

// chooseName names a marketplace for which the user gave no name. A source that is already there keeps its own.
func chooseName(market trustdb.Marketplace, existing []trustdb.Marketplace) (string, error) {
	for _, other := range existing {
		if other.Origin.Owner == market.Origin.Owner && other.Origin.Ref == market.Origin.Ref {
			return other.Name, nil
		}
	}
	if official := officialFor(market.Origin); official != nil {
		return official.Marketplace.Name, nil
	}
	spec := source.SpecOf(market.Origin)
	if spec.Kind == catalogueFile {
		spec = source.Spec{Kind: source.Folder, Location: market.Catalogue.Folder()}
	}
	name := market.Catalogue.SuggestedName(spec.Name())
	if soundsOfficial(name) {
		return "", fail(CodeInvalidArgument, "%s calls itself `%s`, but it is not an agent's official marketplace", spec, name).
			hint("if you trust it, add it under a name of your own")
	}
	return name, nil
}

// checkNameIsFree lets a marketplace replace only another copy of the same source.
func checkNameIsFree(market trustdb.Marketplace, existing []trustdb.Marketplace) error {
	for _, other := range existing {
		if other.Name == market.Name && other.Origin.Owner != market.Origin.Owner {
			return fail(CodeInvalidArgument, "marketplace `%s` is already configured, from %s", other.Name, source.SpecOf(other.Origin)).
				hint("remove that one first, or add this one under another name")
		}
	}
	return nil
}
