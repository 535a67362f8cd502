package entries

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
)

// ourEntry is one of our entries, where an agent will find it.
type ourEntry struct {
	group, index int
	handler      gjson.Result
}

func ourEntries(groups gjson.Result) (entries []ourEntry) {
	for i, group := range edit.ListIn(groups) {
		for j, handler := range edit.ListIn(group.Get("hooks")) {
			if IsOurs(handler) {
				entries = append(entries, ourEntry{i, j, handler})
			}
		}
	}
	return entries
}

// Wiring is how far an agent's events reach this Tenterhook folder.
type Wiring struct {
	// Connected is whether every event has an entry.
	Connected bool
	// Managed is whether those entries are an administrator's.
	Managed bool
	// HasEntries is whether the user's settings hold any entry of ours at all.
	HasEntries bool
	// Unapproved lists the events whose entries the agent itself has yet to trust.
	Unapproved []string
}

// quotedHome is this Tenterhook folder, as an entry spells it.
func quotedHome(config *agentconfig.Config) string { return shellOf(config.Agent).quote(config.Home) }

func reachesUs(config *agentconfig.Config, command string) bool {
	return strings.Contains(command, "--home "+quotedHome(config)+" ")
}

// Inspect reads the agent's entries, as the draft would leave them.
func Inspect(config *agentconfig.Config) (Wiring, error) {
	if config.Agent.Settings.AsPlugin {
		return inspectLaunchers(config)
	}
	own, err := config.HooksIn(config.HooksPath())
	if err != nil {
		return Wiring{}, err
	}
	events := config.Agent.Settings.Events
	w := Wiring{
		Managed:    isManaged(config),
		HasEntries: slices.ContainsFunc(events, func(event string) bool { return len(ourEntries(own[event])) > 0 }),
	}
	w.Connected = w.Managed || coversAll(events, own, func(command string) bool { return reachesUs(config, command) })
	if w.Connected && !w.Managed && config.Agent.Settings.ApprovesByPosition {
		w.Unapproved = unapprovedEvents(config, own)
	}
	return w, nil
}

// isManaged reports whether one of an administrator's files sends every event to this Tenterhook folder.
func isManaged(config *agentconfig.Config) bool {
	reaches := func(command string) bool {
		return reachesUs(config, command) || strings.Contains(command, shellOf(config.Agent).accountHome) && isAccountHome(config.Home)
	}
	return slices.ContainsFunc(config.Layers(""), func(layer agentconfig.Layer) bool {
		if !layer.Managed {
			return false
		}
		hooks, _ := config.HooksIn(layer.Path) // Doctor reports a file that cannot be read.
		return coversAll(config.Agent.Settings.Events, hooks, reaches)
	})
}

// coversAll reports whether each event has an entry of ours whose command reaches us.
func coversAll(events []string, hooks map[string]gjson.Result, reaches func(command string) bool) bool {
	for _, event := range events {
		if !slices.ContainsFunc(ourEntries(hooks[event]), func(e ourEntry) bool { return reaches(e.handler.Get("command").Str) }) {
			return false
		}
	}
	return true
}

// SwitchedOff is a setting that keeps our entries from running.
type SwitchedOff struct {
	agentconfig.Layer
	Setting string
}

// SwitchesOff finds the settings of the user, a project or an administrator that silence our entries.
func SwitchesOff(config *agentconfig.Config, project string, w Wiring) (found []SwitchedOff) {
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
			found = append(found, SwitchedOff{layer, setting})
		}
	}
	return found
}
