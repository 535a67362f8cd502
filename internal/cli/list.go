package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/trustdb"
)

func (a *app) list() *cobra.Command {
	var available bool
	command := a.verb("list", "List the installed plugins", func(_ context.Context, e *engine.Engine, _ []string) error {
		if available {
			return a.listAvailable(e)
		}
		plugins, err := e.Plugins()
		switch {
		case err != nil:
			return err
		case a.json:
			return a.printJSON(object{"plugins": each(plugins, entryJSON)})
		case len(plugins) == 0:
			defer a.suggest(`Install one with "tenter install", from a folder, a zip or a git URL.`)
			return a.printRows(row{"no plugins"})
		case isTerminal(a.stdout):
			return a.printRows(append([]row{{"PLUGIN", "VERSION", "FORMAT", "STATE", "APPROVED", "SOURCE"}}, each(plugins, overview)...)...)
		}
		var rows []row
		for _, p := range plugins {
			rows = append(append(rows, row{p.ID, p.Definition.Version, fmt.Sprintf("enabled=%t active=%t trust=%s provenance=%s valid=%t diagnostics=%d",
				p.Enabled, p.Active(), trustOf(p), provenanceOf(p), p.Altered == "", len(diagnosticsOf(p)))}), warningRows(p)...)
		}
		return a.printRows(rows...)
	}, "list", "list --available")
	command.Flags().BoolVar(&available, "available", false, "list what the marketplaces offer")
	return command
}

func overview(p *engine.Plugin) row {
	state := "active"
	switch {
	case p.Altered != "":
		state = "altered"
	case p.Suspended != "":
		state = "blocked"
	case !p.Enabled:
		state = "disabled"
	case len(p.Waiting()) > 0:
		state = "needs review"
	}
	all := reviewable(p)
	approved := slices.DeleteFunc(slices.Clone(all), func(c engine.Capability) bool { return c.Status != trustdb.TrustedEnabled })
	return row{p.ID, p.Definition.Version, string(p.Definition.Format), state, fmt.Sprintf("%d of %d", len(approved), len(all)), p.Source}
}

// reviewable is what has a status. As in Muse, a disabled plugin shows none.
func reviewable(p *engine.Plugin) []engine.Capability {
	return slices.DeleteFunc(slices.Clone(p.Capabilities), func(c engine.Capability) bool { return !c.Reviewable() || !p.Enabled })
}
