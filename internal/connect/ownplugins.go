package connect

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/manifest"
)

// ownPlugins finds each agent's marketplaces and enabled plugins.
var ownPlugins = map[engine.Agent]func(s *site, project string) []owned{
	engine.Claude: claudePlugins, engine.Codex: codexPlugins, engine.Gemini: geminiExtensions, engine.Muse: musePlugins,
}

// members visits an object of a file in order. A file that cannot be read has none.
func (s *site) members(path, key string, visit func(name string, value gjson.Result)) {
	values, _ := s.values(path)
	if table := values.Get(key); table.IsObject() {
		table.ForEach(func(name, value gjson.Result) bool {
			visit(name.Str, value)
			return true
		})
	}
}

func marketplace(name, file, location string, ref gjson.Result) owned {
	item := owned{Own: Own{Kind: KindMarketplace, Name: name, File: file}, source: location}
	if location == "" {
		item.Obstacle = "it is neither a folder nor a git repository"
	} else if ref.Str != "" {
		item.source += "#" + ref.Str
	}
	return item
}

func enabledPlugin(name, dir, file string, flag ...string) owned {
	_, market, _ := strings.Cut(name, "@")
	return owned{Own: Own{Kind: KindPlugin, Name: name, File: file}, source: dir, market: market, original: original{File: file, Flag: flag}}
}

func claudePlugins(s *site, project string) (all []owned) {
	known := filepath.Join(s.Dir, "plugins", "known_marketplaces.json")
	s.members(known, "@this", func(name string, market gjson.Result) {
		source := market.Get("source")
		location := map[string]string{
			"directory": source.Get("path").Str, "file": source.Get("path").Str, "git": source.Get("url").Str,
			"github": "https://github.com/" + source.Get("repo").Str + ".git",
		}[source.Get("source").Str]
		all = append(all, marketplace(name, known, location, source.Get("ref")))
	})
	installs, _ := s.values(filepath.Join(s.Dir, "plugins", "installed_plugins.json"))
	settings, _ := s.values(s.hooksPath())
	for _, layer := range s.layers(project) {
		s.members(layer.path, "enabledPlugins", func(name string, enabled gjson.Result) {
			for _, install := range installs.Get("plugins").Map()[name].Array() {
				if at := install.Get("projectPath").Str; enabled.Type != gjson.True || at != "" && realPath(at) != layer.project {
					continue
				}
				item := enabledPlugin(name, install.Get("installPath").Str, layer.path, "enabledPlugins", name)
				item.Project, item.options = layer.project, settings.Get("pluginConfigs").Map()[name].Get("options")
				if item.needsMarket = install.Get("entryDeclarations.strict").Type == gjson.False; layer.managed {
					item.Obstacle = "an administrator manages it"
				}
				all = append(all, item)
				break
			}
		})
	}
	return append(all, claudeDropIns(s)...)
}

func codexPlugins(s *site, _ string) (all []owned) {
	config := s.configPath()
	s.members(config, "marketplaces", func(name string, market gjson.Result) {
		all = append(all, marketplace(name, config, market.Get("source").Str, market.Get("ref")))
	})
	s.members(config, "plugins", func(name string, plugin gjson.Result) {
		id, market, _ := strings.Cut(name, "@")
		versions := folders(filepath.Join(s.Dir, "plugins", "cache", market, id))
		if !plugin.Get("enabled").Bool() || len(versions) == 0 {
			return
		}
		item := enabledPlugin(name, versions[0], config, "plugins", name, "enabled")
		if len(versions) > 1 {
			item.Obstacle = "Codex holds several versions of it; add it there again"
		}
		all = append(all, item)
	})
	return all
}

// geminiExtensions gives each one's hooks. The rest of an extension stays Gemini CLI's.
func geminiExtensions(s *site, _ string) (all []owned) {
	folder := filepath.Join(s.Dir, "extensions")
	enablement, _ := s.values(filepath.Join(folder, "extension-enablement.json"))
	for _, dir := range folders(folder) {
		if install, _ := s.values(filepath.Join(dir, ".gemini-extension-install.json")); install.Get("type").Str == "link" {
			dir = install.Get("source").Str
		}
		extension, _ := s.values(filepath.Join(dir, "gemini-extension.json"))
		groups, _ := s.groupsIn(layer{path: filepath.Join(dir, "hooks", "hooks.json")})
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

func musePlugins(s *site, _ string) (all []owned) {
	s.members(s.museInstalls(), "plugins", func(name string, plugin gjson.Result) {
		if name != ourName && plugin.Get("enabled").Bool() {
			all = append(all, enabledPlugin(name, filepath.Join(s.Data, "plugins", plugin.Get("cache_path").Str), s.museInstalls(), "plugins", name, "enabled"))
		}
	})
	return all
}

// claudeDropIns lists the plugins that Claude Code loads just for lying among the user's skills.
func claudeDropIns(s *site) (all []owned) {
	for _, dir := range folders(filepath.Join(s.Dir, "skills")) {
		file := filepath.Join(dir, ".claude-plugin", "plugin.json")
		if !exists(file) || s.record.Copies[file] != nil {
			continue
		}
		item := owned{Own: Own{Kind: KindPlugin, Name: filepath.Base(dir), File: file, Obstacle: `it lies among your skills; move it elsewhere and run "tenter install" on it`}}
		if plugin, _ := manifest.Load(dir, manifest.LoadOptions{Format: manifest.Claude}); plugin != nil {
			item.Hooks = len(plugin.Hooks)
		}
		all = append(all, item)
	}
	return all
}

func folders(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") && !entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
