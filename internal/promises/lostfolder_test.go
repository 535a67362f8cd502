//go:build unix

package promises_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/internal/home"
)

var hooksFiles = map[string]string{
	"claude": ".claude/settings.json", "codex": ".codex/hooks.json",
	"gemini": ".gemini/settings.json", "muse": ".config/muse/settings.json",
}

const ownCommand = "echo not on my watch >&2; exit 2"

func (m *machine) inHome(path string) string { return filepath.Join(m.userHome, path) }

// adoptOwnHook gives the agent a hook that refuses everything, and has Tenterhook take it over.
func (c caller) adoptOwnHook(event string) {
	c.Helper()
	if c.agent == "gemini" && event == "PreToolUse" {
		event = "BeforeTool"
	}
	settings := fixture.Keys{"hooks": fixture.Keys{
		event: []any{fixture.Keys{"hooks": []any{fixture.Keys{"type": "command", "command": ownCommand}}}},
	}}
	fixture.Write(c, c.userHome, fixture.Files{hooksFiles[c.agent]: edit.Indented(settings)})
	c.tenter("connect", c.agent)
	c.trustEntries()
	id := c.tenterJSON("adopt", c.agent).Get("adopted.0.replacement").Str
	c.sessionEvent("SessionStart", "startup")
	c.tenter("approve", id)
	if c.originalIsOn() {
		c.Fatalf("%s: the original is still on after its copy was approved", c)
	}
}

// trustEntries writes the approvals that Codex and Muse Code keep of our entries.
func (c caller) trustEntries() {
	switch c.agent {
	case "codex":
		file, approvals := c.inHome(hooksFiles[c.agent]), ""
		for event, groups := range gjson.Get(fixture.Read(c, file), "hooks").Map() {
			last, snake := len(groups.Array())-1, hook.Event(event).Spec().Snake
			entry := groups.Array()[last].Get("hooks.0").Value().(edit.Object)
			entry["async"] = false
			hash := edit.Sum(edit.Compact(edit.Object{"event_name": snake, "hooks": []any{entry}}))
			approvals += fmt.Sprintf("[hooks.state.'%s:%s:%d:0']\ntrusted_hash = 'sha256:%s'\n", file, snake, last, hash)
		}
		fixture.Write(c, c.userHome, fixture.Files{".codex/config.toml": approvals})
	case "muse":
		approvals := edit.Object{}
		plugin := fixture.Read(c, c.inHome(".config/muse/tenterhook-plugin/.muse-plugin/plugin.json"))
		for _, id := range gjson.Get(plugin, "capabilities.hooks.#.id").Array() {
			approvals["plugin:tenterhook:hook:"+id.Str] = edit.Object{"enabled": true, "trusted_definition_hash": "sha256:00"}
		}
		settings := gjson.Parse(fixture.Read(c, c.inHome(hooksFiles[c.agent]))).Value().(edit.Object)
		settings["runtime_capabilities"] = approvals
		fixture.Write(c, c.userHome, fixture.Files{hooksFiles[c.agent]: edit.Indented(settings)})
	}
}

func (c caller) originalIsOn() bool {
	return strings.Contains(fixture.Read(c, c.inHome(hooksFiles[c.agent])), ownCommand)
}

// sessionEvent sends the start or the end of a session, with its source or reason.
func (c caller) sessionEvent(event, why string) answer {
	c.Helper()
	return c.send(fixture.Payload(event, fixture.Keys{"session_id": c.session, "cwd": c.project, "source": why, "reason": why}))
}

func (c caller) inSession(id string) caller {
	c.session = id
	return c
}

// hideFolder moves the Tenterhook folder away, and returns where to.
func (m *machine) hideFolder() string {
	away := filepath.Join(filepath.Dir(m.folder), "away")
	m.mustSucceed("hiding the folder", os.Rename(m.folder, away))
	m.Cleanup(func() {
		_ = exec.Command(fixture.Program(m, home.CLI), "serve", "--stop", "--home", away).Run()
		fixture.Unlock(away)
	})
	return away
}

func (m *machine) mustSucceed(what string, err error) {
	m.Helper()
	if err != nil {
		m.Fatalf("%s: %v", what, err)
	}
}

// asEachCaller runs a test on a machine of its own for each agent and each program.
func asEachCaller(t *testing.T, test func(c caller)) {
	for _, agent := range agents {
		for _, program := range []string{home.CLI, home.Relay} {
			t.Run(agent+" through "+program, func(t *testing.T) {
				t.Parallel()
				m := newMachine(t)
				if program == home.Relay {
					m.serve()
				}
				test(caller{machine: m, agent: agent, program: program, session: "live"})
			})
		}
	}
}

func claudeOn(m *machine) caller {
	return caller{machine: m, agent: "claude", program: home.CLI, session: "live"}
}

func TestALostFolderBringsTheOriginalGuardBack(t *testing.T) {
	t.Parallel()
	asEachCaller(t, func(c caller) {
		c.adoptOwnHook("PreToolUse")
		away := c.hideFolder()

		c.expect("the call that finds the folder gone", c.runShell("ls"), asked, "restart")
		if !c.originalIsOn() {
			c.Errorf("%s: the original is still off", c)
		}
		c.expect("a later call of that session", c.runShell("ls"), asked, c.folder)
		restarted := c.inSession("restarted")
		c.mustContain("the notice to a new session", restarted.sessionEvent("SessionStart", "startup").notice, c.folder, "tenter connect")
		c.expect("a session that has loaded the original", restarted.runShell("ls"), passed, "")
		c.expect("the old session, after a new one began", c.runShell("ls"), asked, "restart")

		// This fails if an event has made a new folder in its place.
		c.mustSucceed("bringing the folder back", os.Rename(away, c.folder))
		lastEvent := filepath.Join(c.folder, "seen-"+c.agent)
		c.mustSucceed("letting a minute pass", os.Chtimes(lastEvent, time.Time{}, time.Now().Add(-time.Minute)))
		c.expect("a call once the folder is back", c.runShell("ls"), denied, "not on my watch")
		fixture.Eventually(c, "the original is off again", func() bool { return !c.originalIsOn() })
	})
}

func TestEveryWayOfLosingTheFolderIsNoticed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		lose func(m *machine)
		want outcome
	}{
		"emptied": {want: asked, lose: func(m *machine) {
			m.hideFolder()
			m.mustSucceed("making it again", os.Mkdir(m.folder, 0o700))
		}},
		"made anew for another agent": {want: asked, lose: func(m *machine) {
			m.hideFolder()
			m.approve(claudeGuard("other", "Bash", "exit 0"))
			m.tenter("connect", "gemini")
		}},
		// In these two the engine itself refuses every call.
		"without its ledger": {want: denied, lose: func(m *machine) {
			m.mustSucceed("deleting the ledger", os.Remove(filepath.Join(m.folder, "ledger.db")))
		}},
		"unreadable": {want: denied, lose: func(m *machine) {
			m.hideFolder()
			m.mustSucceed("putting a file in its place", os.WriteFile(m.folder, nil, 0o600))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			session := claudeOn(newMachine(t))
			session.adoptOwnHook("PreToolUse")
			c.lose(session.machine)
			for _, call := range []string{"the first call", "the second call"} {
				got := session.runShell("ls")
				session.expect(call, got, c.want, "")
				session.mustContain("the notice at "+call, got.notice, session.folder, "back in your settings")
			}
			if !session.originalIsOn() {
				t.Error("the original is still off")
			}
		})
	}
}

func TestOnlyARestartEndsTheAskingAfterALostFolder(t *testing.T) {
	t.Parallel()
	c := claudeOn(newMachine(t))
	c.adoptOwnHook("PreToolUse")
	c.hideFolder()
	c.sessionEvent("SessionStart", "startup")
	c.expect("the session whose start found the folder gone", c.runShell("ls"), asked, "restart")
	c.sessionEvent("SessionStart", "compact")
	c.expect("that session, compacted", c.runShell("ls"), asked, "restart")

	restarted := c.inSession("restarted")
	restarted.sessionEvent("SessionStart", "startup")
	for _, how := range []string{"clear", "resume"} {
		for before, want := range map[*caller]outcome{&c: asked, &restarted: passed} {
			before.sessionEvent("SessionEnd", how)
			next := c.inSession(before.session + " " + how)
			next.sessionEvent("SessionStart", how)
			c.expect("the session "+next.session, next.runShell("ls"), want, "")
		}
	}

	c.mustContain("doctor", c.tenterFails("doctor"), "was lost", "tenter connect claude")
	c.mustContain("connecting afresh", c.tenter("connect", "claude"), "restart any Claude Code session")
	if got := restarted.runShell("ls"); got.raw != "{}\n" || !c.originalIsOn() {
		t.Errorf("after connecting afresh the answer is %s, and the original is on: %v; want {} and true", got.raw, c.originalIsOn())
	}
}

func TestCallsThatFindTheFolderGoneTogetherRestoreOneOriginal(t *testing.T) {
	t.Parallel()
	c := claudeOn(newMachine(t))
	c.adoptOwnHook("PreToolUse")
	c.hideFolder()
	var calls sync.WaitGroup
	for range 6 {
		calls.Go(func() { c.expect("one of several calls", c.runShell("ls"), asked, c.folder) })
	}
	calls.Wait()
	if copies := strings.Count(fixture.Read(t, c.inHome(hooksFiles["claude"])), ownCommand); copies != 1 {
		t.Errorf("the settings hold the original %d times, want once", copies)
	}
}

func TestAnAgentWithNoAdoptedGuardIsToldOfALostFolder(t *testing.T) {
	t.Parallel()
	asEachCaller(t, func(c caller) {
		c.tenter("connect", c.agent)
		if got := c.runShell("ls"); got.raw != "{}\n" {
			c.Errorf("%s: with nothing installed the answer is %s, want {}", c, got.raw)
		}
		if c.agent == "claude" {
			c.adoptOwnHook("Stop")
		}
		c.hideFolder()
		got := c.runShell("ls")
		c.expect("a call with the folder gone", got, passed, "")
		c.mustContain("the notice", got.notice, c.folder, "tenter connect "+c.agent)
	})
}
