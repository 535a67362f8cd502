package entries

import (
	"fmt"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
)

// unapprovedEvents reads Codex's own approvals, which only Codex may write. Each
// names a place in the hooks file, and holds a hash of the entry there.
func unapprovedEvents(config *agentconfig.Config, events []string, hooks map[string]gjson.Result) (unapproved []string) {
	settings, err := config.Draft.Values(config.ConfigPath())
	if err != nil {
		return events // Codex cannot start either, and doctor names the file.
	}
	approvals := settings.Get("hooks.state").Map()
	for _, event := range events {
		entry, snake := ourEntries(hooks[event])[0], config.Agent.Event(event).Spec().Snake
		definition, _ := entry.handler.Value().(edit.Object)
		definition["async"] = entry.handler.Get("async").Bool()
		hash := "sha256:" + edit.Sum(edit.Compact(edit.Object{"event_name": snake, "hooks": []edit.Object{definition}}))
		isApprovedIn := func(dir string) bool {
			file := filepath.Join(dir, config.Agent.Files.HooksFile)
			approval := approvals[fmt.Sprintf("%s:%s:%d:%d", file, snake, entry.group, entry.index)]
			return approval.Get("trusted_hash").Str == hash && approval.Get("enabled").Type != gjson.False
		}
		if !isApprovedIn(config.Dir) && !isApprovedIn(edit.RealPath(config.Dir)) {
			unapproved = append(unapproved, event)
		}
	}
	return unapproved
}
