package connect

import (
	"fmt"
	"strings"

	"github.com/tenterhook/tenterhook/internal/connect/adopt"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
)

// OtherHost is the code of a Problem about a program that loses the hooks which were adopted from an agent.
const OtherHost = "other-host"

func (a *Agents) checkOtherHosts(config *agentconfig.Config, state *State) {
	var copies []string
	for _, o := range config.Record.Originals {
		if o.Group != "" && !o.Stays {
			copies = withItem(copies, o.Plugin)
		}
	}
	if hosts := adopt.OtherHosts(a.machine, config.Agent); hosts != "" && len(copies) > 0 {
		fix := fmt.Sprintf(`if you need them in %s, add them to its own hooks, or bring an original back with "tenter remove"`, hosts)
		state.add(warning(OtherHost, fix, "%s can run the hooks in %s's settings, but not adopted ones: %s",
			hosts, config.Agent.Title, strings.Join(copies, ", ")))
	}
}
