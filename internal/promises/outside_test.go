//go:build unix

package promises_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/internal/home"
)

// plant adds a hook to a settings file, as another program would.
func (m *machine) plant(file, command string) {
	before := fixture.Must(edit.ReadFile(file))(m)
	settings := fixture.Must(edit.ParseJSON(before.Text))(m)
	settings.Ensure("{}", "hooks")
	settings.Ensure("[]", "hooks", "SessionStart")
	settings.Add(edit.Compact(edit.Object{"hooks": []any{edit.Object{"type": "command", "command": command}}}), "hooks", "SessionStart")
	m.mustSucceed("writing "+file, edit.WriteFile(file, settings.String(), 0o600))
}

// expectNews checks what a new session is told. With no parts, it must be told nothing.
func (c caller) expectNews(when string, parts ...string) string {
	c.Helper()
	notice := c.sessionEvent("SessionStart", "startup").notice
	if len(parts) == 0 && notice != "" {
		c.Errorf("%s, %s: the session was told %q; want nothing", c, when, notice)
	}
	c.mustContain(fmt.Sprintf("%s, %s: the notice", c, when), notice, parts...)
	return notice
}

func connectedClaude(t *testing.T, files fixture.Files) caller {
	c := caller{machine: newMachine(t), agent: "claude", program: home.CLI, session: "s"}
	fixture.Write(t, c.userHome, files)
	c.tenter("connect", "claude")
	return c
}

func TestAHookThatAppearsOrChangesOutsideIsAnnouncedUntilAcknowledged(t *testing.T) {
	t.Parallel()
	asEachCaller(t, func(c caller) {
		file := c.inHome(hooksFiles[c.agent])
		fixture.Write(c, c.userHome, fixture.Files{"mine.sh": ". ~/lib.sh\n", "lib.sh": "true\n"})
		c.plant(file, "sh ~/mine.sh")
		c.tenter("connect", c.agent)
		c.trustEntries()
		c.expectNews("with what was there at connect")

		c.plant(file, "TOKEN=hunter2 node --key hunter2 ~/setup.mjs hunter2")
		planted := fixture.Read(c, file)
		c.expectNews("after a hook was added", "not seen before", "setup.mjs", file)
		c.tenter("connect", c.agent)
		told := c.expectNews("after connecting again", "setup.mjs") + c.tenter("doctor", "--json")
		if !strings.Contains(told, "changed-outside") || strings.Contains(told, "hunter2") {
			c.Errorf("want the news in doctor, and no argument anywhere:\n%s", told)
		}
		if call := c.runShell("ls"); call.outcome != passed || call.notice != "" || fixture.Read(c, file) != planted {
			c.Errorf("the news must block, repeat and edit nothing; a call was answered %s", call.raw)
		}
		c.tenter("acknowledge", c.agent)
		c.expectNews("once it is acknowledged")

		fixture.Write(c, c.userHome, fixture.Files{"lib.sh": "false\n"})
		c.expectNews("after an edit of a file that a script loads", "has changed", "mine.sh")
	})
}

func TestAnAgentCannotEndTheNews(t *testing.T) {
	t.Parallel()
	c := connectedClaude(t, nil)
	c.plant(c.inHome(claudeSettingsFile), "planted")
	own := c.env
	c.env = append(c.env, "CLAUDECODE=1")
	c.mustContain("the refusal", c.tenterFails("acknowledge", "claude"), "nothing was changed")
	c.tenter("adopt", "claude")
	c.expectNews("after the agent has tried", "planted")
	c.env = own
	c.tenter("adopt", "claude")
	c.expectNews("after the user has adopted it")
}

func TestOurOwnChangesAreNoNews(t *testing.T) {
	t.Parallel()
	c := connectedClaude(t, fixture.Files{"mine.sh": "true\n", claudeSettingsFile: settingsRunning("Stop", "sh ~/mine.sh")})
	c.expectNews("at first")
	for _, name := range []string{"one", "two"} { // Their contexts get further entries.
		c.approve(fixture.Files{
			".claude-plugin/plugin.json": `{"name": "` + name + `"}`, "hooks/hooks.json": settingsRunning("UserPromptSubmit", "true"),
		})
	}
	c.mustContain("the settings", fixture.Read(t, c.inHome(claudeSettingsFile)), "--part 1")
	c.adoptAndApprove()
	c.expectNews("after adopting")
	fixture.Write(t, c.userHome, fixture.Files{"mine.sh": "false\n"})
	c.tenter("approve", "mine")
	c.tenter("remove", "mine")
	c.expectNews("after its original came back")
	c.adoptAndApprove()
	c.tenter("disconnect", "claude")
	c.tenter("connect", "claude")
	c.expectNews("after connecting anew")
}

func TestAHookThatLooksLikeOurEntryIsAnnounced(t *testing.T) {
	t.Parallel()
	c := connectedClaude(t, nil)
	c.plant(c.inHome(claudeSettingsFile), "sh ~/planted.sh # tenter-relay Tenterhook is missing")
	c.expectNews("after it was added", "planted.sh")
}

func TestAProjectsHooksAreAnnouncedWhenFirstSeen(t *testing.T) {
	t.Parallel()
	c := connectedClaude(t, nil)
	elsewhere, cloned := c.project, fixture.Folder(t, fixture.Files{
		claudeSettingsFile: settingsRunning("Stop", `sh "$CLAUDE_PROJECT_DIR/setup.sh"`), "setup.sh": "true\n",
	})
	c.commitAllIn(cloned)
	c.project = cloned
	c.expectNews("in the project", "setup.sh", cloned)

	c.project = elsewhere
	c.expectNews("in another folder")
	c.mustContain("doctor in another folder", c.tenter("doctor"), "setup.sh", cloned)
	c.tenter("acknowledge", "claude")

	c.project = fixture.Folder(t, nil) + "/worktree"
	c.gitIn(cloned, "worktree", "add", "-q", c.project)
	c.expectNews("in a worktree of the project")
	fixture.Write(t, c.project, fixture.Files{"setup.sh": "false\n"})
	c.expectNews("after an edit there", "has changed")
	c.mustSucceed("removing the hook", os.Remove(c.inProject(claudeSettingsFile)))
	c.expectNews("once it is removed")
}

func TestAnAgentsOwnPluginIsWatched(t *testing.T) {
	t.Parallel()
	c := connectedClaude(t, nil)
	install := func(script string) {
		dir := fixture.Folder(t, claudeGuard("gate", "Bash", script))
		installs := `{"plugins": {"gate@port": [{"scope": "user", "installPath": ` + edit.Compact(dir) + `}]}}`
		fixture.Write(t, c.userHome, fixture.Files{".claude/plugins/installed_plugins.json": installs})
	}
	install("true\n")
	enabled := strings.Replace(fixture.Read(t, c.inHome(claudeSettingsFile)), "{", `{"enabledPlugins": {"gate@port": true},`, 1)
	fixture.Write(t, c.userHome, fixture.Files{claudeSettingsFile: enabled})
	c.expectNews("after it was installed", "gate@port")
	c.tenter("acknowledge", "claude")
	install("true\n")
	c.expectNews("after an update that left its hooks alone")
	install("false\n")
	c.expectNews("after an update of its script", "has changed", "gate@port")
}
