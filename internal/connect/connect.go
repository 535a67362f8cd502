package connect

import (
	"fmt"
	"slices"

	"github.com/tenterhook/tenterhook/engine"
)

// Result is what connecting or disconnecting did, or in a dry run would do.
type Result struct {
	Agent   engine.Agent `json:"agent"`
	DryRun  bool         `json:"dry_run"`
	Changes []Change     `json:"changes"`
	// Steps are what the user must still do in the agent.
	Steps []string `json:"steps"`
	// Notes say what was left out or left alone, and why.
	Notes []string `json:"notes"`
}

// Connect adds our entries to an agent's settings, and gives it copies of what
// is active. Doing it again changes only what has drifted.
func (a *Agents) Connect(agent engine.Agent, dryRun bool) (Result, error) {
	if !exists(a.machine.Relay) {
		return Result{}, &engine.Error{Code: CodeNoRelay, Message: "there is no " + a.machine.Relay + " for an agent to start", Hint: "keep Tenterhook's programs together in one folder"}
	}
	var entriesChanged bool
	return a.change(agent, dryRun, func(s *site) (steps []string, err error) {
		if other := s.record.Home; other != "" && realPath(other) != realPath(a.engine.Home()) {
			s.note("%s answered to the Tenterhook folder %s; what is approved there no longer guards it", s.title, other)
		}
		s.record.Home, s.record.CLI = a.engine.Home(), a.machine.CLI
		if err := s.wire(a.machine.Relay); err != nil {
			return nil, err
		}
		entriesChanged = len(s.pending()) > 0
		w, err := s.wiring()
		if err != nil {
			return nil, err
		}
		plugins, err := a.engine.Plugins()
		if err != nil {
			return nil, err
		}
		s.reconcile(plugins, w, pass{thorough: true, unheard: entriesChanged})
		for _, off := range s.switchesOff(a.machine.project(s.host), w) {
			s.note("%s has %s, so no hook runs until that is removed", off.path, off.setting)
		}
		return s.stepsToApprove(w, entriesChanged), nil
	}, func(s *site) error {
		// An event that came through other entries says nothing of these.
		if entriesChanged {
			a.engine.ForgetEvents(agent)
		}
		return s.commit(true)
	})
}

// Disconnect undoes Connect, and switches adopted originals on again. It reads
// nothing from the Tenterhook folder.
func (a *Agents) Disconnect(agent engine.Agent, dryRun bool) (Result, error) {
	return a.change(agent, dryRun, func(s *site) (steps []string, err error) {
		// The originals come back first, so that no moment is unguarded.
		for i := range s.record.Originals {
			o := &s.record.Originals[i]
			if err := s.switchOn(o); err != nil {
				return nil, err
			}
			if o.Off {
				s.note("%s is gone, so the original of %s was not put back; %s keeps it", o.File, o.Plugin, s.recordPath())
			}
		}
		if err := s.export(nil, true); err != nil {
			return nil, err
		}
		if !s.asPlugin {
			err = s.unwire()
		} else if s.unwireMuse() {
			steps = []string{"muse plugins remove " + ourName}
		}
		if w, _ := s.wiring(); w.managed {
			s.note("managed settings still connect %s; only an administrator can change those", s.title)
		}
		clear(s.record.Copies) // Any that are left are the user's now.
		clear(s.record.Servers)
		return steps, err
	}, func(s *site) error {
		// Connecting again must not leave an adopted hook running twice.
		return s.commit(len(s.record.Originals) > 0)
	})
}

// change drafts one agent's changes and, unless it is a dry run, commits them.
func (a *Agents) change(agent engine.Agent, dryRun bool, plan func(*site) ([]string, error), commit func(*site) error) (Result, error) {
	result := Result{Agent: agent, DryRun: dryRun}
	at, err := a.locate(agent)
	if err != nil {
		return result, err
	}
	work := func() error {
		s, err := openSite(a.engine, at)
		if err != nil {
			return err
		}
		steps, err := plan(s)
		if err != nil {
			return err
		}
		result.Changes, result.Steps, result.Notes = s.changes(), append([]string{}, steps...), append([]string{}, s.notes...)
		if dryRun {
			return nil
		}
		return commit(s)
	}
	if dryRun {
		err = work()
	} else {
		err = locked(a.engine, work)
	}
	return result, err
}

func (s *site) stepsToApprove(w wiring, entriesChanged bool) []string {
	switch {
	case s.asPlugin && (entriesChanged || len(w.unapproved) > 0):
		return []string{"muse plugins install " + s.shell().quote(s.musePlugin()), s.approveStep}
	case len(w.unapproved) > 0:
		return []string{s.approveStep}
	}
	return nil
}

// wire gives each event one entry. One that is there already keeps its place.
func (s *site) wire(relay string) error {
	if s.asPlugin {
		s.wireMuse(relay)
		return nil
	}
	w, err := s.wiring()
	if err != nil {
		return err
	}
	if w.managed {
		s.note("managed settings connect %s already, so it needs no entries of yours", s.title)
		return s.unwire()
	}
	path := s.hooksPath()
	file, was, err := s.readJSON(path)
	if err != nil {
		return err
	}
	if !file.ensure("{}", "hooks") {
		return unusable(path, `its "hooks" is not an object`)
	}
	for _, event := range s.events {
		if !file.ensure("[]", "hooks", event) {
			return unusable(path, fmt.Sprintf("its hooks for %s are not a list", event))
		}
		entry := s.entry(event, relay, s.homeWord())
		found := ourEntries(file.get("hooks", event))
		if len(found) == 0 {
			file.add(compact(group{[]handler{entry}}), "hooks", event)
			continue
		}
		s.removeEntries(file, event, found[1:])
		if first := found[0]; !sameJSON(first.handler.Raw, compact(entry)) {
			file.replace(compact(entry), "hooks", event, first.group, "hooks", first.index)
		}
	}
	text := file.String()
	if !w.stray {
		s.strip(file)
		s.record.Mend = mendFor(file.String(), was.text)
	}
	s.rewrite(path, was, text)
	return nil
}

func (s *site) unwire() error {
	file, was, err := s.readJSON(s.hooksPath())
	if err != nil {
		return err
	}
	if s.strip(file) {
		s.rewrite(s.hooksPath(), was, s.record.Mend.apply(file.String()))
	}
	s.record.Mend = nil
	return nil
}

// strip removes all our entries, and reports whether there were any.
func (s *site) strip(file *jsonFile) (found bool) {
	for _, event := range itemsOf(file.at("hooks")) {
		if entries := ourEntries(file.get("hooks", event.key)); len(entries) > 0 {
			found = true
			s.removeEntries(file, event.key, entries)
			file.removeIfEmpty("hooks", event.key)
		}
	}
	if found {
		file.removeIfEmpty("hooks")
	}
	return found
}

func (s *site) removeEntries(file *jsonFile, event string, entries []ourEntry) {
	for _, entry := range slices.Backward(entries) {
		alone := len(itemsOf(file.at("hooks", event, entry.group, "hooks"))) == 1
		// An emptied group keeps the places, and so the approvals, of those after it.
		holdsPlace := s.approvesByPosition && entry.group < len(itemsOf(file.at("hooks", event)))-1
		if alone && !holdsPlace {
			file.remove("hooks", event, entry.group)
		} else {
			file.remove("hooks", event, entry.group, "hooks", entry.index)
		}
	}
}
