package connect

import (
	"os/user"
	"path/filepath"

	"github.com/tenterhook/tenterhook/engine"
)

// Managed is a settings file for an administrator to put in place.
type Managed struct {
	Agent   engine.Agent `json:"agent"`
	Path    string       `json:"path"`
	Content string       `json:"content"`
	Notes   []string     `json:"notes"`
}

// Managed returns the settings that connect an agent for every user of a
// machine, and writes nothing. With sharedHome they all use this Tenterhook
// folder; otherwise each uses their account's default one.
func (a *Agents) Managed(agent engine.Agent, sharedHome bool) (Managed, error) {
	h, err := hostOf(agent)
	if err != nil {
		return Managed{}, err
	}
	homeWord := h.shell().accountHome
	if sharedHome {
		homeWord = h.shell().quote(a.engine.Home())
	}
	hooks := map[string][]group{}
	for _, event := range h.events {
		hooks[event] = []group{{[]handler{h.entry(event, a.machine.Relay, homeWord)}}}
	}
	settings := object{"hooks": hooks}
	managed := Managed{Agent: agent, Notes: []string{"keep " + filepath.Dir(a.machine.Relay) + " where users cannot write"}}
	if len(h.managedFiles) > 0 {
		managed.Path = h.managedPath(a.machine.System, h.managedFiles[0])
	}
	switch agent {
	case engine.Codex:
		settings["features"] = object{"hooks": true}
	case engine.Gemini:
		settings["hooksConfig"] = object{"enabled": true}
		managed.Notes = append(managed.Notes, `Gemini CLI still lets a user or a project list "`+ourName+`" in hooksConfig.disabled; "tenter doctor" finds that`)
	case engine.Muse:
		managed.Path = filepath.Join(a.machine.System, "/etc/tenterhook/muse-hooks.json")
		managed.Notes = append(managed.Notes, "Muse Code reads this file only where its setting managed_hooks_path names it")
	}
	if managed.Content = indented(settings); isTOML(managed.Path) {
		managed.Content = encodeTOML(settings)
	}
	return managed, nil
}

// isAccountHome reports whether a folder is the one that [shell.accountHome] finds.
func isAccountHome(dir string) bool {
	account, err := user.Current()
	return err == nil && realPath(dir) == realPath(filepath.Join(account.HomeDir, dataFolder, ourName))
}
