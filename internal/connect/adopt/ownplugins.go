package adopt

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/connect/entries"
	"github.com/tenterhook/tenterhook/manifest"
)

// OwnPlugins finds each agent's marketplaces and enabled plugins.
var OwnPlugins = map[agent.Name]func(config *agentconfig.Config, project string) []Item{
	agent.Claude: claudePlugins, agent.Codex: codexPlugins, agent.Gemini: geminiExtensions, agent.Muse: musePlugins,
}

func marketplace(name, file, location string, ref gjson.Result) Item {
	item := Item{Own: Own{Kind: KindMarketplace, Name: name, File: file}, source: location}
	if location == "" {
		item.Obstacle = "it is neither a folder nor a git repository"
	} else if ref.Str != "" {
		item.source += "#" + ref.Str
	}
	return item
}

func enabledPlugin(name, dir, file string, flag ...string) Item {
	_, market, _ := strings.Cut(name, "@")
	return Item{Own: Own{Kind: KindPlugin, Name: name, File: file}, source: dir, market: market, original: agentconfig.Original{File: file, Flag: flag}}
}

func claudePlugins(config *agentconfig.Config, project string) (all []Item) {
	known := filepath.Join(config.Dir, "plugins", "known_marketplaces.json")
	config.Draft.Members(known, "@this", func(name string, market gjson.Result) {
		source := market.Get("source")
		location := map[string]string{
			"directory": source.Get("path").Str, "file": source.Get("path").Str, "git": source.Get("url").Str,
			"github": "https://github.com/" + source.Get("repo").Str + ".git",
		}[source.Get("source").Str]
		all = append(all, marketplace(name, known, location, source.Get("ref")))
	})
	installs, _ := config.Draft.Values(filepath.Join(config.Dir, "plugins", "installed_plugins.json"))
	settings, _ := config.Draft.Values(config.HooksPath())
	for _, layer := range config.Layers(project) {
		config.Draft.Members(layer.Path, "enabledPlugins", func(name string, enabled gjson.Result) {
			for _, install := range installs.Get("plugins").Map()[name].Array() {
				if at := install.Get("projectPath").Str; enabled.Type != gjson.True || at != "" && edit.RealPath(at) != layer.Project {
					continue
				}
				item := enabledPlugin(name, install.Get("installPath").Str, layer.Path, "enabledPlugins", name)
				item.Project, item.options = layer.Project, settings.Get("pluginConfigs").Map()[name].Get("options")
				if item.needsMarket = install.Get("entryDeclarations.strict").Type == gjson.False; layer.Managed {
					item.Obstacle = "an administrator manages it"
				}
				all = append(all, item)
				break
			}
		})
	}
	return append(all, claudeDropIns(config)...)
}

func codexPlugins(config *agentconfig.Config, _ string) (all []Item) {
	file := config.ConfigPath()
	config.Draft.Members(file, "marketplaces", func(name string, market gjson.Result) {
		all = append(all, marketplace(name, file, market.Get("source").Str, market.Get("ref")))
	})
	config.Draft.Members(file, "plugins", func(name string, plugin gjson.Result) {
		id, market, _ := strings.Cut(name, "@")
		versions := Folders(filepath.Join(config.Dir, "plugins", "cache", market, id))
		if !plugin.Get("enabled").Bool() || len(versions) == 0 {
			return
		}
		item := enabledPlugin(name, versions[0], file, "plugins", name, "enabled")
		if len(versions) > 1 {
			item.Obstacle = "Codex holds several versions of it; add it there again"
		}
		all = append(all, item)
	})
	return all
}

// geminiExtensions gives each one's hooks. The rest of an extension stays Gemini CLI's.
func geminiExtensions(config *agentconfig.Config, _ string) (all []Item) {
	folder := filepath.Join(config.Dir, "extensions")
	enablement, _ := config.Draft.Values(filepath.Join(folder, "extension-enablement.json"))
	for _, dir := range Folders(folder) {
		if install, _ := config.Draft.Values(filepath.Join(dir, ".gemini-extension-install.json")); install.Get("type").Str == "link" {
			dir = install.Get("source").Str
		}
		extension, _ := config.Draft.Values(filepath.Join(dir, "gemini-extension.json"))
		groups, _ := groupsIn(config, agentconfig.Layer{Path: filepath.Join(dir, "hooks", "hooks.json")})
		for _, group := range groups {
			switch {
			case strings.Contains(enablement.Map()[extension.Get("name").Str].Raw, `"!`):
				group.Obstacle = "its extension is disabled in some folders, which a copy would not be"
			case extension.Get("settings.#").Int() > 0:
				group.Obstacle = "its extension has settings, which only Gemini CLI can give it"
			}
			group.original.Extension = dir
			all = append(all, group)
		}
	}
	return all
}

func musePlugins(config *agentconfig.Config, _ string) (all []Item) {
	config.Draft.Members(entries.MuseInstalls(config), "plugins", func(name string, plugin gjson.Result) {
		if name != agent.EntryName && plugin.Get("enabled").Bool() {
			all = append(all, enabledPlugin(name, filepath.Join(config.Data, "plugins", plugin.Get("cache_path").Str), entries.MuseInstalls(config), "plugins", name, "enabled"))
		}
	})
	return all
}

// claudeDropIns lists the plugins that Claude Code loads just for lying among the user's skills.
func claudeDropIns(config *agentconfig.Config) (all []Item) {
	for _, dir := range Folders(filepath.Join(config.Dir, "skills")) {
		file := filepath.Join(dir, ".claude-plugin", "plugin.json")
		if !edit.Exists(file) || config.Record.Copies[file] != nil {
			continue
		}
		item := Item{Own: Own{Kind: KindPlugin, Name: filepath.Base(dir), File: file, Obstacle: `it lies among your skills; move it elsewhere and run "tenter install" on it`}}
		if plugin, _ := manifest.Load(dir, manifest.LoadOptions{Format: manifest.Claude}); plugin != nil {
			item.Hooks = len(plugin.Hooks)
		}
		all = append(all, item)
	}
	return all
}

func Folders(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") && !entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
