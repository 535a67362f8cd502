//go:build linux

package grants

import (
	"os"
	"slices"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/reach"
)

// needsOnly runs a script that must be refused for want of one permission.
func (l *lab) needsOnly(script string, want reach.Permission, allow ...reach.Permission) {
	l.Helper()
	if got := l.run(script, allow...).permissions(); !slices.Equal(got, []reach.Permission{want}) {
		l.Errorf("with %q, %s was found to need %q, expected %q", allow, script, got, want)
	}
}

func TestAFileLeftForAHookInTheTemporaryFolderIsNamed(t *testing.T) {
	for name, want := range map[string]string{
		"frozen-" + session + ".json": "frozen-*",
		".demo-rules":                 ".demo-rules",
		"claude-freeze":               "claude-freeze",
	} {
		l := newLab(t)
		l.request.Guard = true
		l.setenv("TMPDIR", l.top+"/tmp")
		fixture.Write(t, l.top, fixture.Files{"tmp/tool.lock": "theirs"})
		script := `if [ -f "$TMPDIR/` + name + `" ]; then cat "$TMPDIR/` + name + `"; else echo none; fi`
		l.prints(script, "none")

		fixture.Write(t, l.top, fixture.Files{"tmp/" + name: "deny"})
		permission := reach.PermitRead(l.top + "/tmp/" + want)
		l.needsOnly(script, permission)
		l.prints(script, "deny", permission)
		l.needsOnly(`rm "$TMPDIR/`+name+`"`, reach.PermitWrite(l.top+"/tmp/"+want), permission)

		l.must(os.Remove(l.top + "/tmp/" + name))
		l.prints(`cd "$TMPDIR" && echo mine > tool.lock && echo mine > `+name+` && cat `+name, "mine")
		l.holds(l.top+"/tmp/tool.lock", "theirs")
		l.holds(l.top+"/tmp/"+name, "")
	}
}

func TestAPermissionShowsAnyTemporaryFile(t *testing.T) {
	l := newLab(t)
	l.setenv("TMPDIR", l.top+"/tmp")
	fixture.Write(t, l.top, fixture.Files{"tmp/status.json": "busy"})
	l.prints(`cat "$TMPDIR/status.json"`, "busy", reach.PermitRead(l.top+"/tmp/status*"))
}

func TestNpmRunsALocalScriptWithNoRefusal(t *testing.T) {
	for _, isGuard := range []bool{false, true} {
		l := newLab(t)
		l.needs("npm")
		l.request.Guard = isGuard
		l.write(fixture.Files{
			".npmrc": "//registry.example.org/:_authToken=x", ".gitconfig": "[user]\nname = Z",
			"code/app/package.json": `{"scripts": {"lint": "echo clean"}}`,
		})
		l.prints("npm run --silent lint", "clean")
		l.needsOnly("npm -v; cat ~/.npmrc", "read:~/.npmrc")
		l.needsOnly("npm -v; cat ~/.gitconfig", "read:~/.gitconfig")

		l.write(fixture.Files{"code/app/.npmrc": "engine-strict=true"})
		if isGuard {
			l.needsOnly("npm run --silent lint", "read:${workspace}/.npmrc")
		} else {
			l.prints("npm run --silent lint", "clean")
		}
	}
}

func TestFoldersAboveTheProjectCanBeListedOnlyWhereBunIsInstalled(t *testing.T) {
	l := newLab(t)
	l.request.Guard = true
	if got := l.run("ls .."); got.ExitCode == 0 {
		t.Errorf("without Bun, ls .. printed %q, expected a refusal", got.output)
	}
	l.write(fixture.Files{".bun/bin/bun": ""})
	l.prints("ls / ../.. >/dev/null && ls ..", "app")
	l.needsOnly("ls ~/Documents", "read:~/Documents")
	l.needsOnly("cat ~/.bashrc", "read:~/.bashrc")
}

func TestLintersKeepTheirCachesOutOfTheProject(t *testing.T) {
	newLab(t).works(`mkdir -p "${RUFF_CACHE_DIR:-.ruff_cache}" "${MYPY_CACHE_DIR:-.mypy_cache}"`)
}

func TestWhatJavaWritesAsItStartsIsNoRefusal(t *testing.T) {
	newLab(t).works(`echo 0x33 > /proc/self/coredump_filter; mkdir /tmp/hsperfdata_nobody-here; true`)
}

func TestAGuardDoesNotMissStateInACache(t *testing.T) {
	l := newLab(t)
	l.write(fixture.Files{".cache/demo/frozen": "by a skill", ".cache/uv/index": ""})
	l.works("mkdir ~/.cache/lockdown ~/.cache/uv && echo by a hook > ~/.cache/lockdown/on")

	l.request.Guard = true
	fromSkill := `test ! -f "$XDG_CACHE_HOME/demo/frozen" || cat "$XDG_CACHE_HOME/demo/frozen"`
	l.needsOnly(fromSkill, "read:~/.cache/demo")
	l.prints(fromSkill, "by a skill", "read:~/.cache/demo")
	fromHook := "test ! -f ~/.cache/lockdown/on || cat ~/.cache/lockdown/on"
	l.needsOnly(fromHook, "write:~/.cache/lockdown")
	l.prints(fromHook, "by a hook", "write:~/.cache/lockdown")
}

func TestCheckingSyntaxByCompilingNamesTheWorkspace(t *testing.T) {
	l := newLab(t)
	l.needs("python3")
	l.write(fixture.Files{"code/app/app.py": "x = 1"})
	l.works("python3 -c 'import app'")
	l.needsOnly("python3 -m py_compile app.py", reach.PermitWorkspace)
	l.works("python3 -m py_compile app.py", reach.PermitWorkspace)
}

func TestTheShadowsLinksDoNotHideWhatTheyStandFor(t *testing.T) {
	l := newLab(t)
	l.needs("python3")
	l.write(fixture.Files{".claude/mode": "lite", ".claude/todos/a.json": "[]"})
	l.link("~/.claude/planted", "~/.bashrc")

	readUnlessLink := "test -L ~/.claude/mode || cat ~/.claude/mode"
	l.needsOnly(readUnlessLink, "read:~/.claude/mode")
	l.prints(readUnlessLink, "lite", "read:~/.claude/mode")
	l.prints("stat -c '%F %s' ~/.claude/mode", "regular file 4")
	l.prints("test -L ~/.claude/planted && echo link", "link")
	l.prints("test -L ~/.claude/new || echo absent", "absent", "write:~/.claude/new")

	count := "find ~/.claude/todos -type f | wc -l"
	l.needsOnly(count, "read:~/.claude/todos")
	l.prints(count, "1", "read:~/.claude/todos")
	l.prints(`find /dev/null -empty; python3 -c 'import os, sys; print(os.path.realpath(sys.argv[1]))' ~/.claude/todos`, "~/.claude/todos")

	l.works("git --version")
	if l.plan().DisguiseLinks {
		t.Error("links are disguised for a hook that only runs git, expected it to be spared the cost")
	}
}
