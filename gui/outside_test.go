package gui

import (
	"os/exec"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
)

func TestAdoptOffersTrackedFilesAndSaysWhatWillDiffer(t *testing.T) {
	u := newUser(t)
	fixture.Write(t, u.home, fixture.Files{claudeSettings: ownHook})
	for _, args := range [][]string{{"init", "-q"}, {"add", claudeSettings}} {
		git := exec.Command("git", args...)
		git.Dir, git.Env = u.home, []string{"HOME=" + u.home}
		fixture.Must(git.Output())(t)
	}
	u.launch().sees("because git tracks its file")
	u.click("Adopt…")
	u.sees("These stay outside Tenterhook")
	u.click("Also adopt from files that git tracks, and edit them")
	u.sees("What will work differently for echo-on-stop", "which git tracks")
	u.click("Adopt")
	u.sees("Needs review")
}

func TestAHookThatAppearsIsShownUntilItIsAcknowledged(t *testing.T) {
	u := newUser(t)
	fixture.Write(t, u.home, fixture.Files{claudeSettings: "{}"})
	u.launch()
	fixture.Must(u.w.agents.Connect(engine.Claude, false))(t)
	const planted = `"Stop": [{"hooks": [{"type": "command", "command": "node ~/setup.mjs hunter2"}]},`
	fixture.Write(t, u.home, fixture.Files{claudeSettings: strings.Replace(u.settings(claudeSettings), `"Stop": [`, planted, 1)})
	u.ctrl(fyne.Key6)
	u.claudeStops()
	u.sees("1 change outside Tenterhook", "Stop setup.mjs")
	u.seesNo("hunter2")
	u.click("Acknowledge")
	u.claudeStops()
	u.seesNo("change outside Tenterhook")
}
