package engine_test

import (
	"cmp"
	"maps"
	"slices"

	"pgregory.net/rapid"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
)

// This file has the model's steps for updates that wait or are refused.

// standing lists the hooks whose approval no update has ended.
func (m *model) standing() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(m.approved)), func(id string) bool { return m.revived[id] })
}

// inUse is the edition that the plugin's skill comes from.
func (m *model) inUse() edition {
	if standing := m.standing(); len(standing) > 0 {
		oldest := slices.MinFunc(standing, func(a, b string) int { return m.approvedAt[a] - m.approvedAt[b] })
		if m.approved[oldest] != m.current {
			return m.approved[oldest]
		}
	}
	return cmp.Or(m.held, m.current)
}

// hold installs an edition that the user has yet to choose.
func (m *model) hold(next edition) {
	inUse, previous := m.inUse(), m.previous
	hasNothingToHold := m.rejected && len(m.standing()) == 0 || inUse == next || m.current == next && m.held == edition{}
	m.take(next)
	if !hasNothingToHold {
		m.held, m.previous = inUse, previous
	}
}

func (m *model) sourceIsRefused() bool {
	return m.installed && m.source == m.refused && m.source != m.current
}

func (m *model) maybeEdit(rt *rapid.T) {
	if rapid.Bool().Draw(rt, "publish") {
		m.edit(rt)
	}
}

// fetch is "tenter update".
func (m *model) fetch(rt *rapid.T) {
	m.maybeEdit(rt)
	updated, err := m.desk.FetchUpdate(m.t.Context(), "p", nil)
	if !expect(rt, m.installed, err) {
		return
	}
	if updated.Refused != m.sourceIsRefused() {
		rt.Fatalf("updating to %+v was skipped as refused: %t; the user refused %+v", m.source, updated.Refused, m.refused)
	}
	if !updated.Refused {
		delete(m.tampered, m.source)
		m.take(m.source)
	}
}

// find is the window's check for updates.
func (m *model) find(rt *rapid.T) {
	m.maybeEdit(rt)
	for _, found := range fixture.Must(m.desk.FindUpdates(m.t.Context(), nil))(m.t) {
		expect(rt, true, found.Err)
		if found.Refused != m.sourceIsRefused() {
			rt.Fatalf("a check skipped %+v as refused: %t; the user refused %+v", m.source, found.Refused, m.refused)
		}
		if !found.Refused && m.source != m.current {
			delete(m.tampered, m.source)
			m.hold(m.source)
		}
	}
}

func (m *model) rejectUpdate(rt *rapid.T) {
	var none, previous edition
	kept := m.inUse()
	if kept == m.current && len(m.standing()) == 0 && m.refused == none {
		kept = cmp.Or(m.previous, kept)
	}
	_, err := m.desk.RejectUpdate("p", "")
	if !expect(rt, m.installed && kept != m.current, err) {
		return
	}
	if m.held != none && m.previous != kept {
		previous = m.previous
	}
	m.refused = m.current
	m.switchTo(kept, previous)
}

func (m *model) reconsider(rt *rapid.T) {
	_, err := m.desk.ReconsiderUpdate("p", "")
	if expect(rt, m.refused != edition{}, err) {
		m.hold(m.refused)
	}
}

// checkSkill holds that a skill is offered unless its plugin is off, and never from an update that waits.
func (m *model) checkSkill(rt *rapid.T) {
	offered := fixture.Must(m.desk.Active(nil))(m.t)
	i := slices.IndexFunc(offered, func(c engine.Capability) bool { return c.Prompt != nil })
	switch isOn := m.installed && m.enabled && !m.rejected; {
	case i >= 0 && !isOn:
		rt.Fatalf("the skill is offered, though its plugin is enabled: %t, and rejected: %t", m.enabled, m.rejected)
	case i < 0 && isOn && !m.tampered[m.inUse()]:
		rt.Fatalf("the skill is not offered, though its plugin is on")
	case i >= 0:
		want := m.inUse()
		script, command := fixture.Must(offered[i].Package.ReadFile("hook.sh"))(m.t), offered[i].Package.Definition.Hooks[0].Command
		got := edition{script: string(script), argument: command[3], hooks: command[4], unconfined: command[5] == "true"}
		if got != want {
			rt.Fatalf("the skill comes from %+v; want the edition in use, %+v", got, want)
		}
	}
}
