package connect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/trustdb"
)

// Sync brings every connected agent up to date with what is installed and
// decided. It suits both [engine.Options.OnChange] and [engine.Options.OnAgent].
// It reads no environment, and costs one stat when no agent is connected.
//
// It reports nothing, since a decision stands whatever becomes of it. What it
// could not do, the next call tries again and [Agents.Doctor] shows.
func Sync(e *engine.Engine) { _ = syncAll(e) }

func syncAll(e *engine.Engine) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	if places, err := registered(e); len(places) == 0 {
		return err
	}
	return locked(e, func() error {
		// Read under the lock, so that the last process to write has the latest state.
		places, err := registered(e)
		plugins, unread := e.Plugins()
		if err != nil || unread != nil {
			return cmp.Or(err, unread)
		}
		for _, at := range places {
			err = errors.Join(err, syncSite(e, at, plugins))
		}
		return err
	})
}

func syncSite(e *engine.Engine, at place, plugins []*engine.Plugin) error {
	s, err := openSite(e, at)
	if err != nil || s.record.Home != e.Home() {
		return err // Another Tenterhook folder has taken the agent over.
	}
	w, unread := s.wiring()
	if unread != nil {
		// The agent still loads its copies, so a rejected one must leave.
		w = wiring{connected: s.record.hasCopies(), stray: true, unapproved: s.events}
	}
	s.reconcile(plugins, w, pass{})
	s.dropSources(plugins)
	return cmp.Or(unread, s.commit(w.connected || w.stray || len(s.record.Originals) > 0 || s.record.hasCopies()))
}

// pass adjusts one reconciliation.
type pass struct {
	// thorough compares every copy, even if nothing seems to have changed.
	thorough bool
	// unheard is whether the entries are new, so that no past event counts.
	unheard bool
}

// reconcile drafts the copies that the agent should have, and switches each
// original on or off. One file that cannot be changed does not hold up the rest.
func (s *site) reconcile(plugins []*engine.Plugin, w wiring, how pass) {
	reaches := w.connected && len(w.unapproved) == 0 && len(s.switchesOff("", w)) == 0
	heard := !how.unheard && !s.engine.LastEvent(s.agent).IsZero()

	var kept []original
	var due []int
	stillOn := map[string]bool{}
	for _, o := range s.record.Originals {
		replacement := pluginNamed(plugins, o.Plugin)
		if replacement != nil && reaches && (o.Off || heard && undecided(replacement) == "") {
			due, kept = append(due, len(kept)), append(kept, o)
			continue
		}
		stillOn[o.Plugin] = true
		if err := s.switchOn(&o); err != nil {
			s.note("an original could not be switched on again: %v", err)
		}
		if replacement != nil || o.Off {
			kept = append(kept, o)
		}
	}
	s.record.Originals = kept

	offered := slices.DeleteFunc(slices.Clone(plugins), func(p *engine.Plugin) bool {
		return !w.connected || stillOn[p.ID] || p.OnlyAgent != "" && p.OnlyAgent != string(s.agent)
	})
	if err := s.export(offered, how.thorough); err != nil {
		s.note("not everything could be copied: %v", err)
		return
	}
	for _, i := range due {
		// One that the user has put back since is theirs again.
		if o := &kept[i]; !o.Off || s.stored.Unfinished {
			if err := s.switchOff(o); err != nil {
				s.note("an original could not be switched off, and runs beside %s: %v", o.Plugin, err)
			}
		}
	}
	if how.thorough && s.agent == engine.Claude {
		s.members(s.hooksPath(), "enabledPlugins", func(name string, _ gjson.Result) {
			id, market, _ := strings.Cut(name, "@")
			if p := pluginNamed(offered, id); p != nil && market != "skills-dir" && len(p.Capabilities) > len(p.Definition.Hooks) {
				s.note("%s does not load our copy of %s while %s lists %s, even as false", s.title, id, s.hooksPath(), name)
			}
		})
	}
}

func pluginNamed(plugins []*engine.Plugin, id string) *engine.Plugin {
	if i := slices.IndexFunc(plugins, func(p *engine.Plugin) bool { return p.ID == id }); i >= 0 {
		return plugins[i]
	}
	return nil
}

// undecided gives the command that a replacement needs before it can take its
// original's place, or nothing.
func undecided(p *engine.Plugin) string {
	if p.Altered != "" || p.Suspended != "" {
		return "tenter inspect " + p.ID
	}
	for _, c := range p.Capabilities {
		if c.Reviewable() && c.Status != trustdb.TrustedEnabled && c.Status != trustdb.TrustedDisabled {
			return "tenter review " + p.ID
		}
	}
	if !p.Enabled {
		return "tenter enable " + p.ID
	}
	for _, setting := range p.Settings {
		if setting.Required && !setting.Set && setting.Default == "" {
			return "tenter config " + p.ID + " " + setting.ID
		}
	}
	return ""
}
