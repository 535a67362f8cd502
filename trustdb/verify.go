package trustdb

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tenterhook/tenterhook/hook"
)

// Verify checks the audit chain, replays it, and compares the result with the
// ledger's present state. It returns one sentence for each discrepancy.
func (r *Reader) Verify() ([]string, error) {
	links, err := r.links("ORDER BY seq")
	if err != nil {
		return nil, err
	}
	last, err := r.lastSeq()
	if err != nil {
		return nil, err
	}
	plugins, err := r.Plugins()
	if err != nil {
		return nil, err
	}
	workspaces, err := r.Workspaces()
	if err != nil {
		return nil, err
	}

	findings, entries := checkChain(links, last)
	recorded, present := replay(entries), facts(plugins, workspaces)
	for _, subject := range slices.Sorted(maps.Keys(present)) {
		if recorded[subject] != present[subject] {
			findings = append(findings, subject+" has no matching audit entry")
		}
	}
	for _, subject := range slices.Sorted(maps.Keys(recorded)) {
		if _, ok := present[subject]; !ok {
			findings = append(findings, subject+" is in the audit chain but gone from the ledger")
		}
	}
	unindexed, err := r.unindexed(plugins)
	return append(findings, unindexed...), err
}

// unindexed finds hooks that are missing from the index, and so get no events.
func (r *Reader) unindexed(plugins []*Plugin) (findings []string, err error) {
	indexed := map[hook.Event]map[Trigger]bool{}
	for _, plugin := range plugins {
		definition := plugin.Current.Definition
		for _, declared := range definition.Hooks {
			if indexed[declared.Event] == nil {
				triggers, err := r.Triggers(declared.Event)
				if err != nil {
					return nil, err
				}
				indexed[declared.Event] = map[Trigger]bool{}
				for _, trigger := range triggers {
					indexed[declared.Event][trigger] = true
				}
			}
			if !indexed[declared.Event][Trigger{plugin.ID, definition.Format, triggerMatcher(declared)}] {
				findings = append(findings, fmt.Sprintf(`the hook %s:%s is gone from the ledger's index; run "tenter update %[1]s"`, plugin.ID, declared.ID))
			}
		}
	}
	return findings, nil
}

func checkChain(links []link, last int64) (findings []string, entries []Entry) {
	missing := func(after, before int64) {
		if before-after == 2 {
			findings = append(findings, fmt.Sprintf("entry %d is missing", after+1))
		} else {
			findings = append(findings, fmt.Sprintf("entries %d to %d are missing", after+1, before-1))
		}
	}
	var previous link
	for _, link := range links {
		entry, err := link.entry()
		switch {
		case link.seq > previous.seq+1:
			missing(previous.seq, link.seq)
		case err != nil || chainOf(previous.chain, link.text) != link.chain:
			findings = append(findings, fmt.Sprintf("entry %d was edited", link.seq))
		}
		entries, previous = append(entries, entry), link
	}
	if previous.seq < last {
		missing(previous.seq, last+1)
	}
	return findings, entries
}

// A state maps each subject that the chain can vouch for to its value.
type state map[string]string

func (s state) setPackage(plugin, digest string) { s["the package of "+plugin] = digest }

func (s state) setEnabled(plugin string, enabled bool) {
	s["the enabled state of "+plugin] = fmt.Sprint(enabled)
}

func (s state) setDecision(e Entry) {
	s["the decision on "+e.Subject] = fmt.Sprint(e.Seq, " ", e.Action, " ", e.Digest, " ", e.Hash, " ", e.Detail)
}

func trustIn(workspace string) string { return "the trust in " + workspace }

func replay(entries []Entry) state {
	all, byPlugin := state{}, map[string]state{}
	for _, entry := range entries {
		if byPlugin[entry.Plugin] == nil {
			byPlugin[entry.Plugin] = state{}
		}
		plugin := byPlugin[entry.Plugin]
		switch entry.Action {
		case ActionInstall:
			plugin.setPackage(entry.Plugin, entry.Digest)
			plugin.setEnabled(entry.Plugin, true)
		case ActionUpdate, ActionRollback:
			plugin.setPackage(entry.Plugin, entry.Digest)
		case ActionEnable, ActionDisable:
			plugin.setEnabled(entry.Plugin, entry.Action == ActionEnable)
		case ActionApprove, ActionReject:
			plugin.setDecision(entry)
		case ActionRemove:
			clear(plugin)
		case ActionTrustWorkspace:
			all[trustIn(entry.Subject)] = "trusted"
		case ActionUntrustWorkspace:
			delete(all, trustIn(entry.Subject))
		}
	}
	for _, plugin := range byPlugin {
		maps.Copy(all, plugin)
	}
	return all
}

func facts(plugins []*Plugin, workspaces []string) state {
	all := state{}
	for _, plugin := range plugins {
		all.setPackage(plugin.ID, plugin.Current.Digest)
		all.setEnabled(plugin.ID, plugin.Enabled)
		for _, decision := range plugin.Decisions {
			entry := decision.entry()
			entry.Seq = decision.Entry
			all.setDecision(entry)
		}
	}
	for _, workspace := range workspaces {
		all[trustIn(workspace)] = "trusted"
	}
	return all
}
