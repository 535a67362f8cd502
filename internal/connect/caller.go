package connect

import (
	"slices"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/connect/entries"
)

// Caller is an agent whose shell seems to have started this program.
type Caller struct {
	Title string
	// Marker is the variable that gives it away.
	Marker string
}

// Caller finds an agent that has its marker in the environment and is connected
// to this Tenterhook folder. A command can unset a marker, so finding none proves nothing.
func (a *Agents) Caller() (Caller, bool) { return a.callerConnectedTo(a.engine.Home()) }

// CallerOfOtherFolder is Caller for the Tenterhook folder that an agent answers
// to, if that is not this one. Connecting or disconnecting the agent from here
// would take it away from there.
func (a *Agents) CallerOfOtherFolder(name agent.Name) (Caller, bool) {
	at, err := a.machine.Locate(name)
	if err != nil {
		return Caller{}, false
	}
	config, _ := agentconfig.Open(a.engine.Home(), at) // A damaged record stops both commands anyway.
	if other := config.Record.Home; other != "" && other != a.engine.Home() {
		return a.callerConnectedTo(other)
	}
	return Caller{}, false
}

func (a *Agents) callerConnectedTo(home string) (Caller, bool) {
	for _, d := range agent.All {
		marker := d.Marker(a.machine.Getenv)
		if marker == "" {
			continue
		}
		// The folder's own list counts too, so that changing HOME is no way round.
		places, _ := agentconfig.Registered(home)
		if at, err := a.machine.Locate(d.Name); err == nil {
			places = append(places, at)
		}
		if slices.ContainsFunc(places, func(at agentconfig.Place) bool { return at.Name == d.Name && answersTo(home, at) }) {
			return Caller{Title: d.Title, Marker: marker}, true
		}
	}
	return Caller{}, false
}

// answersTo reports whether an agent sends events to a Tenterhook folder, even
// if some of its entries are gone or its settings cannot be read just now.
func answersTo(home string, at agentconfig.Place) bool {
	config, _ := agentconfig.Open(home, at) // With a damaged record, the entries decide.
	wiring, unreadable := entries.Inspect(config)
	recorded := config.Record.Home != "" && edit.RealPath(config.Record.Home) == edit.RealPath(home)
	return wiring.Connected || recorded && (wiring.HasEntries || unreadable != nil)
}
