package entries

import (
	"fmt"
	"slices"

	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
)

func StepsToApprove(config *agentconfig.Config, w Wiring, entriesChanged bool) []string {
	switch {
	case config.Agent.Settings.AsPlugin && (entriesChanged || len(w.Unapproved) > 0):
		return []string{"muse plugins install " + shellOf(config.Agent).Quote(musePlugin(config)), config.Agent.Settings.ApproveStep}
	case len(w.Unapproved) > 0:
		return []string{config.Agent.Settings.ApproveStep}
	}
	return nil
}

// Add gives each event one entry. One that is there already keeps its place.
func Add(config *agentconfig.Config, relay string) error {
	if config.Agent.Settings.AsPlugin {
		wireMuse(config, relay)
		return nil
	}
	w, err := Inspect(config)
	if err != nil {
		return err
	}
	if w.Managed {
		config.Note("managed settings connect %s already, so it needs no entries of yours", config.Agent.Title)
		return Remove(config)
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
		entry := Entry(config.Agent, event, relay, homeWord(config))
		found := OurEntries(file.Get("hooks", event))
		if len(found) == 0 {
			file.Add(edit.Compact(Group{[]Handler{entry}}), "hooks", event)
			continue
		}
		removeEntries(config, file, event, found[1:])
		if first := found[0]; !edit.SameJSON(first.Handler.Raw, edit.Compact(entry)) {
			file.Replace(edit.Compact(entry), "hooks", event, first.Group, "hooks", first.index)
		}
	}
	text := file.String()
	if !w.HasEntries {
		Strip(config, file)
		config.Record.Repair = agentconfig.RepairFor(file.String(), was.Text)
	}
	config.Rewrite(path, was, text)
	return nil
}

func Remove(config *agentconfig.Config) error {
	file, was, err := config.Draft.ReadJSON(config.HooksPath())
	if err != nil {
		return err
	}
	if Strip(config, file) {
		config.Rewrite(config.HooksPath(), was, config.Record.Repair.Apply(file.String()))
	}
	config.Record.Repair = nil
	return nil
}

// Strip removes all our entries, and reports whether there were any.
func Strip(config *agentconfig.Config, file *edit.JSON) (found bool) {
	for _, event := range edit.ItemsOf(file.At("hooks")) {
		if entries := OurEntries(file.Get("hooks", event.Key)); len(entries) > 0 {
			found = true
			removeEntries(config, file, event.Key, entries)
			file.RemoveIfEmpty("hooks", event.Key)
		}
	}
	if found {
		file.RemoveIfEmpty("hooks")
	}
	return found
}

func removeEntries(config *agentconfig.Config, file *edit.JSON, event string, entries []ourEntry) {
	for _, entry := range slices.Backward(entries) {
		alone := len(edit.ItemsOf(file.At("hooks", event, entry.Group, "hooks"))) == 1
		// An emptied group keeps the places, and so the approvals, of those after it.
		holdsPlace := config.Agent.Settings.ApprovesByPosition && entry.Group < len(edit.ItemsOf(file.At("hooks", event)))-1
		if alone && !holdsPlace {
			file.Remove("hooks", event, entry.Group)
		} else {
			file.Remove("hooks", event, entry.Group, "hooks", entry.index)
		}
	}
}
