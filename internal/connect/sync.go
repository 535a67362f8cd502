package connect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/connect/adopt"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/entries"
	"github.com/tenterhook/tenterhook/internal/connect/export"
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
	if places, err := agentconfig.Registered(e.Home()); len(places) == 0 {
		return err
	}
	return agentconfig.Locked(e.Home(), func() error {
		// Read under the lock, so that the last process to write has the latest state.
		places, err := agentconfig.Registered(e.Home())
		plugins, unread := e.Plugins()
		if err != nil || unread != nil {
			return cmp.Or(err, unread)
		}
		for _, at := range places {
			err = errors.Join(err, syncAgent(e, at, plugins))
		}
		return err
	})
}

func syncAgent(e *engine.Engine, at agentconfig.Place, plugins []*engine.Plugin) error {
	config, err := agentconfig.Open(e.Home(), at)
	if err != nil || config.Record.Home != e.Home() {
		return err // Another Tenterhook folder has taken the agent over.
	}
	w, unread := entries.Inspect(config)
	if unread != nil {
		// The agent still loads its copies, so a rejected one must leave.
		w = entries.Wiring{Connected: config.Record.HasCopies(), HasEntries: true, Unapproved: config.Agent.Settings.Events}
	}
	reconcile(config, e, plugins, w, pass{})
	adopt.DropSources(config, plugins)
	return cmp.Or(unread, config.Commit(w.Connected || w.HasEntries || len(config.Record.Originals) > 0 || config.Record.HasCopies()))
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
func reconcile(config *agentconfig.Config, e *engine.Engine, plugins []*engine.Plugin, w entries.Wiring, how pass) {
	reaches := w.Connected && len(w.Unapproved) == 0 && len(entries.SwitchesOff(config, "", w)) == 0
	heard := !how.unheard && !e.LastEvent(config.Agent.Name).IsZero()

	var kept []agentconfig.Original
	var due []int
	stillOn := map[string]bool{}
	for _, o := range config.Record.Originals {
		replacement := adopt.PluginNamed(plugins, o.Plugin)
		if replacement != nil && reaches && (o.Off || heard && adopt.Undecided(replacement) == "") {
			due, kept = append(due, len(kept)), append(kept, o)
			continue
		}
		stillOn[o.Plugin] = true
		if err := adopt.SwitchOn(config, &o); err != nil {
			config.Note("an original could not be switched on again: %v", err)
		}
		if replacement != nil || o.Off {
			kept = append(kept, o)
		}
	}
	config.Record.Originals = kept

	offered := slices.DeleteFunc(slices.Clone(plugins), func(p *engine.Plugin) bool {
		return !w.Connected || stillOn[p.ID] || p.OnlyAgent != "" && p.OnlyAgent != string(config.Agent.Name)
	})
	if err := export.Update(config, offered, how.thorough); err != nil {
		config.Note("not everything could be copied: %v", err)
		return
	}
	for _, i := range due {
		// One that the user has put back since is theirs again.
		if o := &kept[i]; !o.Off || config.Stored.Unfinished {
			if err := adopt.SwitchOff(config, o); err != nil {
				config.Note("an original could not be switched off, and runs beside %s: %v", o.Plugin, err)
			}
		}
	}
	if how.thorough && config.Agent.Name == agent.Claude {
		config.Draft.Members(config.HooksPath(), "enabledPlugins", func(name string, _ gjson.Result) {
			id, market, _ := strings.Cut(name, "@")
			if p := adopt.PluginNamed(offered, id); p != nil && market != "skills-dir" && len(p.Capabilities) > len(p.Definition.Hooks) {
				config.Note("%s does not load our copy of %s while %s lists %s, even as false", config.Agent.Title, id, config.HooksPath(), name)
			}
		})
	}
}
