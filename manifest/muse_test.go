package manifest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tenterhook/tenterhook/manifest"
)

const fullMuse = `{"schemaVersion": 1, "name": "weather", "version": "1", "description": "Forecasts",
"interface": {"displayName": "Weather"}, "compat": {"manifestDir": ".muse-plugin"}, "when": {"env": {"A": "b"}}, "meta": {"x": 1},
"capabilities": {
 "skills": [{"id": "sky", "path": "a.md", "enabledDefault": false}],
 "commands": [{"id": "rain", "path": "a.md"}],
 "hooks": [
  {"id": "log", "event": "PostToolUse", "command": ["sh", "hooks/a.sh"], "timeoutMs": 5, "compatibilityName": "web_fetch"},
  {"id": "guard", "event": "PreToolUse", "command": ["guard.wasm", "-v"]}],
 "mcpServers": [{"id": "near", "command": ["sh", "hooks/a.sh"], "env": {"A": "1"}}, {"id": "far", "transport": "http", "url": "https://example.com/mcp"}],
 "reminders": [{"id": "nudge", "path": "a.md", "maxPriority": "high", "maxInstallsPerRun": 2, "decision": {"bodyTemplate": "<b>"}}]}}`

func musePackage(text string) files {
	return files{".muse-plugin/plugin.json": text, "a.md": "", "hooks/a.sh": "", "guard.wasm": ""}
}

func TestMuseManifest(t *testing.T) {
	f := musePackage(fullMuse)
	f["agents/a.md"] = "no front matter"
	f["agents/b.md"] = "---\nname: a\ntools: [read_file, search]\n---\nLook."
	p := valid(t, f)
	equal(t, p.DisplayName, "Weather")
	equal(t, p.WhenEnv, map[string]string{"A": "b"})
	equal(t, p.Hooks[0].Timeout, time.Second)
	equal(t, p.Hooks[0].Selector(), "web_fetch")
	equal(t, p.Hooks[1], manifest.Hook{
		ID: "guard", Event: "PreToolUse", Module: "guard.wasm", Args: []string{"-v"}, Timeout: 10 * time.Minute,
		Permissions: manifest.Permissions{Data: true, Rewrite: true, Allow: true}, DeclaredIn: ".muse-plugin/plugin.json",
	})
	equal(t, []bool{p.Skills[0].OffByDefault, p.Commands[0].OffByDefault}, []bool{true, false})
	equal(t, p.MCPServers[0].Env, nil)
	equal(t, p.Agents[1], manifest.AgentDefinition{ID: "a", Ordinal: 1, Path: "agents/b.md", Tools: []string{"read_file", "search"}})

	var listed []string
	for _, c := range p.Capabilities() {
		line := string(c.Kind) + " " + c.ID + " " + c.File
		if c.NeedsReview && c.Invalid == "" {
			line += " waits"
		}
		listed = append(listed, line)
	}
	equal(t, listed, []string{
		"hook log hooks/a.sh waits", "hook guard guard.wasm waits", "mcp_server near hooks/a.sh waits", "mcp_server far  waits",
		"reminder nudge a.md waits", "agent_definition invalid-a agents/a.md", "agent_definition a agents/b.md waits",
		"skill sky a.md", "command rain a.md",
	})
}

func TestMuseErrors(t *testing.T) {
	const schema = "invalid-manifest-schema"
	for _, c := range []struct{ old, new, code, says string }{
		{`"sky",`, `"sky",,`, "invalid-manifest-json", "line 4"},
		{fullMuse, "[]", schema, "must be an object"},
		{`"schemaVersion": 1`, `"schemaVersion": "1"`, schema, "schemaVersion"},
		{`"Forecasts"`, `""`, schema, "description"},
		{`"Forecasts"`, `"` + strings.Repeat("x", 128<<10) + `"`, schema, "131072"},
		{`"weather"`, `"Weather"`, "invalid-plugin-id", "Weather"},
		{`"version": "1"`, `"version": " "`, "invalid-version", "blank"},
		{".muse-plugin", ".claude-plugin", "manifest-family-mismatch", ".muse-plugin"},
		{`{"A": "b"}`, "{}", schema, "at least one variable"},
		{`"meta"`, `"tools"`, "unsupported-capability", "tools"},
		{`"capabilities": {`, `"capabilities": {"apps": []}, "meta": {`, "unsupported-capability", "apps"},
		{`"id": "sky", `, "", "invalid-capability-id", "capabilities.skills[0]"},
		{`"id": "guard"`, `"id": "log"`, "duplicate-capability-id", "log"},
		{`"id": "nudge"`, `"id": "rain"`, "duplicate-capability-id", "rain"},
		{`"a.md"`, `"hooks"`, "missing-capability-path", "not a regular file"},
		{`"a.md"`, `"/a.md"`, "unsafe-path", "/a.md"},
		{`"a.md"`, `"C:a.md"`, "unsafe-path", "C:a.md"},
		{`"hooks/a.sh"`, `"hooks/../a.md"`, "unsafe-path", ".."},
		{`"hooks/a.sh"`, `"$MUSE_PLUGIN_ROOT/hooks/a.sh"`, "missing-capability-path", "$MUSE_PLUGIN_ROOT"},
		{`"hooks/a.sh"`, `"-e", "hooks/b.sh"`, "missing-capability-path", "hooks/b.sh"},
		{`["guard.wasm", "-v"]`, "[]", "missing-capability-command", "empty"},
		{`["guard.wasm", "-v"]`, `["./hooks/a.sh"]`, "duplicate-hook-source", `"log" and "guard"`},
		{"PreToolUse", "Setup", "unsupported-hook-event", "Setup"},
		{`"timeoutMs": 5`, `"matcher": "Bash"`, "unsupported-field", "matcher"},
		{`"timeoutMs": 5`, `"timeoutMs": -5`, schema, "not negative"},
		{`"timeoutMs": 5`, `"async": true, "outputCapabilities": ["skills.v1"]`, schema, "outputCapabilities"},
		{"web_fetch", "Bash", schema, "built-in"},
		{"web_fetch", "guard", schema, "another hook's"},
		{"web_fetch", "web-fetch", schema, "letters"},
		{"PostToolUse", "Stop", schema, "names a tool"},
		{`"http"`, `"sse"`, schema, "transport"},
		{`"url"`, `"uri"`, schema, "url"},
		{`"maxPriority"`, `"priority"`, "unsupported-field", "priority"},
		{`"high"`, `"urgent"`, schema, "low, normal, high"},
		{`PerRun": 2`, `PerRun": 1025`, schema, "1024"},
		{`"decision"`, `"context"`, schema, "decision"},
	} {
		t.Run(c.says, func(t *testing.T) {
			_, found := load(t, musePackage(strings.Replace(fullMuse, c.old, c.new, 1)))
			wantFirstError(t, found, c.code, c.says)
		})
	}
}

func TestMuseWarnings(t *testing.T) {
	for _, c := range []struct{ old, new, code, says string }{
		{`"meta"`, `"author"`, "unsupported-field", "author"},
		{`"commands"`, `"outputStyles"`, "unsupported-capability", "outputStyles"},
		{`"weather"`, `"loop"`, "bundled_plugin_id_reserved", "loop"},
		{`"rain"`, `"sky"`, "duplicate-capability-id", "a skill also"},
	} {
		_, found := load(t, musePackage(strings.Replace(fullMuse, c.old, c.new, 1)))
		wantWarning(t, found, c.code, c.says)
	}
}

func TestPromptsThatRunCodeWaitForReview(t *testing.T) {
	for text, want := range map[string][]string{
		"Use `println!` and `!`.":                                   nil,
		"---\ndescription: uses hooks, and allowed-tools\n---\n":    nil,
		"---\nallowed-tools: Bash(git *)\n---\n":                    {"allowed-tools"},
		"\ufeff---\r\nallowed-tools:\r\n  - Bash\r\n---\r\n":        {"allowed-tools"},
		"---\nhint: [a] [b]: c\n'allowed-tools': Bash\n---\n":       {"allowed-tools"},
		"---\n{name: a, \"allowed\\x2dtools\": Bash}\n---\n":        {"allowed-tools"},
		"---\nbase: &b\n  allowed-tools: Bash\n<<: *b\n---\n":       {"allowed-tools"},
		"---\nhooks:\n  Stop: []\n---\nBranch: !`git branch`":       {"inline shell", "hooks"},
		"---\rhooks: x\r---\r":                                      {"hooks"},
		"```!\ndate\n```":                                           {"inline shell"},
		"---\na: " + strings.Repeat("x", 20<<10) + "\nhooks: x\n--": {"hooks"},
	} {
		f := musePackage(fullMuse)
		f["a.md"] = text
		capabilities := valid(t, f).Capabilities()
		command := capabilities[len(capabilities)-1]
		equal(t, command.Prompt.RunsCode, want)
		equal(t, command.NeedsReview, want != nil)
	}
}

func TestSkillOverTheLimitIsInactive(t *testing.T) {
	f := musePackage(fullMuse)
	f["a.md"] = strings.Repeat("x", 256<<10)
	equal(t, valid(t, f).Skills[0].Inactive, "")
	f["a.md"] += "x"
	equal(t, valid(t, f).Skills[0].Inactive, "a.md is not loaded: it is larger than the limit of 262144 bytes")
}
