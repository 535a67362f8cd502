package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/internal/report"
	"github.com/tenterhook/tenterhook/internal/report/reporttest"
	"github.com/tenterhook/tenterhook/trustdb"
)

func TestOddMachinesComeFirst(t *testing.T) {
	dir := t.TempDir()
	err := reporttest.Write(dir, 12, func(machine int, r *report.Report) {
		switch machine {
		case 3:
			r.Plugins = append(r.Plugins, report.Plugin{ID: "extra"})
		case 4:
			r.Plugins = r.Plugins[1:]
		case 5:
			r.Plugins[2].Capabilities[0].Decision.Detail = "on_failure=continue"
		case 6:
			r.Plugins[2].Capabilities[1].Status = trustdb.TrustedDisabled
		case 7:
			r.Plugins[13].Digest = "sha256:other"
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	usual := fixture.Read(t, dir+"/host-000.json")
	fixture.Write(t, dir, fixture.Files{
		"host-000.json": "\uFEFF" + strings.ReplaceAll(usual, "\n", "\r\n"),
		"old/0.json":    strings.Replace(strings.Replace(usual, `"created_at": "2026`, `"created_at": "2020`, 1), "plugin-00", "gone", 1),
		"other.json":    "{}", "newer.json": `{"schema": 2}`, "cut.json": usual[:100],
	})
	fleet := fixture.Must(report.OpenFleet(dir))(t)
	var got string
	for _, machine := range fleet.Machines[:6] {
		got += fmt.Sprint(machine.Machine, " ", machine.Worst(), "; ")
	}
	if want := "host-007 other digest; host-005 other decision; host-006 other decision; host-004 missing; host-003 rare; host-000 usual; "; got != want {
		t.Errorf("got %s", got)
	}
	if len(fleet.Machines) != 12 || len(fleet.Skipped) != 4 || len(fleet.Plugins) != 21 || fleet.Plugins[0].ID != "plugin-13" || fleet.Plugins[1].ID != "plugin-02" {
		t.Errorf("%d machines; skipped %q; plugins %+v", len(fleet.Machines), fleet.Skipped, fleet.Plugins)
	}
}

func BenchmarkOpenFleetOf500(b *testing.B) {
	dir := b.TempDir()
	if err := reporttest.Write(dir, 500, reporttest.OneOddDigest); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if first := fixture.Must(report.OpenFleet(dir))(b).Machines[0]; first.Machine != "host-317" {
			b.Fatal(first.Machine)
		}
	}
}
