package engine_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/trustdb"
)

// testdata/home-v1 was written by release 0.1.0 and is never made again: every
// later release must open it whole, and find no approval in it that was not there.
func TestOpensAHomeOfFormat1(t *testing.T) {
	t.Parallel()
	home := fixture.Home(t)
	if err := os.CopyFS(home, os.DirFS("testdata/home-v1")); err != nil {
		t.Fatal(err)
	}
	d := deskAt(t, home)
	var got string
	for _, plugin := range fixture.Must(d.Plugins())(t) {
		hook := plugin.Capabilities[0]
		got += fmt.Sprintln(hook.Name(), hook.Status, hook.OnFailure, len(plugin.Capabilities), plugin.Previous != nil, plugin.Source)
	}
	const want = "guard:shell trusted_enabled ask 1 true /opt/plugins/guard\n" +
		"lint:pre-tool-use-echo modified continue 1 true /opt/plugins/shop/lint\n" +
		"notes:note trusted_disabled continue 2 false /opt/plugins/notes\n"
	if got != want {
		t.Errorf("got\n%s", got)
	}
	got = fmt.Sprint(len(fixture.Must(d.Audit(0))(t)), fixture.Must(d.VerifyAudit())(t), fixture.Must(d.Workspaces())(t),
		fixture.Must(d.Marketplaces())(t)[0].Entries[0].Name, fixture.Must(d.Runs(engine.RunFilter{}))(t)[0].Reason)
	if got != "12 [] [/opt/plugins/project]linttwo blue " {
		t.Errorf("got %q", got)
	}
	d.env = append(d.env, "PANE=7")
	if got := d.preTool(fixture.Keys{"session_id": "new"}); got.Decision.BlockReason != "two blue 7" || len(got.Terminals) != 1 {
		t.Errorf("%+v", got.Document)
	}
	if back := fixture.Must(d.Rollback("lint"))(t); back.Capabilities[0].Status != trustdb.TrustedEnabled {
		t.Errorf("after a rollback: %+v", back.Capabilities[0])
	}
}
