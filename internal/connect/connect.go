// Package connect wires coding agents to Tenterhook, and says what is wrong with
// them. It is the front that the faces call, and puts in order the work of the
// packages below it:
//
//   - entries adds the relay to an agent's settings;
//   - export gives an agent copies of active skills, commands, servers and agent definitions;
//   - adopt brings an agent's own hooks and plugins under review;
//   - agentconfig is an agent's folder, with the record of what we changed there;
//   - edit changes files, and leaves the rest of their text as it was.
//
// Text in its results is as it was found, and must be escaped to be shown.
package connect

import (
	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/connect/adopt"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/connect/entries"
	"github.com/tenterhook/tenterhook/internal/connect/export"
)

// Result is what connecting or disconnecting did, or in a dry run would do.
type Result struct {
	Agent   agent.Name    `json:"agent"`
	DryRun  bool          `json:"dry_run"`
	Changes []edit.Change `json:"changes"`
	// Steps are what the user must still do in the agent.
	Steps []string `json:"steps"`
	// Notes say what was left out or left alone, and why.
	Notes []string `json:"notes"`
}

// Connect adds our entries to an agent's settings, and gives it copies of what
// is active. Doing it again changes only what has drifted.
func (a *Agents) Connect(name agent.Name, dryRun bool) (Result, error) {
	if !edit.Exists(a.machine.Relay) {
		return Result{}, &engine.Error{Code: CodeNoRelay, Message: "there is no " + a.machine.Relay + " for an agent to start", Hint: "keep Tenterhook's programs together in one folder"}
	}
	var entriesChanged bool
	return a.change(name, dryRun, func(config *agentconfig.Config) (steps []string, err error) {
		if other := config.Record.Home; other != "" && edit.RealPath(other) != edit.RealPath(a.engine.Home()) {
			config.Note("%s answered to the Tenterhook folder %s; what is approved there no longer guards it", config.Agent.Title, other)
		}
		config.Record.Home, config.Record.CLI = a.engine.Home(), a.machine.CLI
		if err := entries.Add(config, a.machine.Relay); err != nil {
			return nil, err
		}
		entriesChanged = len(config.Draft.Pending()) > 0
		w, err := entries.Inspect(config)
		if err != nil {
			return nil, err
		}
		plugins, err := a.engine.Plugins()
		if err != nil {
			return nil, err
		}
		reconcile(config, a.engine, plugins, w, pass{thorough: true, unheard: entriesChanged})
		for _, off := range entries.SwitchesOff(config, a.machine.Project(config.Agent), w) {
			config.Note("%s has %s, so no hook runs until that is removed", off.Path, off.Setting)
		}
		return entries.StepsToApprove(config, w, entriesChanged), nil
	}, func(config *agentconfig.Config) error {
		// An event that came through other entries says nothing of these.
		if entriesChanged {
			a.engine.ForgetEvents(name)
		}
		return config.Commit(true)
	})
}

// Disconnect undoes Connect, and switches adopted originals on again. It reads
// nothing from the Tenterhook folder.
func (a *Agents) Disconnect(name agent.Name, dryRun bool) (Result, error) {
	return a.change(name, dryRun, func(config *agentconfig.Config) (steps []string, err error) {
		// The originals come back first, so that no moment is unguarded.
		for i := range config.Record.Originals {
			o := &config.Record.Originals[i]
			if err := adopt.SwitchOn(config, o); err != nil {
				return nil, err
			}
			if o.Off {
				config.Note("%s is gone, so the original of %s was not put back; %s keeps it", o.File, o.Plugin, config.RecordPath())
			}
		}
		if err := export.Update(config, nil, true); err != nil {
			return nil, err
		}
		if !config.Agent.Settings.AsPlugin {
			err = entries.Remove(config)
		} else if entries.UnwireMuse(config) {
			steps = []string{"muse plugins remove " + agent.EntryName}
		}
		if w, _ := entries.Inspect(config); w.Managed {
			config.Note("managed settings still connect %s; only an administrator can change those", config.Agent.Title)
		}
		clear(config.Record.Copies) // Any that are left are the user's now.
		clear(config.Record.Servers)
		return steps, err
	}, func(config *agentconfig.Config) error {
		// Connecting again must not leave an adopted hook running twice.
		return config.Commit(len(config.Record.Originals) > 0)
	})
}

// change drafts one agent's changes and, unless it is a dry run, commits them.
func (a *Agents) change(name agent.Name, dryRun bool, plan func(*agentconfig.Config) ([]string, error), commit func(*agentconfig.Config) error) (Result, error) {
	result := Result{Agent: name, DryRun: dryRun}
	at, err := a.machine.Locate(name)
	if err != nil {
		return result, err
	}
	work := func() error {
		config, err := agentconfig.Open(a.engine.Home(), at)
		if err != nil {
			return err
		}
		steps, err := plan(config)
		if err != nil {
			return err
		}
		result.Changes, result.Steps, result.Notes = config.Draft.Changes(), append([]string{}, steps...), append([]string{}, config.Notes...)
		if dryRun {
			return nil
		}
		return commit(config)
	}
	if dryRun {
		err = work()
	} else {
		err = agentconfig.Locked(a.engine.Home(), work)
	}
	return result, err
}

// Agents are the coding agents of one machine, as one Tenterhook folder sees
// them. It is safe for concurrent use, also with other processes.
type Agents struct {
	engine  *engine.Engine
	machine agentconfig.Machine
}

// New reads and changes nothing yet.
func New(e *engine.Engine, m agentconfig.Machine) *Agents { return &Agents{e, m} }

// CodeNoRelay is the code of an [engine.Error] about a relay that is not beside this program.
const CodeNoRelay = "relay-missing"

// Managed returns the settings that connect an agent for every user of a
// machine, and writes nothing. With sharedHome they all use this Tenterhook
// folder; otherwise each uses their account's default one.
func (a *Agents) Managed(name agent.Name, sharedHome bool) (entries.Managed, error) {
	d, err := agentconfig.Describe(name)
	if err != nil {
		return entries.Managed{}, err
	}
	folder := ""
	if sharedHome {
		folder = a.engine.Home()
	}
	return entries.ManagedFile(d, a.machine, folder), nil
}
