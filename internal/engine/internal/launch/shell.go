package launch

import (
	"path/filepath"
	"runtime"
	"slices"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/trustdb"
)

// agentsShell returns the shell in which an adopted hook's agent would run its command, or
// "" to leave the choice to the host. Shells differ even in what echo makes of a backslash.
// Copies from the first release, which have no record of their adoption, stay with the host's.
func agentsShell(origin trustdb.Origin, caller Caller) string {
	source, found := agent.Lookup(agent.Name(origin.OnlyAgent))
	if !found || origin.Adoption.Kind == "" || runtime.GOOS == "windows" {
		return ""
	}
	if users := caller.Getenv("SHELL"); filepath.IsAbs(users) && slices.Contains(source.Settings.LoginShells, filepath.Base(users)) {
		return users
	}
	return source.Settings.Shell
}
