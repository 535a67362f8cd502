package entries

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
)

// ourEntry is one of our entries, where an agent will find it.
type ourEntry struct {
	Group, index int
	Handler      gjson.Result
}

func OurEntries(groups gjson.Result) (entries []ourEntry) {
	for i, group := range edit.ListIn(groups) {
		for j, handler := range edit.ListIn(group.Get("hooks")) {
			if IsOurs(handler.Get("command").Str) {
				entries = append(entries, ourEntry{i, j, handler})
			}
		}
	}
	return entries
}

// Wiring is how far an agent's events reach this Tenterhook folder.
type Wiring struct {
	// Connected is whether every event has an entry, and managed whether those
	// are an administrator's.
	Connected, Managed bool
	// HasEntries is whether the user's settings hold any entry of ours at all.
	HasEntries bool
	// Unapproved lists the events whose entries the agent itself has yet to trust.
	Unapproved []string
}

// homeWord is this Tenterhook folder, as an entry spells it.
func homeWord(config *agentconfig.Config) string { return shellOf(config.Agent).Quote(config.Home) }

func reachesUs(config *agentconfig.Config, command string) bool {
	return strings.Contains(command, "--home "+homeWord(config)+" ")
}

func Inspect(config *agentconfig.Config) (w Wiring, err error) {
	if config.Agent.Settings.AsPlugin {
		return museWiring(config)
	}
	for _, layer := range config.Layers("") {
		if !layer.Managed && layer.Path != config.HooksPath() {
			continue
		}
		hooks, err := config.HooksIn(layer.Path)
		if err != nil && !layer.Managed {
			return w, err
		}
		covered := 0
		for _, event := range config.Agent.Settings.Events {
			entries := OurEntries(hooks[event])
			w.HasEntries = w.HasEntries || len(entries) > 0 && !layer.Managed
			if slices.ContainsFunc(entries, func(e ourEntry) bool {
				command := e.Handler.Get("command").Str
				return reachesUs(config, command) || layer.Managed && strings.Contains(command, shellOf(config.Agent).AccountHome) && IsAccountHome(config.Home)
			}) {
				covered++
			}
		}
		if covered == len(config.Agent.Settings.Events) {
			w.Connected, w.Managed = true, w.Managed || layer.Managed
		}
	}
	if w.Connected && !w.Managed && config.Agent.Settings.ApprovesByPosition {
		w.Unapproved, err = unapprovedInCodex(config)
	}
	return w, err
}

// unapprovedInCodex reads Codex's own approvals, which only Codex may write.
func unapprovedInCodex(config *agentconfig.Config) (events []string, err error) {
	settings, err := config.Draft.Values(config.ConfigPath())
	if err != nil {
		return config.Agent.Settings.Events, nil // Codex cannot start either, and doctor names the file.
	}
	hooks, err := config.HooksIn(config.HooksPath())
	approvals := settings.Get("hooks.state").Map()
	for _, event := range config.Agent.Settings.Events {
		entry, snake := OurEntries(hooks[event])[0], config.Agent.Event(event).Spec().Snake
		definition, _ := entry.Handler.Value().(edit.Object)
		definition["async"] = entry.Handler.Get("async").Bool()
		hash := "sha256:" + edit.Sum(edit.Compact(edit.Object{"event_name": snake, "hooks": []edit.Object{definition}}))
		if !slices.ContainsFunc([]string{config.Dir, edit.RealPath(config.Dir)}, func(dir string) bool {
			approval := approvals[fmt.Sprintf("%s:%s:%d:%d", filepath.Join(dir, config.Agent.Files.HooksFile), snake, entry.Group, entry.index)]
			return approval.Get("trusted_hash").Str == hash && approval.Get("enabled").Type != gjson.False
		}) {
			events = append(events, event)
		}
	}
	return events, err
}

// switchedOff is a setting that keeps our entries from running.
type switchedOff struct {
	agentconfig.Layer
	Setting string
}

func SwitchesOff(config *agentconfig.Config, project string, w Wiring) (found []switchedOff) {
	for _, layer := range config.Layers(project) {
		values, _ := config.Draft.Values(layer.Path) // Doctor reports a file that cannot be read.
		for _, off := range config.Agent.Settings.OffSwitches {
			key, _, inList := strings.Cut(off.Key, ".#")
			// Managed entries outrank all but a list, which the layers add to.
			outranked := w.Managed && !inList && (!layer.Managed || off.ManagedOnly)
			if values.Get(off.Key).String() != off.Value || off.ManagedOnly && !layer.Managed || outranked {
				continue
			}
			setting := key + " = " + off.Value
			if inList {
				setting = off.Value + " in " + key
			}
			found = append(found, switchedOff{layer, setting})
		}
	}
	return found
}
