package adopt

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/nativehost"
)

// OtherHosts names the programs on a machine that can run the hooks in an agent's settings, or is empty.
func OtherHosts(m agentconfig.Machine, d *agent.Descriptor) string {
	onPath := func(program string) bool {
		_, missing := nativehost.LookPath(program, m.Env)
		return missing == nil
	}
	inHome := func(folder string) bool { return edit.Exists(filepath.Join(m.UserHome(), folder)) }
	var found []string
	for _, host := range d.Settings.OtherHosts {
		if slices.ContainsFunc(host.Folders, inHome) || slices.ContainsFunc(host.Programs, onPath) {
			found = append(found, host.Title)
		}
	}
	return strings.Join(found, " and ")
}
