package connect

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
)

// pluginAt is a Claude Code plugin with one hook.
func pluginAt(name, event, matcher string) fixture.Files {
	return fixture.Files{".claude-plugin/plugin.json": fmt.Sprintf(
		`{"name": %q, "hooks": {%q: [{"matcher": %q, "hooks": [{"type": "command", "command": "true"}]}]}}`, name, event, matcher)}
}

func (r *rig) approveAt(name, event, matcher string) {
	r.t.Helper()
	r.installFiles(pluginAt(name, event, matcher))
	r.approve(name)
}

// problem is the message and the fix of an agent's problems with one code.
func (r *rig) problem(name agent.Name, code string) (text string) {
	for _, problem := range r.state(name).Problems {
		if problem.Code == code {
			text += fmt.Sprintf("%s: %s: %s\n", problem.Severity, problem.Message, problem.Fix)
		}
	}
	return text
}

// manageClaude puts in place what "connect --managed" prints.
func (r *rig) manageClaude() {
	managed := fixture.Must(r.Managed(agent.Claude, true))(r.t)
	fixture.Write(r.t, filepath.Dir(managed.Path), fixture.Files{filepath.Base(managed.Path): managed.Content})
}

func (r *rig) writeClaudePolicy(text string) {
	fixture.Write(r.t, agentconfig.ManagedPath(agent.Of(agent.Claude), r.machine.System, ""), fixture.Files{"managed-settings.json": text})
}

const claudeSettingsFile = ".claude/settings.json"

func TestRareEntriesComeAndGoWithApprovals(t *testing.T) {
	t.Parallel()
	for name, event := range map[agent.Name]string{
		agent.Claude: "WorktreeCreate", agent.Codex: "PreModelRequest", agent.Gemini: "AfterModel", agent.Muse: "Interrupt",
	} {
		r := newRig(t, nil)
		untouched := r.tree()
		r.connect(name)
		hasEntry := func() bool { return strings.Contains(fmt.Sprint(r.tree()), `"`+event+`"`) }
		r.installFiles(pluginAt("p", event, ""))
		want(t, event+" has an entry before approval", hasEntry(), false)
		r.approve("p")
		want(t, event+" has an entry after approval", hasEntry(), true)
		want(t, "changes of a second connect", len(r.connect(name).Changes), 0)
		r.reject("p")
		want(t, event+" has an entry after a reject", hasEntry(), false)
		want(t, string(name)+" is connected", r.state(name).Connected, true)
		r.approve("p")
		r.disconnect(name)
		r.wantTree(untouched)
	}
}

func TestWatchedFilesAreNamedOnOneEntry(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.connect(agent.Claude)
	matchers := func() string { return r.value(claudeSettingsFile, "hooks.FileChanged.#.matcher").Raw }
	r.approveAt("a", "FileChanged", ".envrc|.env")
	r.approveAt("b", "FileChanged", "go.mod")
	r.approveAt("c", "FileChanged", "")
	want(t, "the matchers", matchers(), `[".envrc|.env|go.mod|.*"]`)
	r.reject("a")
	want(t, "the matchers after a reject", matchers(), `["go.mod|.*"]`)
}

func TestAGuardGetsTheEntryForSkillsAtTheNextSync(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.connect(agent.Claude)
	withoutEntry := r.read(claudeSettingsFile)
	r.approveAt("guard", "PreToolUse", "Bash")
	r.write(claudeSettingsFile, withoutEntry)
	want(t, "connected with no entry for skills", r.state(agent.Claude).Connected, true)
	wantIn(t, r.problem(agent.Claude, Stale), "warning", "entries do not match")
	r.sync()
	want(t, "the entry's onFailure", r.value(claudeSettingsFile, "hooks.PreSkillShellCommand.0.hooks.0.onFailure").Str, "block")
}

func TestAnOriginalStaysOnUntilCodexTrustsItsEntry(t *testing.T) {
	t.Parallel()
	const file, original = ".codex/hooks.json", "hooks.PreModelRequest.0.hooks.#"
	r := newRig(t, fixture.Files{file: `{"hooks": {"PreModelRequest": [{"hooks": [{"type": "command", "command": "true"}]}]}}`})
	r.connect(agent.Codex)
	r.trustInCodex()
	r.send(agent.Codex, "SessionStart", nil)
	id := r.adoptAll(agent.Codex).Adopted[0].Replacement

	// An engine that does not sync by itself, so that what the user is told can be heard.
	quiet := fixture.Must(engine.Open(engine.Options{Home: r.engine.Home()}))(t)
	defer quiet.Close()
	fixture.Must(quiet.Approve(t.Context(), id, engine.DecideOptions{}))(t)
	told := ""
	want(t, "the error of a sync", SyncAndTell(quiet, func(text string) { told += text }), nil)
	wantIn(t, told, "PreModelRequest", "/hooks")
	want(t, "hooks in the original's group", r.value(file, original).Int(), 1)
	wantIn(t, r.problem(agent.Codex, Unapproved), "error: approved hooks need Tenterhook's entry for PreModelRequest,")
	want(t, "problems of trust", strings.Count(r.problems(agent.Codex), Unapproved), 1)

	r.write(".codex/config.toml", "")
	r.trustInCodex()
	r.sync()
	want(t, "hooks in the original's group once Codex trusts ours", r.value(file, original).Int(), 0)
	want(t, "problems", r.problems(agent.Codex), "")
}

func TestRemovingAnEntryMovesNoHookOfCodex(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.connect(agent.Codex)
	r.approveAt("p", "PostModelRequest", "")
	file := fixture.Must(edit.ParseJSON(r.read(".codex/hooks.json")))(t)
	file.Add(`{"hooks": [{"type": "command", "command": "mine"}]}`, "hooks", "PostModelRequest")
	r.write(".codex/hooks.json", file.String())
	r.reject("p")
	want(t, "the commands by group", r.value(".codex/hooks.json", "hooks.PostModelRequest.#.hooks.#.command").Raw, `[[],["mine"]]`)
}

func TestMuseGetsARareEventInAPluginOfItsOwn(t *testing.T) {
	t.Parallel()
	const main = ".config/muse/tenterhook-plugin/.muse-plugin/plugin.json"
	r := newRig(t, nil)
	r.connect(agent.Muse)
	before := r.read(main)
	r.approveAt("p", "ToolUseStart", "")
	want(t, "the main plugin's manifest", r.read(main), before)
	rare := r.value(".config/muse/tenterhook-tool-use-start-plugin/.muse-plugin/plugin.json", "capabilities.hooks.0")
	want(t, "the entry is async, as Muse demands", rare.Get("async").Bool(), true)
	wantIn(t, r.problem(agent.Muse, Unapproved), "muse plugins approve tenterhook-tool-use-start")
}

func TestAProjectsWorktreeHookIsLeftAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	fixture.Write(t, r.project, fixture.Files{
		".claude/settings.local.json": `{"hooks": {"WorktreeCreate": [{"hooks": [{"type": "command", "command": "true"}]}]}}`,
	})
	r.connect(agent.Claude)
	left := r.adoptAll(agent.Claude).Left
	wantIn(t, fmt.Sprint(left), "would apply to every project")
}

func TestRareEntriesBesideManagedSettings(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.manageClaude()
	r.connect(agent.Claude)
	r.approveAt("guard", "PreToolUse", "")
	want(t, "the user needs entries for a guard", r.has(claudeSettingsFile), false)
	r.approveAt("p", "Setup", "")
	want(t, "the user's entries", r.value(claudeSettingsFile, "hooks.@keys").Raw, `["Setup"]`)
	want(t, "changes of a second connect", len(r.connect(agent.Claude).Changes), 0)

	r.writeClaudePolicy(`{"allowManagedHooksOnly": true}`)
	wantIn(t, r.problem(agent.Claude, SwitchedOff), "error", "Setup", "connect --managed")
	r.manageClaude()
	r.sync()
	want(t, "the user has entries once the administrator has them all", r.has(claudeSettingsFile), false)
	want(t, "problems", r.problems(agent.Claude), NoEvent)
}

func TestConnectKeepsEntriesWhileAServersPolicyHidesManagedOnes(t *testing.T) {
	t.Parallel()
	for policy, hides := range map[string]bool{
		`{"model": "opus"}`: true, `{}`: false, `{"model": "opus", "managedSourcesBehavior": "merge"}`: false,
	} {
		r := newRig(t, fixture.Files{".claude/remote-settings.json": policy})
		r.manageClaude()
		want(t, policy+": doctor names the policy", strings.Contains(r.problem(agent.Claude, NotConnected), "remote-settings.json"), hides)
		r.connect(agent.Claude)
		want(t, policy+": the user has entries", r.has(claudeSettingsFile), hides)
		want(t, policy+": managed", r.state(agent.Claude).Managed, !hides)
	}
}

func TestDoctorFindsLocksOnTheUsersHooks(t *testing.T) {
	t.Parallel()
	for value, locks := range map[string]bool{`true`: true, `["skills", "hooks"]`: true, `["skills"]`: false, `false`: false} {
		r := newRig(t, nil)
		r.connect(agent.Claude)
		r.writeClaudePolicy(`{"strictPluginOnlyCustomization": ` + value + `}`)
		want(t, value+" is reported", strings.Contains(r.problem(agent.Claude, SwitchedOff), "strictPluginOnlyCustomization"), locks)
		r.manageClaude()
		want(t, value+" beside managed entries", r.problem(agent.Claude, SwitchedOff), "")
	}
}
