package gui

import (
	"testing"

	"github.com/tenterhook/tenterhook/internal/connect"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
)

// withACopyInClaude opens the window on a plugin whose command Claude Code has been given.
func withACopyInClaude(t *testing.T) *user {
	u := newUser(t)
	source := fixture.Folder(t, fixture.Files{".claude-plugin/plugin.json": `{"name": "notes"}`, "commands/note.md": "Take a note."})
	fixture.Must(u.cli.Install(t.Context(), source, engine.InstallOptions{}))(t)
	fixture.Must(connect.New(u.cli, u.options.Machine).Connect(engine.Claude, false))(t)
	u.build()
	syncing := fixture.Must(engine.Open(engine.Options{
		Home: u.cli.Home(), OnChange: func(*engine.Engine) error { return u.w.SyncAgents() },
	}))(t)
	t.Cleanup(func() { _ = syncing.Close() })
	u.w.engine = syncing
	u.do(u.w.start)
	return u
}

func TestTheWindowSaysWhereAnEditedCopyWent(t *testing.T) {
	u := withACopyInClaude(t)
	fixture.Write(t, u.home, fixture.Files{".claude/skills/tenterhook-notes/commands/note.md": "Mine."})
	u.do(func() { u.w.askRemove(u.plugin("notes")) })
	u.click("Remove")
	u.sees("had edited", "tenterhook-set-aside")
}

func TestTheWindowSaysWhenAChangeDidNotReachAnAgent(t *testing.T) {
	u := withACopyInClaude(t)
	fixture.Write(t, u.home, fixture.Files{".claude/tenterhook.json": "{broken"})
	u.do(func() { u.w.askRemove(u.plugin("notes")) })
	u.click("Remove")
	u.sees("An agent was not updated", "The change was made", "is damaged", "tenter connect claude")
	u.seesNo("The plugin was not removed")
}
