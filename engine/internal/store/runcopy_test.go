//go:build unix

package store

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/manifest"
)

const mark = "\ufeff"

func TestOnlyScriptsAreRepaired(t *testing.T) {
	const untouched = ""
	files := map[string]struct{ saved, want string }{
		"by-extension.SH": {"a\r\nb\r\r\nc\r", "a\nb\nc"},
		"by-first-line":   {mark + "#!/usr/bin/env -S bash -e\r\na\r\n", "#!/usr/bin/env -S bash -e\na\n"},
		"utf-16.sh":       {"\xff\xfea\x00\r\x00\n\x00", "a\n"},
		"latin-1.sh":      {"# caf\xe9\r\n", "# caf\xe9\n"},
		"appended.sh":     {"a\nb\r\n", "a\nb\n"},
		"document.sh":     {"cat <<E\r\na\r\nE\r\necho 'b\r\nc'\r\n", "cat <<E\na\nE\necho 'b\nc'\n"},
		"last-quote.sh":   {"echo 'b\r\nc'", "echo 'b\nc'"},
		"tool.py":         {"#!/usr/bin/env python3\r\na\r\n", "#!/usr/bin/env python3\na\r\n"},
		"tool.js":         {mark + "#!/usr/bin/env node\na\n", "#!/usr/bin/env node\na\n"},

		"hook": {". \"$(dirname \"$0\")/lib/common\"\r\n", ". \"$(dirname \"$0\")/lib/common\"\n"},
		"lib/common": {
			"F=\"$D/my.env\"\r\nsource \"$F\"\r\ngrep -f \"$D/words\"\r\n",
			"F=\"$D/my.env\"\nsource \"$F\"\ngrep -f \"$D/words\"\n",
		},
		"my.env": {mark + "A=1\r\n", "A=1\n"},
		"inline": {"a\r\n", "a\n"},
		"direct": {"a\r\n", "a\n"},

		"words":      {mark + "a\r\nb\r\n", untouched},
		"module.py":  {mark + "a\r\n", untouched},
		"lib.rs":     {"#![allow(unused)]\r\n", untouched},
		"both.cmd":   {"#!/bin/sh\r\n@echo off\r\n", untouched},
		"payload.sh": {"#!/bin/sh\r\n" + strings.Repeat("#\r\n", headSize) + "\x1f\x8b\x00\r\n", untouched},
		"request.sh": {"nc host 80 <<E\nGET / HTTP/1.0\r\n\r\nE\nend='\r\n'\ntr -d '\r'\n", untouched},
	}
	source := fixture.Files{}
	for name, file := range files {
		source[name] = file.saved
	}
	plugin := &manifest.Plugin{Hooks: []manifest.Hook{
		{Process: manifest.Process{ShellCommand: `bash -e "${CLAUDE_PLUGIN_ROOT}/hook"`}},
		{Process: manifest.Process{Command: []string{"sh", "-c", `exec sh "$PLUGIN_ROOT/inline"`}}},
		{Process: manifest.Process{Command: []string{"./direct"}}},
	}}
	s := New(fixture.Home(t), false)
	digest := publish(t, s, fixture.Folder(t, source), manifest.Tenter).Digest
	dir := fixture.Must(s.RunDir(digest, plugin))(t)
	for name, file := range files {
		if file.want == untouched {
			file.want = file.saved
		}
		if got := fixture.Read(t, filepath.Join(dir, name)); got != file.want {
			t.Errorf("%s runs as %.200q, want %.200q", name, got, file.want)
		}
	}
	if _, err := s.Rehash(digest); err != nil {
		t.Errorf("the frozen copy is no longer the author's: %v", err)
	}
}

func TestACleanPackageRunsFromItsFrozenCopy(t *testing.T) {
	home := fixture.Home(t)
	source := fixture.Folder(t, fixture.Files{"run.sh": "#!/bin/sh\n", "README": "a\r\n"})
	digest := publish(t, New(home, false), source, manifest.Tenter).Digest
	for _, s := range []*Store{New(home, false), New(home, false)} {
		if dir := fixture.Must(s.RunDir(digest, &manifest.Plugin{}))(t); dir != s.Dir(digest) {
			t.Errorf("it runs from %s, want %s", dir, s.Dir(digest))
		}
	}
}

var windowsPackage = fixture.Files{"run.sh": "#!/bin/sh\r\nexit 2\r\n", "lib/data": "two"}

func TestAnAlteredRunCopyIsPutRight(t *testing.T) {
	outside := fixture.Folder(t, fixture.Files{"data": "bad"})
	for name, alter := range map[string]func(dir string){
		"edited":           func(dir string) { fixture.Write(t, dir, fixture.Files{"run.sh": "#!/bin/sh\nexit 0\n"}) },
		"not executable":   func(dir string) { _ = os.Chmod(dir+"/run.sh", 0o444) },
		"added to":         func(dir string) { fixture.Write(t, dir, fixture.Files{"new/deep/file": ""}) },
		"deleted":          func(dir string) { _ = os.RemoveAll(dir) },
		"a folder linked":  func(dir string) { _ = os.RemoveAll(dir + "/lib"); _ = os.Symlink(outside, dir+"/lib") },
		"the whole linked": func(dir string) { _ = os.RemoveAll(dir); _ = os.Symlink(outside, dir) },
		"a file a folder":  func(dir string) { _ = os.Remove(dir + "/run.sh"); _ = os.Mkdir(dir+"/run.sh", 0o700) },
	} {
		for _, watch := range []bool{false, true} {
			s := New(fixture.Home(t), watch)
			digest := publish(t, s, fixture.Folder(t, windowsPackage), manifest.Tenter).Digest
			runDigest := func() (dir, sum string) {
				dir = fixture.Must(s.RunDir(digest, &manifest.Plugin{}))(t)
				tree := fixture.Must(s.Scan(dir, manifest.Tenter.Contract()))(t)
				return dir, fixture.Must(tree.Hash(t.Context()))(t).Digest()
			}
			dir, want := runDigest()
			fixture.Unlock(dir)
			runDigest()
			alter(dir)
			if _, got := runDigest(); got != want {
				t.Errorf("%s, watching %t: the run copy has the digest %s, want %s", name, watch, got, want)
			}
			s.Close()
		}
	}
	if got := fixture.Read(t, outside+"/data"); got != "bad" {
		t.Errorf("a file behind a link became %q", got)
	}
}

func TestEventsShareARunCopyThatHooksWriteTo(t *testing.T) {
	home := fixture.Home(t)
	digest := publish(t, New(home, false), fixture.Folder(t, windowsPackage), manifest.Tenter).Digest
	var events sync.WaitGroup
	for range 8 {
		events.Go(func() {
			for range 10 {
				dir, err := New(home, false).RunDir(digest, &manifest.Plugin{})
				script, _ := os.ReadFile(filepath.Join(dir, "run.sh"))
				if err != nil || string(script) != "#!/bin/sh\nexit 2\n" {
					t.Errorf("the script is %q, with error %v; want it repaired", script, err)
					return
				}
				_ = os.Chmod(dir, 0o700)
				_ = os.WriteFile(filepath.Join(dir, "log"), nil, 0o600)
			}
		})
	}
	events.Wait()
}

func TestARunCopyIsCollectedWithItsPackage(t *testing.T) {
	s := New(fixture.Home(t), false)
	digest := publish(t, s, fixture.Folder(t, windowsPackage), manifest.Tenter).Digest
	dir := fixture.Must(s.RunDir(digest, &manifest.Plugin{}))(t)
	fixture.Must(s.Collect(nil))(t)
	if err := s.Sweep(); err != nil || fixture.Exists(dir) {
		t.Errorf("after collecting, %s exists: %t, with error %v", dir, fixture.Exists(dir), err)
	}
}
