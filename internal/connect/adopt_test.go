package connect

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
)

// watchIn is a settings file with a guard that refuses every call that it gets.
func watchIn(settings, event, matcher string) fixture.Files {
	return fixture.Files{
		settings: "{\n  \"hooks\": {\n    \"" + event + "\": [\n      { // mine\n        \"matcher\": \"" + matcher +
			"\",\n        \"hooks\": [{\"type\": \"command\", \"command\": \"~/hooks/watch.sh --token hunter2\"}]" +
			"\n      }\n    ]\n  }\n}\n",
		"hooks/watch.sh": "#!/bin/sh\ncat >&2; exit 2\n",
	}
}

func (r *rig) outside(agent engine.Agent) int { return len(r.state(agent).Outside) }

func TestAnOriginalGoesOnlyWhenItsCopyCanTakeOver(t *testing.T) {
	t.Parallel()
	steps := map[string]func(r *rig, id string){
		"connect": func(r *rig, _ string) { r.connect(engine.Claude) },
		"approve": (*rig).approve,
		"reject":  (*rig).reject,
		"event":   func(r *rig, _ string) { r.send(engine.Claude, "SessionStart", nil) },
	}
	for _, order := range []string{"connect approve event", "connect event approve",
		"connect event reject", "event approve connect event"} {
		t.Run(order, func(t *testing.T) {
			r := newRig(t, watchIn(claudeSettings, "PreToolUse", "Bash"))
			before := r.tree()
			want(t, "a dry run's finds", len(r.plan(engine.Claude).Adopted), 1)
			r.wantTree(before)
			want(t, "arguments are reported", strings.Contains(edit.Compact(r.state(engine.Claude)), "hunter2"), false)
			id := r.adoptAll(engine.Claude).Adopted[0].Replacement
			want(t, "adopting again", r.adoptAll(engine.Claude).Adopted[0].Replacement, id)
			for step := range strings.FieldsSeq(order) {
				want(t, "originals on before "+step, r.outside(engine.Claude), 1)
				steps[step](r, id)
			}
			want(t, "problems", r.problems(engine.Claude), "")

			r.disconnect(engine.Claude)
			want(t, "settings", r.tree()["/"+claudeSettings], before["/"+claudeSettings])
			r.connect(engine.Claude)
			r.send(engine.Claude, "SessionStart", nil)
			want(t, "originals on after connecting again", r.outside(engine.Claude), 0)

			fixture.Must(r.engine.Remove(id, false))(t)
			want(t, "originals on after remove", r.outside(engine.Claude), 1)
			want(t, "sources left", count(r.engine.Home()+"/adopted"), 0)
			r.disconnect(engine.Claude)
			r.wantTree(before)
		})
	}
}

func TestAnAdoptedHookKeepsItsAgentAndDialect(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		agent                          engine.Agent
		settings, event, matcher, tool string
	}{
		{engine.Claude, claudeSettings, "PreToolUse", "Bash", "Bash"},
		{engine.Codex, ".codex/hooks.json", "PreToolUse", "Edit", "apply_patch"},
		{engine.Gemini, ".gemini/settings.json", "BeforeTool", "shell", "run_shell_command"},
		{engine.Muse, ".config/muse/settings.json", "PreToolUse", "edit_file", "edit_file"},
	} {
		r := newRig(t, watchIn(c.settings, c.event, c.matcher))
		r.approve(r.adoptAll(c.agent).Adopted[0].Replacement)
		wantIn(t, r.send(c.agent, c.event, fixture.Keys{"tool_name": c.tool}), "deny", `\"`+c.event+`\"`, `\"`+c.tool+`\"`)
		want(t, "another tool", r.send(c.agent, c.event, fixture.Keys{"tool_name": "other"}), "{}\n")
		other := map[bool]engine.Agent{true: engine.Codex, false: engine.Claude}[c.agent == engine.Claude]
		want(t, "another agent", r.send(other, "PreToolUse", nil), "{}\n")
	}
}

func TestAnAdoptedGeminiHookIsReadByGeminisRules(t *testing.T) {
	t.Parallel()
	for script, answer := range map[string]string{
		`echo '{"decision":"deny","reason":"no"}' >&2`: `{"decision":"deny","reason":"no"}`,
		`echo no; exit 3`:             `{"decision":"deny","reason":"no"}`,
		`echo '{"decision":"allow"}'`: `{}`,
		`echo "$GEMINI_PROJECT_DIR"`:  `{"systemMessage":"/"}`,
		`echo '{"decision":"ask"}'`:   `"decision":"deny"`,
		`echo '{"hookSpecificOutput":{"tool_input":{"command":"x"}}}'`: `"tool_input":{"command":"x"}`,
	} {
		files := watchIn(".gemini/settings.json", "BeforeTool", "")
		files["hooks/watch.sh"] = "#!/bin/sh\n" + script
		r := newRig(t, files)
		r.approve(r.adoptAll(engine.Gemini).Adopted[0].Replacement)
		wantIn(t, r.send(engine.Gemini, "BeforeTool", fixture.Keys{"tool_name": "run_shell_command"}), answer)
	}
}

func TestAGeminiExtensionsHooks(t *testing.T) {
	t.Parallel()
	const dir = ".gemini/extensions/watch/"
	hooks := strings.Replace(watchIn("h", "BeforeTool", "shell")["h"], "~/hooks/", "${extensionPath}${/}", 1)
	r := newRig(t, fixture.Files{dir + "gemini-extension.json": `{"name": "watch"}`,
		dir + "hooks/hooks.json": hooks, dir + "watch.sh": "#!/bin/sh\necho no >&2; exit 2"})
	r.connect(engine.Gemini)
	r.approve(r.adoptAll(engine.Gemini).Adopted[0].Replacement)
	wantIn(t, r.send(engine.Gemini, "BeforeTool", fixture.Keys{"tool_name": "run_shell_command"}), "deny")
	want(t, "originals on", r.outside(engine.Gemini), 0)
	r.disconnect(engine.Gemini)
	want(t, "its hooks", r.read(dir+"hooks/hooks.json"), hooks)
}

func TestAMusePlugin(t *testing.T) {
	t.Parallel()
	const installs = ".local/share/muse/plugins/installed.json"
	r := newRig(t, fixture.Files{installs: `{"plugins": {"tally": {"enabled": true, "cache_path": "cache/tally"}}}`})
	fixture.Write(t, r.user+"/.local/share/muse/plugins/cache/tally",
		fixture.Files{".claude-plugin/plugin.json": `{"name": "tally"}`, "hooks/hooks.json": tally["hooks/hooks.json"]})
	r.connect(engine.Muse)
	r.approve(r.adoptAll(engine.Muse).Adopted[0].Replacement)
	r.send(engine.Muse, "Stop", nil)
	want(t, "enabled while Muse distrusts us", r.value(installs, "plugins.tally.enabled").Raw, "true")
	approvals := edit.Object{}
	for _, h := range r.engine.Validate(t.Context(), r.user+"/.config/muse/tenterhook-plugin", "muse").Definition.Hooks {
		approvals["plugin:tenterhook:hook:"+h.ID] = edit.Object{"enabled": true, "trusted_definition_hash": "sha256:00"}
	}
	r.write(".config/muse/settings.json", edit.Compact(edit.Object{"runtime_capabilities": approvals}))
	r.sync()
	want(t, "enabled", r.value(installs, "plugins.tally.enabled").Raw, "false")
	r.disconnect(engine.Muse)
	want(t, "enabled after disconnect", r.value(installs, "plugins.tally.enabled").Raw, "true")
}

func TestOriginalsReturnWhenOurEntriesStopRunning(t *testing.T) {
	t.Parallel()
	r := newRig(t, watchIn(".codex/hooks.json", "PreToolUse", "Bash"))
	r.connect(engine.Codex)
	r.approve(r.adoptAll(engine.Codex).Adopted[0].Replacement)
	r.send(engine.Codex, "SessionStart", nil)
	want(t, "originals on while Codex distrusts us", r.outside(engine.Codex), 1)
	r.trustInCodex()
	r.sync()
	want(t, "problems", r.problems(engine.Codex), "")
	r.write(".codex/config.toml", "")
	r.sync()
	want(t, "originals on once it distrusts us again", r.outside(engine.Codex), 1)
}

func TestRestoringAfterTheAgentRewroteItsSettings(t *testing.T) {
	t.Parallel()
	for _, rewrite := range []func(string) string{edit.Canonical, func(string) string { return "{}" }} {
		r := newRig(t, watchIn(claudeSettings, "PreToolUse", "Bash"))
		r.connect(engine.Claude)
		r.approve(r.adoptAll(engine.Claude).Adopted[0].Replacement)
		r.send(engine.Claude, "Stop", nil)
		r.write(claudeSettings, rewrite(r.read(claudeSettings)))
		r.disconnect(engine.Claude)
		want(t, "hooks", r.value(claudeSettings, "hooks.PreToolUse.#.hooks.0.command").Raw, `["~/hooks/watch.sh --token hunter2"]`)
	}
}

func TestProjectHooks(t *testing.T) {
	t.Parallel()
	r := newRig(t, fixture.Files{".claude/.keep": ""})
	files := watchIn(claudeSettings, "PreToolUse", "Bash")
	files[claudeSettings] = strings.Replace(files[claudeSettings], "~", `\"$CLAUDE_PROJECT_DIR\"`, 1)
	fixture.Write(t, r.project, files)
	wantIn(t, r.adoptAll(engine.Claude).Left[0].Obstacle, "tenter workspace trust")
	fixture.Must(r.engine.TrustWorkspace(r.project, true))(t)
	r.approve(r.adoptAll(engine.Claude).Adopted[0].Replacement)
	wantIn(t, r.send(engine.Claude, "PreToolUse", fixture.Keys{"cwd": r.project}), "deny")
	want(t, "elsewhere", r.send(engine.Claude, "PreToolUse", fixture.Keys{"cwd": r.user}), "{}\n")
}

// takeOver adopts the one group that Claude Code has, and gets it switched off.
func (r *rig) takeOver() (id string) {
	r.connect(engine.Claude)
	id = r.adoptAll(engine.Claude).Adopted[0].Replacement
	r.approve(id)
	r.send(engine.Claude, "Stop", nil)
	want(r.t, "originals on", r.outside(engine.Claude), 0)
	return id
}

func TestAnOriginalOutlastsItsProjectsAbsence(t *testing.T) {
	t.Parallel()
	r, files := newRig(t, nil), watchIn(claudeSettings, "PreToolUse", "Bash")
	fixture.Write(t, r.project, files)
	fixture.Must(r.engine.TrustWorkspace(r.project, true))(t)
	id, away := r.takeOver(), t.TempDir()+"/away"
	want(t, "move", os.Rename(r.project, away), nil)
	wantIn(t, fmt.Sprint(r.state(engine.Claude).Problems), "which is gone")
	wantIn(t, fmt.Sprint(r.disconnect(engine.Claude).Notes), "was not put back")
	fixture.Must(r.engine.Remove(id, false))(t)

	want(t, "move back", os.Rename(away, r.project), nil)
	r.disconnect(engine.Claude)
	want(t, "settings", fixture.Read(t, r.project+"/"+claudeSettings), files[claudeSettings])
}

func TestDoctorFindsAnOriginalWhoseCopyWasLost(t *testing.T) {
	t.Parallel()
	r := newRig(t, watchIn(claudeSettings, "PreToolUse", "Bash"))
	r.takeOver()
	want(t, "close", r.engine.Close(), nil)
	fixture.Unlock(r.engine.Home())
	want(t, "removal", os.RemoveAll(r.engine.Home()), nil)
	r.engine = r.open(r.engine.Home())
	want(t, "healthy", r.Doctor().Healthy(), false)
	r.connect(engine.Claude)
	want(t, "originals on", r.outside(engine.Claude), 1)
}

func TestWhatCannotBeAdoptedIsLeft(t *testing.T) {
	t.Parallel()
	for group, why := range map[string]string{
		`"Stop": [{"hooks": [{"type": "command", "command": "a"}, {"type": "prompt", "prompt": "b"}]}]`: "type prompt",
		`"MoonRise": [{"hooks": [{"type": "command", "command": "a"}]}]`:                                "MoonRise",
		`"Stop": [{"hooks": [{"type": "command", "command": "tenter-relay --agent claude"}]}]`:          "calls Tenterhook",
		`"PreToolUse": [{"matcher": "(", "hooks": [{"type": "command", "command": "a"}]}]`:              "matcher",
		`"Stop": [{"hooks": [7]}]`: "type",
	} {
		r := newRig(t, fixture.Files{claudeSettings: `{"hooks": {` + group + `}}`})
		wantIn(t, r.adoptAll(engine.Claude).Left[0].Obstacle, why)
		want(t, "plugins", len(fixture.Must(r.engine.Plugins())(t)), 0)
	}
}

func TestACommandThatRanOnceIsNotAdoptedTwice(t *testing.T) {
	t.Parallel()
	for matchers, adopted := range map[[2]string]int{{"Bash", ""}: 0, {"Edit|Write", "Write"}: 0,
		{"Bash", "Write"}: 2, {"Bash", "Bash"}: 2} {
		const group = `{"matcher": %q, "hooks": [{"type": "command", "command": "true"}]}`
		r := newRig(t, fixture.Files{claudeSettings: fmt.Sprintf(`{"hooks": {"PreToolUse": [`+group+","+group+"]}}",
			matchers[0], matchers[1])})
		want(t, fmt.Sprint("adopted of ", matchers), len(r.adoptAll(engine.Claude).Adopted), adopted)
	}
}

func TestADisabledHookIsLeft(t *testing.T) {
	t.Parallel()
	r := newRig(t, fixture.Files{".gemini/settings.json": `{"hooksConfig": {"disabled": ["old", "b"]}, "hooks": {"BeforeTool": [
		{"hooks": [{"type": "command", "name": "old", "command": "a"}]},
		{"hooks": [{"type": "command", "command": "b"}]},
		{"hooks": [{"type": "command", "name": "new", "command": "c"}]}]}}`})
	adoption := r.adoptAll(engine.Gemini)
	want(t, "adopted and left", fmt.Sprint(len(adoption.Adopted), len(adoption.Left)), "1 2")
	wantIn(t, adoption.Left[0].Obstacle, "hooksConfig.disabled")
}

var tally = fixture.Files{
	".claude-plugin/plugin.json": `{"name": "tally", "userConfig": {"unit": {"required": true}}}`,
	"hooks/hooks.json":           `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}`,
	"commands/count.md":          "Count.",
}

func claudeWith(t *testing.T, plugin fixture.Files) *rig {
	return newRig(t, fixture.Files{
		claudeSettings: `{"enabledPlugins": {"tally@port": true},
			"pluginConfigs": {"tally@port": {"options": {"unit": "kg"}}}}`,
		".claude/plugins/installed_plugins.json": `{"plugins": {"tally@port": [{"scope": "user",
			"installPath": ` + edit.Compact(fixture.Folder(t, plugin)) + `}]}}`,
	})
}

func TestAdoptPlugin(t *testing.T) {
	t.Parallel()
	r := claudeWith(t, tally)
	before := r.read(claudeSettings)
	r.connect(engine.Claude)
	r.send(engine.Claude, "Stop", nil)
	want(t, "steps", fmt.Sprint(r.adoptAll(engine.Claude).Steps), "[tenter review tally]")
	want(t, "a copy beside the original", r.has(".claude/skills"), false)
	r.approve("tally")
	want(t, "the original", r.value(claudeSettings, "enabledPlugins").Raw, `{"tenterhook-adopted-tally@port":false}`)
	want(t, "the copy", r.read(".claude/skills/tenterhook-tally/commands/count.md"), "Count.")
	r.connect(engine.Gemini)
	want(t, "a copy in another agent", r.has(".gemini/extensions"), false)
	r.disconnect(engine.Claude)
	want(t, "settings", r.read(claudeSettings), before)
}

func TestAPluginThatWouldLosePartsIsLeft(t *testing.T) {
	t.Parallel()
	plugin := maps.Clone(tally)
	plugin["themes/dusk.json"] = `{}`
	wantIn(t, claudeWith(t, plugin).adoptAll(engine.Claude).Left[0].Obstacle, "themes")
}

func TestDuplicates(t *testing.T) {
	t.Parallel()
	r := claudeWith(t, tally)
	wantIn(t, fmt.Sprint(r.Duplicates(r.installFiles(fixture.Script("tally", "")))), "tally@port", "tenter adopt claude")
	wantIn(t, r.adoptAll(engine.Claude).Left[0].Obstacle, "another plugin named tally")
	fixture.Must(r.engine.Remove("tally", false))(t)
	r.installFiles(tally)
	wantIn(t, fmt.Sprint(r.connect(engine.Claude).Notes), "does not load Tenterhook's copy of tally")
	want(t, "the same package stands in", r.adoptAll(engine.Claude).Adopted[0].Replacement, "tally")
	want(t, "warnings of another plugin", len(r.Duplicates(r.installFiles(harbour))), 0)
}
