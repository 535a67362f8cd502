package entries

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/home"
)

// Muse Code takes our entries as a plugin, which the user installs and approves there.

const museManifest = ".muse-plugin/plugin.json"

func musePlugin(config *agentconfig.Config) string {
	return filepath.Join(config.Dir, agent.EntryName+"-plugin")
}

// MuseInstalls is the file in which Muse Code lists its plugins.
func MuseInstalls(config *agentconfig.Config) string {
	return filepath.Join(config.Data, "plugins", "installed.json")
}

func launcher(config *agentconfig.Config, event string) (id, file string) {
	id = strings.ReplaceAll(config.Agent.Event(event).Spec().Snake, "_", "-")
	return id, "hooks/" + id + ".sh"
}

// addLaunchers writes one launcher for each event, since Muse lets no two hooks share a file.
func addLaunchers(config *agentconfig.Config, relay string) {
	var hooks []edit.Object
	for _, event := range config.Agent.Settings.Events {
		id, file := launcher(config, event)
		hooks = append(hooks, edit.Object{
			"id": id, "event": event, "command": []string{"sh", file}, "timeoutMs": timeout(config.Agent, event).Milliseconds(),
		})
		script := "#!/bin/sh\n" + commandFor(config.Agent, event, relay, quotedHome(config)) + "\n"
		agentconfig.PutCopy(config, filepath.Join(musePlugin(config), file), edit.Content{Text: script, Mode: 0o755, Exists: true})
	}
	agentconfig.PutCopy(config, filepath.Join(musePlugin(config), museManifest), edit.TextFile(edit.Indented(edit.Object{
		"schemaVersion": 1, "name": agent.EntryName, "displayName": "Tenterhook", "version": home.Version,
		"description":  "Runs the hooks that you have approved in Tenterhook",
		"compat":       edit.Object{"manifestDir": filepath.Dir(museManifest), "source": "native"},
		"capabilities": edit.Object{"hooks": hooks},
	})))
}

// IsLauncher reports whether a file of ours belongs to the entries, and is no copy of a plugin's part.
func IsLauncher(config *agentconfig.Config, path string) bool {
	return strings.HasPrefix(path, musePlugin(config)+string(filepath.Separator))
}

// removeLaunchers reports whether Muse may still have a copy of the plugin.
func removeLaunchers(config *agentconfig.Config) (installed bool) {
	for path := range config.Record.Copies {
		if IsLauncher(config, path) {
			installed = true
			agentconfig.PutCopy(config, path, edit.Content{})
		}
	}
	installs, _ := config.Draft.Values(MuseInstalls(config))
	return installed || installs.Get("plugins."+agent.EntryName).Exists()
}

func inspectLaunchers(config *agentconfig.Config) (w Wiring, err error) {
	w.Connected = true
	settings, _ := config.Draft.Values(config.HooksPath()) // Doctor reports a file that cannot be read.
	installs, _ := config.Draft.Values(MuseInstalls(config))
	approvals := settings.Get("runtime_capabilities").Map()
	enabled := installs.Get("plugins."+agent.EntryName+".enabled").Type != gjson.False
	for _, event := range config.Agent.Settings.Events {
		id, file := launcher(config, event)
		launcher, err := config.Draft.Read(filepath.Join(musePlugin(config), file))
		if err != nil {
			return w, err
		}
		w.HasEntries = w.HasEntries || launcher.Exists
		w.Connected = w.Connected && reachesUs(config, launcher.Text)
		if !enabled || !approvals["plugin:"+agent.EntryName+":hook:"+id].Get("enabled").Bool() {
			w.Unapproved = append(w.Unapproved, event)
		}
	}
	return w, nil
}
