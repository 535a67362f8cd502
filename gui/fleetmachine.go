package gui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"github.com/tenterhook/tenterhook/gui/internal/kit"
	"github.com/tenterhook/tenterhook/internal/report"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/reach"
)

// openMachine shows one report: its findings, and then its plugins, from the one
// that was clicked, if any, through the oddest to the usual.
func (f *fleetView) openMachine(m *report.Machine, clicked string) {
	w, totals := f.w, m.Totals()
	page := kit.Column(10, kit.Column(2,
		kit.Text(fmt.Sprintf("%s, %d to review. %s can run now: %s.",
			review.Count(len(m.Plugins), "plugin"), totals.Waiting, review.Count(totals.Running, "part"), totals.InWords())).Wrap(),
		kit.Text(safetext.Line(m.Confining())).Wrap(),
		kit.Small(w.shorten(safetext.Line(m.System+"  ·  reported "+m.CreatedAt.Local().Format(time.DateTime)+"  ·  "+m.File))).Wrap()))
	items := []func() fyne.CanvasObject{func() fyne.CanvasObject {
		if len(m.Findings) == 0 {
			return kit.Bullet(kit.Tick, kit.Good, kit.Text("This machine reports no findings."))
		}
		return kit.Callout(kit.Caution, kit.Text(review.Count(len(m.Findings), "finding")).Strong().In(kit.Caution),
			bullets(kit.Warning, kit.Caution, each(m.Findings, func(found report.Finding) string { return sentence(safetext.Line(found.Message)) })))
	}}
	norms := where(f.Plugins, func(norm report.Norm) bool { return m.Standings[norm.ID] != report.Absent })
	slices.SortStableFunc(norms, func(a, b report.Norm) int {
		return cmp.Or(oneIf(b.ID == clicked)-oneIf(a.ID == clicked), cmp.Compare(m.Standings[b.ID], m.Standings[a.ID]))
	})
	for _, norm := range norms {
		items = append(items, func() fyne.CanvasObject { return kit.Settle(reportedPlugin(m, norm)) })
	}
	scroller := kit.Scroller(page)
	d := w.openLarge(safetext.Line(m.Name()), scroller)
	w.gradually(scroller, page, items, d.Visible, func() {})
}

// reportedPlugin sets a machine's copy of a plugin against the usual one.
func reportedPlugin(m *report.Machine, norm report.Norm) fyne.CanvasObject {
	standing := m.Standings[norm.ID]
	mark := standingMarks[standing]
	heading := kit.Row(8, kit.Grow(kit.Heading(safetext.Line(norm.ID)).Clip()), kit.NewBadge(mark).Container)
	copyOf := func(digest, version string, tone kit.Tone) fyne.CanvasObject {
		return kit.Mono(safetext.Line(digest + "  " + version)).In(tone).Wrap()
	}
	usual := fact("Usual", copyOf(norm.Digest, norm.Version, kit.Plain))
	plugin, installed := m.Plugin(norm.ID)
	if !installed {
		return kit.Card(heading, textFact("Installed", fmt.Sprint("Not installed, though ", norm.Installed, " machines have it")), usual)
	}
	var digestTone kit.Tone
	if standing == report.OddDigest {
		digestTone = mark.Tone
	}
	here := copyOf(plugin.Digest, plugin.Version, digestTone)
	decisions := each(plugin.Capabilities, func(c report.Capability) string {
		words := c.ID + ": " + review.StatusWord(c.Status)
		if c.Decision != nil {
			words += fmt.Sprintf(" (last decided by %s, %s)", c.Decision.User, c.Decision.Time.Local().Format("2 Jan 2006"))
		}
		used := c.InUse()
		words = strings.TrimSpace(words+". "+c.Meanwhile()) + " " + used.Touches + "."
		if len(used.Allow) > 0 {
			words += " Allowed: " + strings.Join(each(used.Allow, func(p reach.Permission) string { return string(p) }), ", ") + "."
		}
		return safetext.Line(words)
	})
	return kit.Card(heading, kit.Column(5,
		fact("Installed", here), optional(standing == report.OddDigest, usual), textFact("From", safetext.Line(plugin.Source)),
		optional(standing == report.OddDecision, kit.Column(5, textFact("Decisions", safetext.Line(plugin.Decisions())), textFact("Usually",
			safetext.Line(norm.Decisions)))),
		optional(!plugin.Enabled, textFact("State", "Disabled"))), bullets(kit.Play, kit.Muted, decisions))
}
