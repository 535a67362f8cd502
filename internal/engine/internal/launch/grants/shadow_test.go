//go:build linux

package grants

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/reach"
)

const shadow = "~/.tenter/confined/demo/home"

func (l *lab) isRefused(script string, want reach.Permission) {
	l.Helper()
	if got := l.run(script); !slices.Equal(got.permissions(), []reach.Permission{want}) {
		l.Errorf("%s was refused %v, expected it to need %s", script, got.refusals, want)
	}
}

func TestNewStateLandsInTheShadow(t *testing.T) {
	l := newLab(t)
	l.write(fixture.Files{"xdg/config/other": "", ".cache/pip/x": ""})
	l.setenv("XDG_CONFIG_HOME", "~/xdg/config")
	for _, folder := range strings.Fields(`~/.foo ~/.claude/foo ~/.config/foo ~/.local/state/foo ~/.cache/pip "$XDG_CONFIG_HOME"/foo`) {
		l.works("mkdir -p " + folder + " && echo kept > " + folder + "/state")
		l.prints("cat "+folder+"/state", "kept")
	}
	for _, folder := range []string{"~/.foo", "~/.claude/foo", "~/.config/foo", "~/.cache/pip", "~/xdg/config/foo"} {
		l.holds(folder+"/state", "")
	}
	l.prints(`echo "$HOME"; cat "$XDG_CACHE_HOME/pip/state"`, shadow+"\nkept")
	l.request.Guard = true
	l.prints(`echo "$HOME"; cat "$XDG_CACHE_HOME/pip/state"`, "~\nkept")
}

func TestTheShadowFollowsTheRealHome(t *testing.T) {
	l := newLab(t)
	l.works("mkdir ~/.foo && touch ~/.foo/state && test ! -e ~/.rules")
	l.write(fixture.Files{".rules": "rules", ".foo/rules": "rules", ".claude/rules": "rules"})
	l.isRefused("cat ~/.rules", "read:~/.rules")
	l.isRefused("cat ~/.claude/rules", "read:~/.claude/rules")
	l.isRefused("cat ~/.foo/rules ~/.foo/state", "read:~/.foo")
	l.prints("cat ~/.foo/rules ~/.foo/state", "rules", "read:~/.foo")
	l.must(os.Remove(l.path("~/.rules")))
	l.prints("echo own > ~/.rules; cat ~/.rules", "own")
}

func TestPlantedLinksLeadARefreshNowhere(t *testing.T) {
	l := newLab(t)
	l.plan()
	l.shell(`cd ` + shadow + ` && rm -r .config .claude .bashrc && ln -s ~/Documents .config && mkfifo .claude && ln -s ~/.ssh .bashrc &&
		ln -s ~/Documents .foo && mkdir .bar && ln -s ~/.ssh .bar/keys && mkfifo .bar/pipe && echo kept > .bar/state`)
	l.plan("write:~/.foo", "write:~/.bar")
	for folder, want := range map[string]int{"~/Documents": 1, "~/.ssh": 1, "~/.bar": 1, shadow + "/.config": 1} {
		if got := fixture.Must(os.ReadDir(l.path(folder)))(t); len(got) != want {
			t.Errorf("after a refresh, %s holds %v, expected %d entries", folder, got, want)
		}
	}
	for _, name := range []string{".bashrc", ".foo", ".bar"} {
		if got, _ := os.Readlink(l.path(shadow + "/" + name)); got != l.path("~/"+name) {
			t.Errorf("the shadow's %s leads to %q, expected the real one", name, got)
		}
	}
}

func TestAWriteGrantLandsInTheRealHome(t *testing.T) {
	l := newLab(t)
	l.works("mkdir -p ~/.foo/logs && echo 1 > ~/.foo/logs/a", "write:~/.foo/logs")
	l.works("mkdir -p ~/.local/state/foo && echo 2 > ~/.local/state/foo/a", "write:~/.local/state/foo")
	l.works("echo 3 > ~/.claude/foo.tmp && mv ~/.claude/foo.tmp ~/.claude/foo.json", "write:~/.claude/foo.json")
	l.works("mkdir -p ~/.cache/foo && echo 4 > ~/.cache/foo/a", "write:~/.cache/foo")
	for file, want := range map[string]string{
		"~/.foo/logs/a": "1", "~/.local/state/foo/a": "2", "~/.claude/foo.json": "3", "~/.cache/foo/a": "4",
	} {
		l.holds(file, want)
	}
}

func TestAGrantMovesPrivateStateAndLosesNothing(t *testing.T) {
	l := newLab(t)
	l.works("mkdir -p ~/.foo/logs ~/.bar && echo old > ~/.foo/logs/a && echo private > ~/.foo/both")
	l.works("echo x > ~/.bar/a && echo y > ~/.bar/b")
	l.write(fixture.Files{".foo/both": "real\n"})
	l.prints("cat ~/.foo/logs/a ~/.foo/both ~/.bar/a ~/.bar/b", "old\nreal\nx\ny", "write:~/.foo", "write:~/.bar/a")
	for file, want := range map[string]string{"~/.foo/logs/a": "old", "~/.foo/both": "real", "~/.bar/a": "x", "~/.bar/b": ""} {
		l.holds(file, want)
	}
	aside := fixture.Must(filepath.Glob(l.request.Private + "/set-aside/*/.foo/both"))(t)
	if len(aside) != 1 {
		t.Fatalf("the private file that was in the way is at %q, expected it to be set aside once", aside)
	}
	l.holds(aside[0], "private")
}

func TestAWideGrantMovesNothingThatItDoesNotAllow(t *testing.T) {
	l := newLab(t)
	l.works("mkdir ~/.aws ~/.codex && echo x | tee ~/.aws/config ~/.codex/hooks.json ~/.foo")
	l.plan("write:~")
	for file, want := range map[string]string{"~/.foo": "x", "~/.aws/config": "", "~/.codex/hooks.json": ""} {
		l.holds(file, want)
	}
}

func TestAGuardIsToldOfStateInTheShadow(t *testing.T) {
	l := newLab(t)
	l.works("mkdir -p ~/.claude/demo && echo frozen > ~/.claude/demo/mode")
	l.request.Guard = true
	l.isRefused("test -e ~/.claude/demo/mode", "write:~/.claude/demo")
	l.works("test ! -e ~/.claude/other")
	l.prints("cat ~/.claude/demo/mode", "frozen", "write:~/.claude/demo")
}

func TestRelease(t *testing.T) {
	l := newLab(t)
	l.link("~/.local", "dotfiles/local")
	l.write(fixture.Files{"dotfiles/local/x": ""})
	l.request.OwnData = true
	l.works(`mkdir -p ~/.local/state/foo ~/.codex ~/.cache/foo && ln -s /etc ~/.link &&
		echo x | tee ~/.local/state/foo/a ~/.claude/foo ~/.cache/foo/a ~/.bash_profile ~/.codex/hooks.json ~/../data/new`)
	for range 2 {
		l.must(l.planner.Release(l.requestFor()))
	}
	for file, want := range map[string]string{
		"~/dotfiles/local/state/foo/a": "x", "~/.claude/foo": "x", "~/.cache/foo/a": "x", "~/.tenter/data/demo/new": "x",
		"~/.bash_profile": "", "~/.codex/hooks.json": "", "~/.link/passwd": "", "~/.claude/settings.json": "{}",
	} {
		l.holds(file, want)
	}
}

func TestOwnData(t *testing.T) {
	l := newLab(t)
	l.request.OwnData = true
	l.setenv("DATA", OwnDataIn(l.request.Private))
	l.prints(`echo new > "$DATA/new"; cat "$DATA/saved"`, "saved")
	l.holds("~/.tenter/data/demo/new", "")
	l.isRefused(`echo changed > "$DATA/saved"`, "write:${data}")
	l.works(`mkdir "$DATA/logs" && echo 1 > "$DATA/logs/a"`, "write:${data}/logs")
	l.holds("~/.tenter/data/demo/logs/a", "1")

	l.request.OwnData = false
	l.plan("write:${data}")
	l.holds("~/.tenter/data/demo/new", "new")
}

func TestConcurrentRefreshes(t *testing.T) {
	l := newLab(t)
	for round := range 10 {
		state := fmt.Sprintf(".state%d", round)
		l.write(fixture.Files{fmt.Sprintf(".new%d", round): "", shadow[2:] + "/" + state + "/a/b": "kept"})
		var runs sync.WaitGroup
		for range 6 {
			runs.Go(func() {
				// Each has its own planner, as separate programs do.
				if _, err := (&Planner{Closed: l.planner.Closed}).Plan(l.requestFor(reach.PermitWrite("~/" + state))); err != nil {
					t.Error("a refresh beside others failed:", err)
				}
			})
		}
		runs.Wait()
		l.holds("~/"+state+"/a/b", "kept")
		l.holds(shadow+"/"+state+"/a/b", "kept")
	}
}
