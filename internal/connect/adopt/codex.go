package adopt

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
)

func codexPlugins(config *agentconfig.Config, _ string) (all []Item) {
	file := config.ConfigPath()
	config.Draft.Members(file, "marketplaces", func(name string, market gjson.Result) {
		all = append(all, marketplace(name, file, market.Get("source").Str, market.Get("ref")))
	})
	config.Draft.Members(file, "plugins", func(name string, plugin gjson.Result) {
		id, market, _ := strings.Cut(name, "@")
		versions := folders(filepath.Join(config.Dir, "plugins", "cache", market, id))
		if !plugin.Get("enabled").Bool() || len(versions) == 0 {
			return
		}
		item := enabledPlugin(name, versions[0], file, "plugins", name, "enabled")
		item.dataDir = savedDataOf(config, name)
		if len(versions) > 1 {
			item.Obstacle = "Codex has several versions of it; add it there again"
		}
		all = append(all, item)
	})
	return all
}
