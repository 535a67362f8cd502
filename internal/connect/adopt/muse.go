package adopt

import (
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/entries"
)

func musePlugins(config *agentconfig.Config, _ string) (all []Item) {
	file := entries.MuseInstalls(config)
	config.Draft.Members(file, "plugins", func(name string, plugin gjson.Result) {
		if !entries.IsOurPlugin(config, name) && plugin.Get("enabled").Bool() {
			dir := filepath.Join(config.Data, "plugins", plugin.Get("cache_path").Str)
			all = append(all, enabledPlugin(name, dir, file, "plugins", name, "enabled"))
		}
	})
	return all
}
