package entries

import (
	"os/user"
	"path/filepath"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
)

// Managed is a settings file for an administrator to put in place.
type Managed struct {
	Agent   agent.Name `json:"agent"`
	Path    string     `json:"path"`
	Content string     `json:"content"`
	Notes   []string   `json:"notes"`
}

// ManagedFile holds the entries for every user of a machine. If sharedHome is
// empty, each user has their account's default Tenterhook folder.
func ManagedFile(d *agent.Descriptor, machine agentconfig.Machine, sharedHome string) Managed {
	name := d.Name
	homeWord := shellOf(d).AccountHome
	if sharedHome != "" {
		homeWord = shellOf(d).Quote(sharedHome)
	}
	hooks := map[string][]Group{}
	for _, event := range d.Settings.Events {
		hooks[event] = []Group{{[]Handler{Entry(d, event, machine.Relay, homeWord)}}}
	}
	settings := edit.Object{"hooks": hooks}
	managed := Managed{Agent: name, Notes: []string{"keep " + filepath.Dir(machine.Relay) + " where users cannot write"}}
	if len(d.Files.ManagedFiles) > 0 {
		managed.Path = agentconfig.ManagedPath(d, machine.System, d.Files.ManagedFiles[0])
	}
	switch name {
	case agent.Codex:
		settings["features"] = edit.Object{"hooks": true}
	case agent.Gemini:
		settings["hooksConfig"] = edit.Object{"enabled": true}
		managed.Notes = append(managed.Notes, `Gemini CLI still lets a user or a project list "`+agent.EntryName+`" in hooksConfig.disabled; "tenter doctor" finds that`)
	case agent.Muse:
		managed.Path = filepath.Join(machine.System, "/etc/tenterhook/muse-hooks.json")
		managed.Notes = append(managed.Notes, "Muse Code reads this file only where its setting managed_hooks_path names it")
	}
	if managed.Content = edit.Indented(settings); edit.IsTOML(managed.Path) {
		managed.Content = edit.EncodeTOML(settings)
	}
	return managed
}

// IsAccountHome reports whether a folder is the one that [shell.accountHome] finds.
func IsAccountHome(dir string) bool {
	account, err := user.Current()
	return err == nil && edit.RealPath(dir) == edit.RealPath(filepath.Join(account.HomeDir, dataFolder, agent.EntryName))
}
