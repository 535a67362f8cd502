package connect

import (
	"sync"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/internal/connect/adopt"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/export"
	"github.com/tenterhook/tenterhook/internal/engine"
)

// LeftToAgent gives an event's [engine.Request.LeftToAgent]. Env is the agent's environment.
// It reads no file until a hook matches, and then most events cost it only the project's settings.
func LeftToAgent(e *engine.Engine, name agent.Name, env []string) func(plugin, hook string, wakes bool) bool {
	d, known := agent.Lookup(name)
	if !known || d.Settings.PluginList != agent.EnabledPluginsSetting {
		return nil
	}
	machine := Machine{Env: env}
	project := machine.Getenv("CLAUDE_PROJECT_DIR")
	switches := sync.OnceValue(func() []adopt.Switches { return adopt.ProjectSwitches(d, project) })
	open := sync.OnceValues(func() (*agentconfig.Config, error) {
		at, err := machine.Locate(name)
		if err != nil {
			return nil, err
		}
		return agentconfig.Open(e.Home(), at)
	})
	return func(plugin, hook string, wakes bool) bool {
		if len(switches()) == 0 && !wakes {
			return false
		}
		config, err := open()
		if err != nil || config.Record.Home != e.Home() {
			return false // In doubt, the hook runs.
		}
		return adopt.ProjectDecides(config, project, switches(), plugin) ||
			wakes && export.HasWakingHook(config, plugin, hook) && adopt.LoadsCopy(config, switches(), plugin)
	}
}
