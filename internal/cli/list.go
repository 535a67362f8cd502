package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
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
			return a.printRows(overviewTable(plugins)...)
		}
		var rows []row
		for _, p := range plugins {
			state := fmt.Sprintf("enabled=%t active=%t trust=%s provenance=%s valid=%t diagnostics=%d",
				p.Enabled, p.Active(), trustOf(p), provenanceOf(p), isSound(p), len(diagnosticsOf(p)))
			rows = append(rows, row{p.ID, p.Definition.Version, state})
			rows = append(rows, slices.Concat(inUseRows(p), warningRows(p), confinementRows(p), stoppedRows(p))...)
		}
		return a.printRows(rows...)
	}, "list", "list --available")
	command.Flags().BoolVar(&available, "available", false, "list what the marketplaces offer")
	return command
}

func overviewTable(plugins []*engine.Plugin) []row {
	rows := append([]row{{"PLUGIN", "VERSION", "FORMAT", "STATE", "APPROVED", "HOOKS", "SOURCE"}}, each(plugins, overview)...)
	for _, p := range plugins {
		rows = append(rows, stoppedRows(p)...)
	}
	return rows
}

func overview(p *engine.Plugin) row {
	all := reviewable(p)
	approved := slices.DeleteFunc(slices.Clone(all), func(c engine.Capability) bool { return c.InUse().Status != trustdb.TrustedEnabled })
	return row{
		p.ID, p.InUse.Definition.Version, string(p.Definition.Format), stateOf(p),
		fmt.Sprintf("%d of %d", len(approved), len(all)), levelsInShort(p), p.Source,
	}
}

func stateOf(p *engine.Plugin) string {
	switch {
	case !isSound(p):
		return "altered"
	case p.InUse.Obstacle.Blocks():
		return "blocked"
	case !p.Enabled:
		return "disabled"
	case review.ChangedScript(p).Blocks():
		return "modified; " + filepath.Base(review.ChangedScript(p).Detail) + " changed"
	case len(stoppedRows(p)) > 0:
		return "blocked"
	case review.UpdateWaits(p):
		return "active; update to " + p.Definition.Version + " waits"
	case review.WaitingCount(p) > 0:
		return "needs review"
	}
	return "active"
}

func isSound(p *engine.Plugin) bool { return !p.Altered && !p.InUse.Altered }

// inUseRows names a script that has changed, or else the package that is in use while an update waits.
func inUseRows(p *engine.Plugin) []row {
	if changed := review.ChangedScript(p); changed.Blocks() {
		return []row{{"modified", p.ID, changed.String()}}
	}
	if !review.UpdateWaits(p) {
		return nil
	}
	return []row{{"running", p.ID, p.InUse.Definition.Version, p.InUse.Digest, review.WhichPackageRuns(p)}}
}

// reviewable is what has a status. As in Muse, a disabled plugin shows none.
func reviewable(p *engine.Plugin) []engine.Capability {
	return slices.DeleteFunc(slices.Clone(p.Capabilities), func(c engine.Capability) bool { return !c.Reviewable() || !p.Enabled })
}
