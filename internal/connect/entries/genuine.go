package entries

import (
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/home"
)

// IsGenuine reports whether a hook's command is just what we write for an event.
// Anyone can give a hook the mark that [IsOurs] looks for.
func IsGenuine(config *agentconfig.Config, event string, declared gjson.Result) bool {
	own := home.Program(home.Relay)
	for _, relay := range []string{own, filepath.Join(filepath.Dir(config.Record.CLI), filepath.Base(own))} {
		for _, folder := range []string{quotedHome(config), shellOf(config.Agent).accountHome} {
			if declared.Get("command").Str == commandFor(config.Agent, event, relay, folder) {
				return true
			}
		}
	}
	return false
}
