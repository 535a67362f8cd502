package connect

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/internal/home"
)

// Muse Code takes our entries as a plugin, which the user installs and approves there.

const museManifest = ".muse-plugin/plugin.json"

func (s *site) musePlugin() string { return filepath.Join(s.Dir, ourName+"-plugin") }

func (s *site) museInstalls() string { return filepath.Join(s.Data, "plugins", "installed.json") }

func (s *site) launcher(event string) (id, file string) {
	id = strings.ReplaceAll(agent.Of(s.agent).Event(event).Spec().Snake, "_", "-")
	return id, "hooks/" + id + ".sh"
}

// wireMuse writes one launcher for each event, since Muse lets no two hooks share a file.
func (s *site) wireMuse(relay string) {
	var hooks []object
	for _, event := range s.events {
		id, file := s.launcher(event)
		hooks = append(hooks, object{"id": id, "event": event, "command": []string{"sh", file}, "timeoutMs": s.timeout(event) / time.Millisecond})
		s.copyTo(filepath.Join(s.musePlugin(), file), content{"#!/bin/sh\n" + s.command(event, relay, s.homeWord()) + "\n", 0o755, true})
	}
	s.copyTo(filepath.Join(s.musePlugin(), museManifest), textFile(indented(object{
		"schemaVersion": 1, "name": ourName, "displayName": "Tenterhook", "version": home.Version,
		"description":  "Runs the hooks that you have approved in Tenterhook",
		"compat":       object{"manifestDir": filepath.Dir(museManifest), "source": "native"},
		"capabilities": object{"hooks": hooks},
	})))
}

func (s *site) isLauncher(path string) bool {
	return strings.HasPrefix(path, s.musePlugin()+string(filepath.Separator))
}

// unwireMuse reports whether Muse may still have a copy of the plugin.
func (s *site) unwireMuse() (installed bool) {
	for path := range s.record.Copies {
		if s.isLauncher(path) {
			installed = true
			s.copyTo(path, content{})
		}
	}
	installs, _ := s.values(s.museInstalls())
	return installed || installs.Get("plugins."+ourName).Exists()
}

func (s *site) museWiring() (w wiring, err error) {
	w.connected = true
	settings, _ := s.values(s.hooksPath()) // Doctor reports a file that cannot be read.
	installs, _ := s.values(s.museInstalls())
	approvals, enabled := settings.Get("runtime_capabilities").Map(), installs.Get("plugins."+ourName+".enabled").Type != gjson.False
	for _, event := range s.events {
		id, file := s.launcher(event)
		launcher, err := s.read(filepath.Join(s.musePlugin(), file))
		if err != nil {
			return w, err
		}
		w.stray = w.stray || launcher.exists
		w.connected = w.connected && s.reachesUs(launcher.text)
		if !enabled || !approvals["plugin:"+ourName+":hook:"+id].Get("enabled").Bool() {
			w.unapproved = append(w.unapproved, event)
		}
	}
	return w, nil
}
