//go:build linux

package grants

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/reach"
)

func TestDefault(t *testing.T) {
	l := newLab(t)
	l.expect(l.plan(), map[string]string{
		"/usr/bin/env": "r", "/etc/passwd": "r", "/proc/self/status": "r", "/dev/urandom": "r", "/dev/null": "rw",
		"/tmp/x": "-", "/sys/class/net": "-", "/var/log/syslog": "-", "/dev/sda": "-",
		"~/.ssh/id_rsa": "-", "~/.bashrc": "-", "~/Documents/taxes.txt": "-", "~/.tenter/ledger.db": "-", "~/.tenter/data/other": "-",
		"~/.tenter/work/log": "rw", "~/.tenter/data/demo/x": "rw", "~/.tenter/confined/demo/tmp/x": "rw", "~/.tenter/confined/demo/x": "-",
		"~/code/app/main.go": "r", "~/code/app/.env": "-", "~/code/other": "-",
	})
	l.prints(`echo kept > "$TMPDIR/f"; test "$TMP" = "$TMPDIR" && test "$TEMP" = "$TMPDIR" && cat main.go`, "package main")
	l.prints(`chmod 0 "$TMPDIR"`, "")
	l.prints(`cat "$TMPDIR/f"`, "kept")
}

func TestTheTemporaryFolderIsAsPlainAsTmp(t *testing.T) {
	l := newLab(t)
	l.needs("python3")
	l.request.Private += strings.Repeat("-long", 20)
	l.prints(`mkdir -p $TMPDIR/a/b && echo kept > $TMPDIR/a/b/f && find $TMPDIR -name f -exec cat {} +`, "kept")
	l.prints(`python3 -c 'import multiprocessing; print(multiprocessing.Manager().list([1]))'`, "[1]")
	link := filepath.Dir(l.plan().tempAsSpelled)
	l.run("rm "+link, "write:/tmp")
	if target, err := os.Readlink(link); target != l.request.Private {
		t.Errorf("after a hook tried to delete it, %s leads to %q (%v), expected %s", link, target, err, l.request.Private)
	}
}

func TestRootCannotReadWhatOthersCannot(t *testing.T) {
	l := newLab(t)
	if got := l.run("cat /etc/shadow /etc/gshadow /etc/sudoers"); got.output != "" {
		t.Error("a hook could read /etc/shadow, /etc/gshadow or /etc/sudoers")
	}
	l.write(fixture.Files{"etc/open.conf": "", "etc/app/key.conf": "", "etc/closed/open.conf": ""})
	l.shell(`cd ~/etc; chmod 755 app; chmod 644 open.conf; chmod 640 app/key.conf; chmod 750 closed`)
	got := distinct(privateFiles(newDisk(nil), l.path("~/etc"), settingsDepth))
	if want := []string{l.path("~/etc/app/key.conf"), l.path("~/etc/closed")}; !slices.Equal(got, want) {
		t.Errorf("the private files are %q, expected %q", got, want)
	}
}

func TestHomeUnderASystemFolderStaysHidden(t *testing.T) {
	for _, home := range []string{"/opt/tenterhook-test-user", "/usr/home/zoe"} {
		l := newLab(t)
		l.setenv("HOME", home)
		l.planner.Closed = append(l.planner.Closed, "/usr/local/var/tenterhook")
		l.expect(l.plan(), map[string]string{home + "/notes": "-", "/usr/local/var/tenterhook/ledger.db": "-", "/usr/bin/env": "r"})
		l.expect(l.plan("read:~"), map[string]string{home + "/notes": "r", home + "/.ssh/id_rsa": "-"})
	}
}

func TestTranscripts(t *testing.T) {
	l := newLab(t)
	l.write(fixture.Files{".claude/projects/a/s.jsonl": "", ".gemini/tmp/a/chats/s.json": "", ".ssh/x.jsonl": "", "dir.jsonl/f": ""})
	l.link("~/linked.jsonl", "~/Documents/taxes.txt")
	want := map[string]string{
		"~/.claude/projects/a/s.jsonl": "r", "~/.claude/projects/a/not-yet.jsonl": "r", "~/.gemini/tmp/a/chats/s.json": "r",
		"~/.ssh/id_rsa": "-", "~/.ssh/x.jsonl": "-", "~/.claude/settings.json": "-", "~/.tenter/audit.jsonl": "-", "~/dir.jsonl": "-",
		"~/Documents/taxes.txt": "-",
	}
	l.request.Transcripts = []string{l.path("~/linked.jsonl"), "relative.jsonl"}
	for path := range want {
		l.request.Transcripts = append(l.request.Transcripts, l.path(path))
	}
	l.expect(l.plan(), want)
}

func TestScriptsThatRunInPlace(t *testing.T) {
	l := newLab(t)
	l.needs("python3")
	l.write(fixture.Files{
		".claude/hooks/guard.py": "import rules\nprint(rules.X)", ".claude/hooks/rules.py": "X = 7", ".claude/hooks/notes": "n",
	})
	l.request.Guard, l.request.Scripts = true, []string{l.path("~/.claude/hooks/guard.py"), l.path("~/.claude/hooks/rules.py")}
	l.prints("python3 ~/.claude/hooks/guard.py", "7")
	l.isRefused("cat ~/.claude/hooks/notes", "read:~/.claude/hooks/notes")
}

func TestTheProgramThatACommandNamesIsReadable(t *testing.T) {
	l := newLab(t)
	l.write(fixture.Files{"tools/guard": "#!/bin/sh\n", "tools/notes": "n", ".ssh/helper": "#!/bin/sh\n"})
	for name, readable := range map[string]bool{"~/tools/guard": true, "~/tools/notes": false, "~/.ssh/helper": false} {
		l.request.Argv = []string{l.path(name)}
		if got := l.plan().allows(job.Read, l.path(name)); got != readable {
			t.Errorf("with the command %s, reading that file is allowed: %t; want %t", name, got, readable)
		}
	}
}

func TestATrialWritesOnlyInItsScratchFolder(t *testing.T) {
	l := newLab(t)
	scratch := l.path("~/.tenter/staging/s")
	l.write(fixture.Files{".tenter/staging/s/data/f": "", ".tenter/staging/s/work/f": "", ".tenter/staging/s/project/f": ""})
	l.request.Scratch, l.request.Private, l.request.Data, l.request.Package = scratch, scratch+"/confined", scratch+"/data", scratch+"/work"
	allow := []reach.Permission{"workspace", "network", "desktop", "write:~/.foo", "write:~/Documents"}
	plan := l.plan(allow...)
	for _, path := range plan.Write {
		if !within(scratch, path) && !slices.Contains(writableDevices, path) {
			t.Errorf("a trial may write %s", path)
		}
	}
	if plan.Network || len(plan.Sockets) > 0 {
		t.Errorf("a trial has the network (%t) or sockets (%q)", plan.Network, plan.Sockets)
	}
	l.works("mkdir ~/.foo; touch ~/.foo/f new ~/Documents/new; true", allow...)
	l.works("true", allow...)
	for _, path := range []string{"~/.foo/f", "~/code/app/new", "~/Documents/new"} {
		l.holds(path, "")
	}

	l.request.Dir = scratch + "/project"
	if got := l.run("touch new"); !slices.Equal(got.permissions(), []reach.Permission{"workspace"}) {
		t.Errorf("writing in a made-up project was refused %v, expected it to need workspace", got.refusals)
	}
	l.works("touch new", "write:${workspace}/new")
}

func TestDesktop(t *testing.T) {
	l := newLab(t)
	bus, wayland, docker, agent := l.listen("run/bus"), l.listen("run/wayland-1"), l.listen("docker.sock"), l.listen("run/agent.42")
	l.setenv("XDG_RUNTIME_DIR", l.top+"/run")
	l.setenv("WAYLAND_DISPLAY", "wayland-1")
	l.setenv("DISPLAY", ":71.0")
	l.setenv("XAUTHORITY", "~/.Xauthority")
	plan := l.plan("desktop")
	for _, socket := range []string{bus, wayland, "/tmp/.X11-unix/X71", "@/tmp/.X11-unix/X71", l.top + "/run/pulse/native"} {
		if !slices.Contains(plan.Sockets, socket) {
			t.Errorf("the desktop's sockets are %q, expected %s among them", plan.Sockets, socket)
		}
	}
	l.expect(plan, map[string]string{"~/.Xauthority": "r", "~/.config/pulse/cookie": "r", "~/.config/other": "-"})

	l.link(l.top+"/wayland-9", docker)
	l.setenv("WAYLAND_DISPLAY", l.top+"/wayland-9")
	l.setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+docker+";unix:abstract=/containerd-shim/x")
	l.setenv("PULSE_SERVER", "unix:"+agent)
	l.setenv("PIPEWIRE_REMOTE", "agent.42")
	l.setenv("DISPLAY", ":1/../../../"+docker)
	l.setenv("XAUTHORITY", "~/.ssh/id_rsa")
	plan = l.plan("desktop")
	if got, want := distinct(plan.Sockets), []string{bus, l.top + "/run/pulse/native"}; !slices.Equal(got, want) {
		t.Errorf("with variables that name other sockets, the desktop's are %q, expected %q", got, want)
	}
	l.expect(plan, map[string]string{"~/.ssh/id_rsa": "-"})
}

func TestSessionEnvNamesNoOtherFile(t *testing.T) {
	l := newLab(t)
	for file := range strings.FieldsSeq("~/.bashrc ~/.ssh/config ~/.claude/settings.json ~/.tenter/ledger.db ~/bin/tenter ~/Documents") {
		l.setenv("CLAUDE_ENV_FILE", file)
		l.expect(l.plan("session-env"), map[string]string{file: "-"})
	}
}

// BenchmarkPlan has projects of 40 and 16,000 folders. Warm is a resident server, and cold the first hook of "tenter dispatch".
func BenchmarkPlan(b *testing.B) {
	for _, size := range []struct {
		name            string
		across, perLeaf int
	}{{"small", 3, 5}, {"huge", 25, 2}} {
		l := newLab(b)
		for i := range size.across * size.across * size.across {
			folder := fmt.Sprintf("%s/%d/%d/%d", l.project, i%size.across, i/size.across%size.across, i/size.across/size.across)
			l.must(os.MkdirAll(folder, 0o700))
			for j := range size.perLeaf {
				l.must(os.WriteFile(fmt.Sprintf("%s/%d.go", folder, j), nil, 0o600))
			}
		}
		l.setenv("PATH", os.Getenv("PATH"))
		l.request.Transcripts = []string{l.path("~/.claude/projects/app/s.jsonl")}
		b.Run(size.name+"/warm", func(b *testing.B) {
			l.plan()
			for b.Loop() {
				l.plan()
			}
		})
		b.Run(size.name+"/cold", func(b *testing.B) {
			for b.Loop() {
				fixture.Must((&Planner{Closed: l.planner.Closed}).Plan(l.requestFor()))(b)
			}
		})
	}
}
