package gui

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tenterhook/tenterhook/gui/internal/kit"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
)

// reviewPage is one package as it was when the user opened it. A later change
// alters a status or disables a button where it stands, and moves nothing.
type reviewPage struct {
	w      *Window
	screen *reviewScreen
	plugin *engine.Plugin
	// candidate is set when the package is an update that is not installed yet.
	candidate   *engine.Candidate
	reviewer    *review.Reviewer
	cards       []*card
	settings    *settingsView
	permissions *permissionsView
	requests    *requestsView
	// ready is whether all of it has been on screen long enough to be meant.
	ready, busy bool

	view, body                  *fyne.Container
	note                        markLine
	reach                       *kit.Badge
	next, keep, reject, approve *kit.Button
}

func newReviewPage(s *reviewScreen, plugin *engine.Plugin, candidate *engine.Candidate, shown []engine.Capability) *reviewPage {
	w := s.w
	p := &reviewPage{w: w, screen: s, plugin: plugin, candidate: candidate, reviewer: review.New(plugin, w.options.Env), note: newMarkLine()}
	for _, c := range shown {
		p.cards = append(p.cards, &card{page: p, Capability: c, terms: c.Terms, describedOn: c.Terms.String()})
	}
	p.settings, p.permissions, p.requests = w.newSettingsView(), w.newPermissionsView(p.editPermissions), w.newRequestsView(p.answerRequest)
	p.reach = kit.NewBadge(widestReach(shown))
	p.next, p.reject, p.approve = kit.NewButton("Next", p.moveOn), kit.NewButton("Reject", p.rejectAll), kit.NewButton("Approve", p.approveAll).Primary()
	p.keep = kit.NewButton("Reject update", p.rejectUpdate)
	var badges []fyne.CanvasObject
	if len(shown) > 0 {
		badges = append(badges, p.reach.Container)
	}
	if candidate != nil {
		p.reject.Text, p.approve.Text, badges = "Not now", "Approve update", append(badges, kit.NewBadge(updateMark).Container)
	} else if len(shown) > 1 {
		// The count is in the note, so that the buttons keep their size and place.
		p.reject.Text, p.approve.Text = "Reject all", "Approve all"
	}
	p.body = kit.Column(12, w.pluginHeading(plugin, badges...))
	footer := kit.On(&kit.Panel{Fill: kit.Surface}, kit.Pad(20, 11, kit.Row(8, kit.Grow(p.note.view), p.next, p.keep, p.reject, p.approve)))
	scroller := readable(p.body)
	p.view = kit.Column(0, kit.Grow(scroller), kit.Rule(), footer)

	isOpen := func() bool { return s.page == p }
	background(w, func() dossier { return readDossier(p.reviewer, plugin, candidate, shown) }, func(d dossier) {
		if isOpen() {
			w.gradually(scroller, p.body, p.sections(d), isOpen, func() {
				w.after(0, w.relayout)
				w.after(w.settleTime, func() {
					p.ready = true
					p.update()
				})
			})
		}
	})
	return p
}

// sections are in the order of reading: what is new, what each part does, the files.
func (p *reviewPage) sections(d dossier) (items []func() fyne.CanvasObject) {
	add := func(item fyne.CanvasObject) { items = append(items, func() fyne.CanvasObject { return item }) }
	addFiles := func(files fileSet) {
		for i := range files.previews {
			items = append(items, func() fyne.CanvasObject { return p.w.filePreview(files, i) })
		}
	}
	if d.err != nil {
		add(kit.Callout(kit.Danger, kit.Bullet(kit.Warning, kit.Danger, kit.Text(sentence(d.err.Error())))))
	}
	if !p.plugin.Enabled {
		add(kit.Callout(kit.Muted, kit.Bullet(kit.Dash, kit.Muted, kit.Text("This plugin is disabled. What you approve runs once you enable it."))))
	}
	add(p.requests.view)
	if p.candidate == nil {
		add(whichRuns(p.plugin))
	}
	if d.change != nil {
		add(changeSummary(*d.change))
		if count := len(d.changed.entries); count > 0 {
			add(section(review.Count(count, "changed file"), p.w.browseButton(d.changed)))
			addFiles(d.changed)
			add(optional(count > len(d.changed.previews), kit.Text(fmt.Sprint(count-len(d.changed.previews), " more are not shown here: Browse has them all.")).In(kit.Muted).Wrap()))
		}
	}
	add(p.permissions.view)
	if d.change != nil {
		add(optional(len(p.cards) > 0, section("What it does now")))
	} else {
		add(optional(len(p.sheet()) > 0, section("What it does")))
	}
	for i, c := range p.cards {
		items = append(items, func() fyne.CanvasObject { return c.build(d.summaries[i]) })
	}
	if p.candidate == nil {
		add(p.settings.view)
	}
	add(section(review.Count(len(d.files.entries), "file")+" in the package", p.w.browseButton(d.files)))
	addFiles(d.files)
	return items
}

func changeSummary(change review.Change) fyne.CanvasObject {
	since := "since " + review.Version(change.Baseline)
	tone, headline := kit.Novel, "Changed "+since+", and asks for nothing more"
	if len(change.AsksForMore) > 0 {
		tone, headline = kit.Caution, "Asks for more "+since
	}
	code := "No code has changed"
	if change.CodeChanged {
		code = "Its code has changed"
	}
	return kit.Callout(tone, kit.Text(headline).Strong().In(tone).Wrap(),
		bullets(kit.Plus, tone, change.AsksForMore), bullets(kit.Pencil, kit.Muted, append([]string{code}, change.Declared...)))
}

// outdated reports whether the page no longer shows what a decision would be about.
func (p *reviewPage) outdated() bool {
	if p.candidate != nil {
		return p.w.updates[p.plugin.ID] != p.candidate
	}
	now := p.w.state.plugin(p.plugin.ID)
	return now == nil || now.Digest != p.plugin.Digest || slices.ContainsFunc(p.cards, func(c *card) bool {
		_, current := c.in(now)
		return !current
	})
}

// open reports whether the page takes a decision now.
func (p *reviewPage) open() bool { return p.ready && !p.busy && !p.outdated() }

func (p *reviewPage) update() {
	outdated, open := p.outdated(), p.open()
	if now := p.w.state.plugin(p.plugin.ID); p.candidate == nil && !outdated {
		for _, c := range p.cards {
			current, _ := c.in(now)
			c.follow(current)
		}
		p.settings.set(now)
	}
	for _, c := range p.cards {
		c.update(open, outdated)
		c.describeAgain()
	}
	requests := p.w.state.requests[p.plugin.ID]
	p.requests.set(requests)
	p.permissions.set(p.plugin, p.sheet(), p.candidate == nil)
	p.reach.Set(widestReach(each(p.cards, (*card).offered)))
	toApprove, toReject := p.covered(true), p.covered(false)
	kit.EnableIf(p.approve, open && (p.candidate != nil || len(toApprove) > 0))
	kit.EnableIf(p.reject, open && (p.candidate != nil || len(toReject) > 0))
	now := p.w.state.plugin(p.plugin.ID)
	kit.ShowIf(p.keep, p.candidate == nil && review.UpdateWaits(p.plugin))
	kit.EnableIf(p.keep, open && now != nil && review.UpdateWaits(now))
	waiting := len(where(p.cards, func(c *card) bool { return c.offered().Undecided }))
	note, next := kit.Mark{Glyph: kit.Clock, Tone: kit.Muted, Word: fmt.Sprint(waiting, " waiting, not running")}, ""
	switch {
	case p.busy:
		note.Word = "Saving your decision…"
	case outdated && now == nil:
		note, next = kit.Mark{Glyph: kit.Warning, Tone: kit.Caution, Word: "It has been removed"}, "Close"
	case outdated:
		note, next = kit.Mark{Glyph: kit.Warning, Tone: kit.Caution, Word: "It changed after you opened it"}, "Reload"
	case p.candidate != nil:
		note.Word = "The installed version stays until you approve"
	case slices.ContainsFunc(p.cards, func(c *card) bool { return c.Undecided && c.Active() }):
		note.Word = "The approved copy still runs"
	case waiting == 0 && len(requests) > 0:
		note = requestsMark(len(requests))
		if len(p.cards) == 1 {
			// Beside a request, a bare Reject would read as its answer.
			p.reject.SetText("Reject the " + review.Kind(p.cards[0].Kind))
		}
		if other := p.screen.next(); other != nil && other.ID != p.plugin.ID {
			next = "Next"
		}
	case waiting == 0:
		if note, next = (kit.Mark{Glyph: kit.Tick, Tone: kit.Good, Word: "Nothing here waits"}), "Done"; p.screen.next() != nil {
			next = "Next"
		} else if h := p.w.headway(); h.approved && !h.connected {
			note, next = kit.Mark{Glyph: kit.Warning, Tone: kit.Caution, Word: "No agent yet"}, connectVerb
		}
	}
	p.note.set(note)
	p.next.SetText(next)
	kit.ShowIf(p.next, next != "")
}

func (p *reviewPage) moveOn() {
	if p.outdated() {
		p.screen.open(p.plugin.ID, nil)
	} else if p.screen.openNext(); p.next.Text == connectVerb {
		p.w.show(agentsName)
	}
}

// covered are the cards that the footer's Approve, or else its Reject, decides on.
func (p *reviewPage) covered(approve bool) []*card {
	return where(p.cards, func(c *card) bool {
		if p.candidate != nil {
			return review.CoveredByUpdate(c.offered())
		}
		return c.takes(approve) && review.CoveredByAll(c.offered(), len(p.cards))
	})
}

func (p *reviewPage) rejectUpdate() {
	if !p.open() {
		return
	}
	w, id := p.w, p.plugin.ID
	p.busy = true
	w.redraw()
	background(w, func() error { return errorOf(w.engine.RejectUpdate(id, p.plugin.Digest)) }, func(err error) {
		w.reload(func() {
			p.busy = false
			if w.succeeded("The update was not rejected", err) {
				w.toasts.say("Kept " + review.Version(p.plugin.InUse) + " of " + id)
				p.screen.openNext()
			}
			w.redraw()
		})
	})
}

func (p *reviewPage) approveAll() { p.approveThese(p.covered(true)) }

func (p *reviewPage) rejectAll() {
	switch {
	case !p.open():
	case p.candidate == nil:
		p.decide(false, p.covered(false))
	default:
		p.screen.openNext()
	}
}

// approveThese asks once more if any of them has no sandbox.
func (p *reviewPage) approveThese(cards []*card) {
	if !p.open() {
		return
	}
	var unconfined, warnings []string
	for _, c := range cards {
		if review.NeedsConfirmation(c.offered()) {
			unconfined = append(unconfined, c.ID+":  "+review.Runs(c.Capability.Capability))
			warnings = append(warnings, where(c.warnings, func(warning string) bool { return !slices.Contains(warnings, warning) })...)
		}
	}
	if len(unconfined) == 0 {
		p.decide(true, cards)
		return
	}
	p.w.confirm("Let "+p.plugin.ID+" run with no sandbox?", kit.Column(10, bullets(kit.Warning, kit.Caution, warnings), kit.Rule(), bullets(kit.Play, kit.Muted, unconfined)),
		"Approve with no sandbox", func() { p.decide(true, cards) })
}

// decide names the digest and the hashes on screen. If they are no longer the
// installed ones, the engine writes nothing.
func (p *reviewPage) decide(approve bool, cards []*card) {
	if p.busy || len(cards) == 0 && p.candidate == nil || p.candidate != nil && p.outdated() {
		return
	}
	w, id := p.w, p.plugin.ID
	options := review.AsSeen(p.plugin, each(cards, (*card).offered))
	p.busy = true
	if p.candidate != nil {
		delete(w.updates, id) // It is this decision's to discard.
	}
	w.redraw()
	background(w, func() error {
		switch {
		case p.candidate != nil:
			defer p.candidate.Discard()
			return errorOf(p.candidate.InstallAndApprove(w.lifetime, options))
		case approve:
			return errorOf(w.engine.Approve(w.lifetime, id, options))
		}
		return errorOf(w.engine.Reject(w.lifetime, id, options))
	}, func(err error) {
		w.reload(func() {
			p.busy = false
			if err != nil {
				w.fail("Nothing was decided", err)
			} else if p.candidate != nil && p.screen.page == p {
				p.screen.open(id, nil)
			}
			w.redraw()
		})
	})
}
