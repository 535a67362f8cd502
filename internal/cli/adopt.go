package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/engine"
)

func (a *app) adopt() *cobra.Command {
	var dryRun bool
	command := a.agentVerb("adopt <agent>", "Bring an agent's own hooks, plugins and marketplaces under review", &dryRun,
		func(ctx context.Context, e *engine.Engine, args []string) error {
			result, err := agentsOf(e).Adopt(ctx, engine.Agent(args[0]), dryRun, a.progress())
			if err != nil {
				return err
			}
			var rows []row
			for _, own := range result.Adopted {
				if dryRun {
					rows = append(rows, row{"would adopt", own.Kind, own.Name, pair("from", own.File)})
				} else {
					rows = append(rows, row{"adopted", own.Kind, own.Name, pair("as", own.Replacement)})
				}
			}
			for _, own := range result.Left {
				rows = append(rows, row{"left", own.Kind, own.Name, own.Obstacle})
			}
			if len(rows) == 0 {
				rows = []row{{"nothing to adopt"}}
			}
			return a.print(result, append(rows, adviceRows(result.Notes, result.Steps)...)...)
		}, "adopt claude", "adopt codex --dry-run")
	command.Long += "\nIt also takes the hooks of the project that you are in, if that is a trusted workspace." +
		"\nAn original keeps running until you have decided on its copy and the agent has sent an event."
	return command
}
