package gui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/tenterhook/tenterhook/gui/internal/kit"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/report"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/internal/safetext"
)

// standingMarks leave the usual quiet, so that only a difference has colour.
var standingMarks = map[report.Standing]kit.Mark{
	report.Absent:      {Tone: kit.Muted},
	report.Usual:       {Glyph: kit.Checked, Tone: kit.Muted, Word: "Usual"},
	report.Rare:        {Glyph: kit.Plus, Tone: kit.Accent, Word: "Rare"},
	report.Missing:     {Glyph: kit.Dash, Tone: kit.Caution, Word: "Missing"},
	report.OddDecision: {Glyph: kit.Pencil, Tone: kit.Novel, Word: "Other decision"},
	report.OddDigest:   {Glyph: kit.Warning, Tone: kit.Danger, Word: "Other digest"},
}

// fleetView is machines by plugins. It takes the place of this machine on Trust.
type fleetView struct {
	*report.Fleet
	w      *Window
	view   fyne.CanvasObject
	search *kit.Entry
	table  *kit.Table
	shown  []*report.Machine
}

// The table's columns before those of the plugins.
const machineColumn, findingsColumn, leadingColumns = 0, 1, 2

func (s *trustScreen) askFleet() {
	w := s.w
	folder := kit.NewEntry("A folder of reports").Holding(w.shorten(s.fleetDir))
	open := kit.NewButton("Open", func() { s.openFleet(w.typedPath(folder)) }).Primary()
	needs(open, folder)
	w.ask("Open a fleet", kit.Column(10,
		kit.Text(`Gather a JSON report from each machine in one folder. Export makes one, and so does "tenter report --json".`).In(kit.Muted).Wrap(),
		kit.Row(6, kit.Grow(folder), w.folderButton(folder))), open, folder)
}

func (s *trustScreen) openFleet(dir string) {
	s.fleetDir = dir
	task(s.w, "Reading the reports", func(ctx context.Context, _ engine.Progress) (*report.Fleet, error) {
		fleet, err := report.OpenFleet(dir)
		return fleet, cmp.Or(err, ctx.Err())
	}, func(fleet *report.Fleet, err error) {
		if s.w.succeeded("The fleet was not opened", err) {
			s.setFleet(newFleetView(s, fleet, dir))
		}
	})
}

func newFleetView(s *trustScreen, fleet *report.Fleet, dir string) *fleetView {
	w := s.w
	f := &fleetView{Fleet: fleet, w: w, shown: fleet.Machines}
	// A plugin that is rare or missing somewhere must not be out of view either.
	striking := map[string]int{}
	for _, m := range f.Machines {
		for id, standing := range m.Standings {
			striking[id] |= oneIf(standing > report.Usual)
		}
	}
	slices.SortStableFunc(f.Plugins, func(a, b report.Norm) int { return striking[b.ID] - striking[a.ID] })
	f.buildTable()
	results := newEither(f.table)
	results.showContent()
	f.search = kit.NewSearch("Find a machine", func() {
		f.shown = where(f.Machines, func(m *report.Machine) bool { return matches(f.search.Text, m.Name()) })
		f.table.ScrollToTop()
		f.table.Refresh()
		if results.showContent(); len(f.shown) == 0 {
			results.showEmpty(kit.Compass, "No machine matches", "Try part of the machine's name or its user's name.")
		}
		w.relayout()
	})
	var key []kit.Mark
	for standing := report.OddDigest; standing > report.Absent; standing-- {
		key = append(key, standingMarks[standing])
	}
	grid := kit.Frame(kit.Column(0, kit.Grow(results.view), kit.Rule(), kit.Pad(14, 6, kit.Row(8, kit.Grow(legendOf(key)), kit.Wide(190, f.search)))))
	summary := kit.Text(review.Count(len(f.Machines), "machine") + " and " + review.Count(len(f.Plugins), "plugin") + ", from " + w.shorten(safetext.Line(dir)))
	f.view = titled("Fleet", summary, kit.Column(10, f.headline(), f.levels(), f.skipped(), kit.Grow(grid)),
		kit.NewButton("Read again", func() { s.openFleet(dir) }), kit.NewButton("Back to this machine", func() { s.setFleet(nil) }))
	return f
}

// headline counts the machines that stand out, and names the one that does most.
func (f *fleetView) headline() fyne.CanvasObject {
	differing, troubled, first := 0, 0, f.Machines[0]
	for _, m := range f.Machines {
		differing, troubled = differing+oneIf(m.Worst() > report.Usual), troubled+oneIf(len(m.Findings) > 0)
	}
	findings := "No machine reports a finding."
	if troubled > 0 {
		findings = "Findings are reported by " + review.Count(troubled, "machine") + "."
	}
	mark, title, detail := kit.Mark{Glyph: kit.Tick, Tone: kit.Good}, "Every machine has the same plugins, digests and decisions", findings
	switch {
	case differing > 0:
		mark = standingMarks[first.Worst()]
		verb := "differ"
		if differing == 1 {
			verb = "differs"
		}
		title = fmt.Sprintf("%d of %d machines %s from the rest", differing, len(f.Machines), verb)
		// The first plugin is the one in which the first machine differs most.
		detail = safetext.Line(first.Name()+": "+f.Plugins[0].ID) + ", " + strings.ToLower(mark.Word) + ". " + findings
	case troubled > 0:
		mark = kit.Mark{Glyph: kit.Warning, Tone: kit.Caution}
	}
	words := kit.Column(0, kit.Heading(title).In(mark.Tone).Clip(), kit.Text(detail).Clip())
	return kit.Callout(mark.Tone, kit.Row(10, kit.NewIcon(mark.Glyph, mark.Tone, 26), kit.Grow(words),
		optional(differing+troubled > 0, kit.NewButton("Open it", func() { f.openMachine(first, "") }))))
}

// levels says what holds in all that runs in the fleet, and how many machines cannot confine a process.
func (f *fleetView) levels() fyne.CanvasObject {
	words, mark := "Running on all machines together: "+f.Totals().InWords()+".", confinedMark
	var which fyne.CanvasObject
	if unable := f.Unconfinable(); len(unable) > 0 {
		title := review.Count(len(unable), "machine") + " cannot confine process hooks"
		reasons := each(unable, func(m *report.Machine) string { return m.Name() + ": " + m.CannotConfine })
		words, mark = words+" "+title+".", unsandboxedMark
		which = kit.NewButton("See which", func() { f.w.inform(title, f.w.notes(reasons)) })
	}
	return kit.Pad(11, 0, kit.Row(8, kit.Grow(kit.Bullet(mark.Glyph, mark.Tone, kit.Text(words))), which))
}

func (f *fleetView) skipped() fyne.CanvasObject {
	if len(f.Skipped) == 0 {
		return nil
	}
	title := "Skipped " + review.Count(len(f.Skipped), "file")
	why := kit.NewButton("See why", func() {
		f.w.inform(title, f.w.notes(f.Skipped), kit.Row(0, f.w.copyButton(strings.Join(each(f.Skipped, safetext.Line), "\n"))))
	})
	return kit.Pad(11, 0, kit.Row(8, kit.Grow(kit.Bullet(kit.Warning, kit.Caution, kit.Text(title+", so a machine may be left out."))), why))
}

func (f *fleetView) buildTable() {
	size := func() (int, int) { return len(f.shown), leadingColumns + len(f.Plugins) }
	f.table = kit.NewTable(size, f.newHeader, f.newCell, func(at kit.Cell) {
		if at.Row >= 0 && at.Row < len(f.shown) {
			f.openMachine(f.shown[at.Row], f.norm(at.Col).ID)
		}
	})
	f.table.SetWidth(machineColumn, 190)
	f.table.SetWidth(findingsColumn, 74)
	f.table.SetRowHeight(-1, 42)
}

// norm is zero for a column that is not a plugin's.
func (f *fleetView) norm(column int) (norm report.Norm) {
	if column -= leadingColumns; column >= 0 && column < len(f.Plugins) {
		norm = f.Plugins[column]
	}
	return norm
}

func (f *fleetView) newHeader() *kit.Recycled[int] {
	name, count := kit.Small("").Strong().Elide().Centre(), kit.Small("").Clip().Centre()
	return kit.Recycle(kit.Tall(1, kit.Row(0, kit.Grow(kit.Column(0, name, count)))), func(column int) {
		norm := f.norm(column)
		name.Set(cmp.Or(map[int]string{findingsColumn: "Findings"}[column], safetext.Line(norm.ID)))
		if count.In(kit.Muted).Set(fmt.Sprint("on ", norm.Installed)); norm.Odd > 0 {
			count.In(kit.Danger).Set(fmt.Sprintf("%d of %d differ", norm.Odd, norm.Installed))
		}
		kit.ShowIf(count, column >= leadingColumns)
	})
}

func (f *fleetView) newCell() *kit.Recycled[kit.Cell] {
	icon, word, name, wash := kit.NewIcon("", kit.Plain, 15), kit.Small("").Strong(), kit.Text("").Elide(), &kit.Panel{Washed: true, Radius: 6}
	status := kit.Row(4, icon, word)
	before, after := kit.Grow(name), kit.Spring()
	content := kit.On(wash, kit.Pad(8, 0, kit.Row(0, before, status, after)))
	return kit.Recycle(kit.Sized(func(fyne.Size) fyne.Size { return fyne.NewSize(124, 26) }, kit.Pad(1, 1, content)), func(at kit.Cell) {
		if at.Row >= len(f.shown) {
			return
		}
		machine, mark := f.shown[at.Row], standingMarks[report.Absent]
		kit.ShowIf(name, at.Col == machineColumn)
		kit.ShowIf(after, at.Col != machineColumn)
		switch {
		case at.Col == machineColumn:
			if worst := machine.Worst(); worst > report.Usual {
				mark = kit.Mark{Glyph: standingMarks[worst].Glyph, Tone: standingMarks[worst].Tone}
			}
			name.Set(safetext.Line(machine.Name()))
		case at.Col != findingsColumn:
			mark = standingMarks[machine.Standings[f.norm(at.Col).ID]]
		case len(machine.Findings) > 0:
			mark = kit.Mark{Glyph: kit.Warning, Tone: kit.Caution, Word: fmt.Sprint(len(machine.Findings))}
		}
		if wash.Fill, wash.Edge = mark.Tone, mark.Tone; mark.Tone == kit.Muted {
			wash.Fill, wash.Edge, mark.Word = "", "", ""
		}
		wash.Refresh()
		icon.Set(mark.Glyph, mark.Tone)
		word.In(mark.Tone).Set(mark.Word)
		kit.ShowIf(word, mark.Word != "")
	})
}
