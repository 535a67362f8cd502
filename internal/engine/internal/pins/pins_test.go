//go:build unix

package pins

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// settled makes a home whose files are old enough for their stamps to be trusted.
func settled(t testing.TB, files fixture.Files) trustdb.Place {
	home := fixture.Folder(t, files)
	for name := range files {
		past := time.Now().Add(-time.Hour)
		if err := os.Chtimes(filepath.Join(home, name), past, past); err != nil {
			t.Fatal(err)
		}
	}
	project := filepath.Join(home, "project")
	env := []string{"HOME=" + home, "PATH=" + home + "/bin:" + home + "/.nvm/bin:/usr/bin"}
	return trustdb.Place{Project: project, Dir: project, Env: env}
}

func shell(command string) *manifest.Hook {
	return &manifest.Hook{Process: manifest.Process{ShellCommand: command}}
}

func namesIn(found *Found) string {
	var names []string
	for _, script := range found.Scripts {
		names = append(names, filepath.Base(script.Path))
	}
	return strings.Join(names, " ")
}

func TestOnlyTheUsersOwnCodeIsPinned(t *testing.T) {
	place := settled(t, fixture.Files{
		"bin/mine": "#!/bin/sh\n", ".nvm/bin/prettier": "#!/usr/bin/env node\n", "compiled": "\x7fELF\x00",
		"project/a.js": "require('./b'); require('./node_modules/c')", "project/b.js": "", "project/node_modules/c.js": "",
		"project/list.txt": "", "project/.venv/bin/ruff": "#!/usr/bin/python\n",
	})
	for command, want := range map[string]string{
		"mine | prettier":                     "mine",
		"node a.js":                           "a.js b.js",
		"grep -f list.txt; .venv/bin/ruff":    "",
		"~/compiled; sh missing.sh; /bin/cat": "compiled",
	} {
		if got := namesIn(new(Finder).In(place)(shell(command))); got != want {
			t.Errorf("%s pins %q; want %q", command, got, want)
		}
	}
	argv := &manifest.Hook{Process: manifest.Process{Command: []string{"node", "${CLAUDE_PROJECT_DIR}/b.js"}}}
	if got := namesIn(new(Finder).In(place)(argv)); got != "b.js" {
		t.Errorf("a command with args pins %q; want b.js", got)
	}
}

func TestAFindingIsKeptUntilSomethingThatItDependsOnChanges(t *testing.T) {
	place := settled(t, fixture.Files{"project/one/g.py": "import json", "project/two/g.py": ""})
	place.Env = append(place.Env, "WHICH=one", "API_TOKEN=hunter2")
	finder, declared := new(Finder), shell(`python3 "$WHICH/g.py" "$API_TOKEN"`)
	first := finder.In(place)(declared)
	if finder.In(place)(declared) != first {
		t.Error("the script was read again, although nothing had changed")
	}
	kept := Narrow(place, first).Env
	if !slices.Contains(kept, "WHICH=one") || slices.Contains(kept, "API_TOKEN=hunter2") {
		t.Errorf("the place keeps %q; want WHICH, which leads to the script, and not the token", kept)
	}

	fixture.Write(t, place.Project, fixture.Files{"one/json.py": ""})
	if got := namesIn(finder.In(place)(declared)); got != "g.py json.py" {
		t.Errorf("with a module beside the script that hides Python's own, it pins %q; want both", got)
	}
	place.Env[2] = "WHICH=two"
	if got := finder.In(place)(declared).Scripts[0].InProject; got != "two/g.py" {
		t.Errorf("with another value of the variable it pins %s; want two/g.py", got)
	}
}

func BenchmarkFind(b *testing.B) {
	body := strings.Repeat("def check(call):\n    return re.search(r'rm -rf', call['command'])\n", 75)
	place := settled(b, fixture.Files{
		"project/.git/HEAD": "", "project/hooks/rules.py": body, "project/hooks/guard.py": "import json, os, re, sys, rules\n" + body,
	})
	declared := shell(`python3 "$CLAUDE_PROJECT_DIR/hooks/guard.py"`)
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			new(Finder).In(place)(declared)
		}
	})
	b.Run("again", func(b *testing.B) {
		finder := new(Finder)
		for b.Loop() {
			finder.In(place)(declared)
		}
	})
}
