package adopt

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/manifest"
)

// enabledPluginsKey is the setting that switches Claude Code's plugins on and off.
const enabledPluginsKey = "enabledPlugins"

func claudePlugins(config *agentconfig.Config, project string) []Item {
	return slices.Concat(claudeMarketplaces(config), claudeEnabledPlugins(config, project), claudeDropIns(config))
}

func claudeMarketplaces(config *agentconfig.Config) (all []Item) {
	file := filepath.Join(config.Dir, "plugins", "known_marketplaces.json")
	config.Draft.Members(file, "@this", func(name string, market gjson.Result) {
		source, location := market.Get("source"), ""
		switch source.Get("source").Str {
		case "directory", "file":
			location = source.Get("path").Str
		case "git":
			location = source.Get("url").Str
		case "github":
			location = "https://github.com/" + source.Get("repo").Str + ".git"
		}
		all = append(all, marketplace(name, file, location, source.Get("ref")))
	})
	return all
}

func claudeEnabledPlugins(config *agentconfig.Config, project string) (all []Item) {
	installed, _ := config.Draft.Values(filepath.Join(config.Dir, "plugins", "installed_plugins.json"))
	settings, _ := config.Draft.Values(config.HooksPath())
	installsOf, configOf := installed.Get("plugins").Map(), settings.Get("pluginConfigs").Map()
	for _, layer := range config.Layers(project) {
		appliesHere := func(install gjson.Result) bool {
			only := install.Get("projectPath").Str
			return only == "" || edit.RealPath(only) == layer.Project
		}
		config.Draft.Members(layer.Path, enabledPluginsKey, func(name string, enabled gjson.Result) {
			installs := installsOf[name].Array()
			i := slices.IndexFunc(installs, appliesHere)
			if enabled.Type != gjson.True || i < 0 {
				return
			}
			item := enabledPlugin(name, installs[i].Get("installPath").Str, layer.Path, enabledPluginsKey, name)
			item.Project = layer.Project
			item.options = configOf[name].Get("options")
			item.needsMarket = installs[i].Get("entryDeclarations.strict").Type == gjson.False
			if layer.Managed {
				item.Obstacle = "an administrator manages it"
			}
			all = append(all, item)
		})
	}
	return all
}

// claudeDropIns lists the plugins that Claude Code loads just for lying among the user's skills.
func claudeDropIns(config *agentconfig.Config) (all []Item) {
	for _, dir := range folders(filepath.Join(config.Dir, "skills")) {
		file := filepath.Join(dir, ".claude-plugin", "plugin.json")
		if !edit.Exists(file) || config.Record.Copies[file] != nil {
			continue
		}
		item := Item{Own: Own{Kind: KindPlugin, Name: filepath.Base(dir), File: file}}
		item.Obstacle = `it lies among your skills; move it elsewhere and run "tenter install" on it`
		if plugin, _ := manifest.Load(dir, manifest.LoadOptions{Format: manifest.Claude}); plugin != nil {
			item.Hooks = len(plugin.Hooks)
		}
		all = append(all, item)
	}
	return all
}

// NoteShadowed notes each plugin whose exported copy the agent will not load,
// because its settings list a plugin of the same name.
func NoteShadowed(config *agentconfig.Config, exported []*engine.Plugin) {
	if !config.Agent.Settings.DisabledPluginKeepsName {
		return
	}
	config.Draft.Members(config.HooksPath(), enabledPluginsKey, func(name string, _ gjson.Result) {
		id, market, _ := strings.Cut(name, "@")
		p := PluginNamed(exported, id)
		if p != nil && market != "skills-dir" && len(p.Capabilities) > len(p.Definition.Hooks) {
			config.Note("%s does not load our copy of %s while %s lists %s, even as false",
				config.Agent.Title, id, config.HooksPath(), name)
		}
	})
}
