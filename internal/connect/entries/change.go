package entries

import (
	"fmt"
	"slices"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
)

// StepsToApprove lists what the user must do in the agent before it runs our entries.
func StepsToApprove(config *agentconfig.Config, w Wiring, entriesChanged bool) []string {
	switch {
	case config.Agent.Settings.AsPlugin && (entriesChanged || len(w.Unapproved) > 0):
		return []string{"muse plugins install " + shellOf(config.Agent).quote(musePlugin(config)), config.Agent.Settings.ApproveStep}
	case len(w.Unapproved) > 0:
		return []string{config.Agent.Settings.ApproveStep}
	}
	return nil
}

// Add gives each event one entry. One that is there already keeps its place.
func Add(config *agentconfig.Config, relay string) error {
	if config.Agent.Settings.AsPlugin {
		addLaunchers(config, relay)
		return nil
	}
	w, err := Inspect(config)
	if err != nil {
		return err
	}
	if w.Managed {
		config.Note("managed settings connect %s already, so it needs no entries of yours", config.Agent.Title)
		return removeFromSettings(config)
	}
	path := config.HooksPath()
	file, was, err := config.Draft.ReadJSON(path)
	if err != nil {
		return err
	}
	if !file.Ensure("{}", "hooks") {
		return edit.Unusable(path, `its "hooks" is not an object`)
	}
	for _, event := range config.Agent.Settings.Events {
		if !file.Ensure("[]", "hooks", event) {
			return edit.Unusable(path, fmt.Sprintf("its hooks for %s are not a list", event))
		}
		entry := entryFor(config.Agent, event, relay, quotedHome(config))
		found := ourEntries(file.Get("hooks", event))
		if len(found) == 0 {
			file.Add(edit.Compact(group{[]handler{entry}}), "hooks", event)
			continue
		}
		removeEntries(config, file, event, found[1:])
		if first := found[0]; !edit.SameJSON(first.handler.Raw, edit.Compact(entry)) {
			file.Replace(edit.Compact(entry), "hooks", event, first.group, "hooks", first.index)
		}
	}
	text := file.String()
	if !w.HasEntries {
		// Note how the file differs from what removing the entries would leave.
		strip(config, file)
		config.Record.Repair = agentconfig.RepairFor(file.String(), was.Text)
	}
	config.Rewrite(path, was, text)
	return nil
}

// Remove undoes Add, and returns what the user must still do in the agent.
func Remove(config *agentconfig.Config) (steps []string, err error) {
	if !config.Agent.Settings.AsPlugin {
		return nil, removeFromSettings(config)
	}
	installed := removeLaunchers(config)
	if installed {
		steps = []string{"muse plugins remove " + agent.EntryName}
	}
	return steps, nil
}

func removeFromSettings(config *agentconfig.Config) error {
	file, was, err := config.Draft.ReadJSON(config.HooksPath())
	if err != nil {
		return err
	}
	found := strip(config, file)
	if found {
		config.Rewrite(config.HooksPath(), was, config.Record.Repair.Apply(file.String()))
	}
	config.Record.Repair = nil
	return nil
}

// strip removes all our entries, and reports whether there were any.
func strip(config *agentconfig.Config, file *edit.JSON) (found bool) {
	for _, event := range file.Keys("hooks") {
		if entries := ourEntries(file.Get("hooks", event)); len(entries) > 0 {
			found = true
			removeEntries(config, file, event, entries)
			file.RemoveIfEmpty("hooks", event)
		}
	}
	if found {
		file.RemoveIfEmpty("hooks")
	}
	return found
}

func removeEntries(config *agentconfig.Config, file *edit.JSON, event string, entries []ourEntry) {
	for _, entry := range slices.Backward(entries) {
		alone := file.Len("hooks", event, entry.group, "hooks") == 1
		// An emptied group keeps the places, and so the approvals, of those after it.
		holdsPlace := config.Agent.Settings.ApprovesByPosition && entry.group < file.Len("hooks", event)-1
		if alone && !holdsPlace {
			file.Remove("hooks", event, entry.group)
		} else {
			file.Remove("hooks", event, entry.group, "hooks", entry.index)
		}
	}
}
