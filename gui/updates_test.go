package gui

import (
	"testing"

	"fyne.io/fyne/v2"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// guardsAsked counts the hooks that a tool call runs.
func (u *user) guardsAsked() int {
	result := fixture.Must(u.cli.Dispatch(u.Context(), engine.Request{Payload: fixture.Payload("PreToolUse", nil)}))(u)
	return len(result.Terminals)
}

func TestAGuardThatAnUpdateTakesOutRunsUntilTheUserLetsItGo(t *testing.T) {
	u := newUser(t)
	dir := u.install(modules("a", 2, ""))
	u.approve("a")
	fixture.Write(t, dir, modules("a", 1, ""))
	u.launch().click("Check for updates")
	u.sees("h2 is removed", "The update takes it out. If you approve the update, it stops running.")
	u.click("Not now")

	u.update("a", dir, nil)
	u.notice()
	u.ctrl(fyne.Key2)
	u.sees("stays in use until you decide", "h1", "The approved copy from version", "h2", "The approved copy from version")
	u.ctrl(fyne.Key5)
	u.sees("2 can run now")
	u.ctrl(fyne.Key1)
	u.sees("stays in use until you decide", "h1", "h2", "Taken out", "The approved copy still runs")
	if asked := u.guardsAsked(); asked != 2 {
		t.Errorf("while the update waits, %d guards are asked; want both", asked)
	}
	u.click("Approve all")
	u.seesNo("It changed after you opened it")
	if asked := u.guardsAsked(); asked != 1 {
		t.Errorf("once the update is approved, %d guards are asked; want the one that it has", asked)
	}
}

func TestAnUpdateCanBeRejectedAndTheApprovedVersionKept(t *testing.T) {
	u := newUser(t)
	dir := u.install(modules("a", 2, ""))
	u.approve("a")
	approvedDigest := fixture.Must(u.cli.Plugin("a"))(t).Digest
	u.update("a", dir, modules("a", 1, ""))
	u.launch().click("Reject update")
	u.sees("Nothing waits for review")
	if plugin := fixture.Must(u.cli.Plugin("a"))(t); plugin.Digest != approvedDigest || u.guardsAsked() != 2 {
		t.Errorf("the package is %s with %d guards; want %s with 2", plugin.Digest, u.guardsAsked(), approvedDigest)
	}
}

func TestTermsAreShownAndCarriedOverToAnUpdate(t *testing.T) {
	u := newUser(t)
	dir := u.install(modules("a", 1, ""))
	terms := trustdb.Terms{OnFailure: manifest.FailAsk, Env: []string{"PANE"}}
	fixture.Must(u.cli.Approve(t.Context(), "a", engine.DecideOptions{Terms: terms}))(t)
	u.update("a", dir, fixture.Files{"README.md": "new"})
	u.launch().sees("Your terms: on_failure=ask env=PANE. They carry over from your last approval.")
	u.click("Approve")
	if got := fixture.Must(u.cli.Plugin("a"))(t).Capabilities[0]; !got.IsApproved() || got.Terms.String() != terms.String() {
		t.Errorf("the update is %s on the terms %q; want it approved on %q", got.Status, got.Terms, terms)
	}
}
