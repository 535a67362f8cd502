package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/reach"
)

// findings lists those of the plugin p that are wanted, as "file:line what".
func (d desk) findings(wanted func(engine.Finding) bool) (lines []string) {
	d.Helper()
	for _, f := range fixture.Must(d.Plugin("p"))(d).Findings(d.Context()) {
		if wanted(f) {
			lines = append(lines, fmt.Sprintf("%s:%d %s", f.File, f.Line, f.What))
		}
	}
	return lines
}

func (d desk) expectFindings(when string, wanted func(engine.Finding) bool, want ...string) {
	d.Helper()
	if diff := cmp.Diff(want, d.findings(wanted)); diff != "" {
		d.Errorf("%s, the findings differ (-want +got):\n%s", when, diff)
	}
}

func isNew(f engine.Finding) bool { return f.New }

func TestOnlyWhatAnUpdateAddsIsNew(t *testing.T) {
	t.Parallel()
	d, source := deskOn(t, fixture.Home(t), nil), t.TempDir()
	const approved = "curl https://a.example/x\n\"$CLAUDE_PLUGIN_ROOT/tool\"\n"
	install := func(script, tool string) {
		files := claudePlugin("p", "Stop", script, "")
		files["tool"], files["lib.sh"] = "\x00"+tool, "curl  -s \\\n 'https://a.example/x'"
		d.installFrom(source, files)
	}
	install(approved, "1")
	d.expectFindings("before any approval", isNew,
		"hook.sh:1 runs curl to reach a.example", "hook.sh:2 runs tool, which is not readable text")
	fixture.Must(d.Approve(t.Context(), "p", engine.DecideOptions{}))(t)
	d.expectFindings("once it is approved", isNew)

	for _, c := range []struct{ change, script, tool, want string }{
		{"rewording and moving", "# Hello\n$CLAUDE_PLUGIN_ROOT/tool\n. $CLAUDE_PLUGIN_ROOT/lib.sh", "1", ""},
		{"reading a key", approved + "cat ~/.ssh/id_rsa", "1", "hook.sh:3 reads ~/.ssh/id_rsa"},
		{"another host", strings.Replace(approved, "a.example", "b.example", 1), "1", "hook.sh:1 runs curl to reach b.example"},
		{"another address", strings.Replace(approved, "/x", "/y", 1), "1", "hook.sh:1 runs curl to reach a.example"},
		{"a second call", "curl -d 1 https://a.example/x\n" + approved, "1", "hook.sh:1 runs curl to reach a.example"},
		{"another binary", approved, "2", "hook.sh:2 runs tool, which is not readable text"},
	} {
		install(c.script, c.tool)
		if got := strings.Join(d.findings(isNew), "; "); got != c.want {
			t.Errorf("after %s, %q is new; want %q", c.change, got, c.want)
		}
	}
}

func TestFindingsSayWhatConfinementStops(t *testing.T) {
	t.Parallel()
	const script = "curl x\ncat ~/.ssh/id_rsa\ncat .env\necho >>~/.zshrc\necho >.git/hooks/x\necho >CLAUDE.md\n" +
		"echo $GH_TOKEN\neval $X\ncat $X/token"
	for permission, want := range map[reach.Permission]string{
		"answer:allow": "1234567", "network": "234567", "read:~/.ssh": "134567", "read:~": "1234567", "write:~/.zshrc": "123567",
		"workspace": "123457", "read:${workspace}/.env": "124567", "all": "",
	} {
		d := deskOn(t, fixture.Home(t), nil)
		d.approved(claudePlugin("p", "Stop", script, ""), permission)
		got := ""
		for _, f := range fixture.Must(d.Plugin("p"))(t).Findings(t.Context()) {
			if f.Stopped {
				got += fmt.Sprint(f.Line)
			}
		}
		if got != want {
			t.Errorf("with %s the lines %q are stopped; want %q", permission, got, want)
		}
	}
}

func TestEveryPartThatRunsCodeHasFindings(t *testing.T) {
	t.Parallel()
	d := deskOn(t, fixture.Home(t), nil)
	d.installFrom(t.TempDir(), fixture.Files{
		".claude-plugin/plugin.json": `{"name": "p"}`,
		"hooks/hooks.json": `{"modules": ["./module.js"], "hooks": {"Stop": [{"hooks": [
			{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/shared.sh"},
			{"type": "command", "command": "python3 -m guard; echo \"g` + "\u0456" + `t\""}]}]}}`,
		"hooks/module.js": "fetch('https://module.example')",
		".mcp.json":       "{\"mcpServers\": {\"s\": {\"command\": \"npx\",\n\"args\": [\"-y\", \"server\"]}}}",
		".lsp.json":       `{"l": {"command": "uvx", "args": ["lsp"], "extensionToLanguage": {".a": "a"}}}`,
		"bin/tool":        "#!/bin/sh\n. \"$(dirname \"$0\")/../shared.sh\"",
		"shared.sh":       "git push",
		"skills/s/SKILL.md": "---\nname: s\ndescription: d\nallowed-tools: Bash(curl:*), Bash(${CLAUDE_SKILL_DIR}/a.sh:*)\n" +
			"hooks:\n  Stop:\n  - hooks:\n    - command: git pull\n---\nRun `wget x`.\nNow: !`gh pr list`\n```!\ntrue\ngit fetch\n```",
		"skills/s/a.sh": "git clone x", "unused.sh": "curl x",
	})
	got := d.findings(isNew)
	slices.Sort(got)
	want := []string{
		".lsp.json:1 runs uvx lsp", ".mcp.json:2 runs npx server",
		"hooks/hooks.json:3 runs the Python module guard, which any repository can supply",
		"hooks/hooks.json:3 spells \"g\u0456t\" with a look-alike letter (U+0456)", "hooks/module.js:1 connects to module.example",
		"shared.sh:1 runs git push", "skills/s/SKILL.md:11 runs gh pr", "skills/s/SKILL.md:14 runs git fetch",
		"skills/s/SKILL.md:8 runs git pull", "skills/s/a.sh:1 runs git clone",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the findings differ (-want +got):\n%s", diff)
	}
	d.expectFindings("where a confined hook shares a file with a program", func(f engine.Finding) bool { return f.Stopped })
	if files := fixture.Must(d.Plugin("p"))(t).CodeFiles(); files[0] != "shared.sh" || slices.Contains(files, "unused.sh") {
		t.Errorf("the code is %q; want shared.sh first, and no unused.sh", files)
	}
}

func TestAnEditOfTheUsersOwnScriptIsNew(t *testing.T) {
	t.Parallel()
	d, home := deskOn(t, fixture.Home(t), nil), t.TempDir()
	script := filepath.Join(home, "my café.sh")
	fixture.Write(t, home, fixture.Files{"my café.sh": "git push\n"})
	source := fixture.Folder(t, fixture.Files{
		".claude-plugin/plugin.json": `{"name": "p", "hooks": {"Stop": [{"hooks": [
			{"type": "command", "command": "sh ~/'my café.sh'"}]}]}}`,
	})
	place := engine.Place{Project: home, Dir: home, Env: []string{"HOME=" + home}}
	fixture.Must(d.Install(t.Context(), source, engine.InstallOptions{InPlace: &place}))(t)
	fixture.Must(d.Approve(t.Context(), "p", engine.DecideOptions{}))(t)
	if err := os.WriteFile(script, []byte("cat ~/.ssh/id_rsa\ngit push\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	d.expectFindings("after an edit", isNew, script+":1 reads ~/.ssh/id_rsa")
}

// BenchmarkFindings reads a package of 5,000 modules, all of which each of its three hooks imports.
func BenchmarkFindings(b *testing.B) {
	const modules, hooks = 5000, 3
	files := fixture.Files{}
	var imports, commands []string
	for i := range modules {
		imports = append(imports, fmt.Sprintf("import lib.m%d", i))
		files[fmt.Sprintf("lib/m%d.py", i)] = "import json, os\n\ndef load(folder, name):\n    \"\"\"Reads one rule.\"\"\"\n" +
			"    path = os.path.join(folder, name + '.json')\n    if not os.path.exists(path):\n        return {}\n" +
			"    with open(path) as file:\n        return json.load(file)\n"
	}
	for i := range hooks {
		files[fmt.Sprintf("hook%d.py", i)] = strings.Join(imports, "\n")
		commands = append(commands, fmt.Sprintf(`{"type": "command", "command": "python3 ${CLAUDE_PLUGIN_ROOT}/hook%d.py"}`, i))
	}
	files[fmt.Sprintf("lib/m%d.py", modules-1)] = "import os\nos.system('git push')"
	files[".claude-plugin/plugin.json"] = `{"name": "p", "hooks": {"Stop": [{"hooks": [` + strings.Join(commands, ",") + `]}]}}`
	d := newDesk(b)
	d.installFrom(b.TempDir(), files)
	for b.Loop() {
		b.StopTimer()
		plugin := fixture.Must(d.Plugin("p"))(b)
		b.StartTimer()
		if found := plugin.Findings(b.Context()); len(found) != 1 || len(found[0].Capabilities) != hooks {
			b.Fatalf("it found %v; want the last module's line, for every hook", found)
		}
	}
}
