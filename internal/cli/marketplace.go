package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/manifest"
)

func (a *app) marketplace() *cobra.Command {
	show := func(market engine.Marketplace, err error) error {
		if err != nil {
			return err
		}
		defer a.suggest(`"tenter list --available" shows its plugins.`)
		return a.print(object{"marketplace": marketJSON(market)}, marketRow(market))
	}
	return family("marketplace", "Add and refresh catalogues of plugins",
		a.verb("add <name> <source>", "Add a catalogue from a folder, a file or a git repository", func(ctx context.Context, e *engine.Engine, args []string) error {
			return show(e.AddMarketplace(ctx, args[0], args[1], a.progress()))
		}, "marketplace add official anthropics/claude-plugins-official"),
		a.verb("update <name>", "Fetch a catalogue again; installed plugins stay as they are", func(ctx context.Context, e *engine.Engine, args []string) error {
			return show(e.UpdateMarketplace(ctx, args[0], a.progress()))
		}, "marketplace update official"),
		a.verb("list", "List the marketplaces", func(_ context.Context, e *engine.Engine, _ []string) error {
			markets, err := e.Marketplaces()
			if err != nil {
				return err
			}
			return a.print(object{"marketplaces": each(markets, marketJSON), "warnings": []string{}}, orSay(each(markets, marketRow), "no marketplaces")...)
		}, "marketplace list"),
		a.verb("remove <name>", "Forget a marketplace; installed plugins stay as they are", func(_ context.Context, e *engine.Engine, args []string) error {
			market, err := e.RemoveMarketplace(args[0])
			if err != nil {
				return err
			}
			return a.print(object{"removed": market.Name, "snapshot_path": market.Path}, row{"removed", market.Name})
		}, "marketplace remove official"))
}

func marketRow(market engine.Marketplace) row {
	return row{market.Name, pair("plugins", len(market.Entries)), pair("source", market.Source)}
}

func skippedJSON(entry manifest.SkippedEntry) object {
	return object{"name": entry.Name, "reason": entry.Reason}
}

func marketJSON(market engine.Marketplace) object {
	return object{
		"name": market.Name, "source": object{"kind": market.Kind, "path": market.Source}, "plugin_count": len(market.Entries),
		"skipped": each(market.Skipped, skippedJSON), "snapshot_path": market.Path, "last_updated_at": market.UpdatedAt,
		"fetched": market.Kind == "git" || market.Kind == "zip",
	}
}

func (a *app) listAvailable(e *engine.Engine) error {
	markets, err := e.Marketplaces()
	if err != nil {
		return err
	}
	available, skipped, rows := []object{}, []object{}, []row{}
	for _, market := range markets {
		for _, entry := range market.Entries {
			transport := entry.Source.Kind
			if transport == "folder" {
				transport = "local-path"
			}
			available = append(available, object{
				"marketplace": market.Name, "name": entry.Name, "version": entry.Version, "description": entry.Description, "status": entry.Status,
				"install": object{"transport": transport, "source": entry.Source.Location}, "digest": orNull(entry.Digest),
			})
			rows = append(rows, row{entry.Name + "@" + market.Name, entry.Version, pair("status", entry.Status), pair("transport", transport)})
		}
		for _, entry := range market.Skipped {
			skipped = append(skipped, merged(skippedJSON(entry), object{"marketplace": market.Name}))
		}
	}
	return a.print(object{"available": available, "skipped": skipped, "warnings": []string{}}, orSay(rows, "no plugins available")...)
}
