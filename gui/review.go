package gui

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tenterhook/tenterhook/gui/internal/kit"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
)

const connectVerb = "Connect an agent"

// reviewScreen lists the plugins that wait, beside the page of one. Only the user
// changes that page: nothing that another program does replaces it.
type reviewScreen struct {
	w       *Window
	frame   *either
	summary *kit.Label
	list    *kit.List[*engine.Plugin]
	detail  *fyne.Container
	page    *reviewPage
}

func newReviewScreen(w *Window) screen {
	s := &reviewScreen{w: w, summary: kit.Text("").In(kit.Muted).Clip(), detail: kit.Grow(nil)}
	s.list = w.newPluginList(func(p *engine.Plugin) { s.open(p.ID, nil) })
	s.frame = newEither(listAndDetail(kit.Column(0, kit.Title(reviewName), s.summary), s.list, nil, s.detail))
	return s
}

func (s *reviewScreen) view() fyne.CanvasObject { return s.frame.view }

// waitingCount counts each capability and request that waits, and each update.
func (w *Window) waitingCount() int { return w.state.waitingTotal() + len(w.updates) }

func (w *Window) waits(id string) bool { return w.state.waitingOf(id) > 0 || w.updates[id] != nil }

func (s *reviewScreen) update() {
	w := s.w
	if s.page != nil {
		s.page.update()
	}
	if s.frame.unreadable(w.state) {
		return
	}
	isOpen := func(p *engine.Plugin) bool { return s.page != nil && s.page.plugin.ID == p.ID }
	s.list.Set(where(w.state.plugins, func(p *engine.Plugin) bool { return w.waits(p.ID) || isOpen(p) }))
	s.list.Mark(isOpen)
	if s.summary.Set("Nothing waits"); w.waitingCount() > 0 {
		s.summary.Set(fmt.Sprint(w.waitingCount(), " waiting for you"))
	}
	switch {
	case s.page != nil:
		s.frame.showContent()
	case len(s.list.Items()) > 0:
		s.frame.showContent()
		kit.Fill(s.detail, kit.Empty(kit.Inbox, "Something new waits for you", "Nothing runs, or gets a permission, until you say so.",
			kit.NewButton("Start the review", s.openNext).Primary()))
	case len(w.state.plugins) == 0:
		s.frame.instead(fmt.Sprint("welcome", w.samples), w.welcome)
	case w.checkup.unconnected():
		s.frame.showEmpty(kit.Link, "Nothing waits for review", "No agent is connected yet, so what you approve guards nothing.",
			kit.NewButton(connectVerb, func() { w.show(agentsName) }).Primary(), kit.NewButton("See your plugins", func() { w.show(pluginsName) }), kit.NewButton("Check for updates", w.checkUpdates))
	default:
		s.frame.showEmpty(kit.Tick, "Nothing waits for review", "New and changed hooks appear here, and do not run until you approve them.",
			kit.NewButton("See your plugins", func() { w.show(pluginsName) }), kit.NewButton("Check for updates", w.checkUpdates))
	}
}

// enter leaves a page that has nothing more to decide.
func (s *reviewScreen) enter() {
	if s.page == nil || !s.page.busy && (s.page.outdated() || !s.w.waits(s.page.plugin.ID)) {
		s.openNext()
	}
}

// next is the first plugin that waits after the open one, or nil.
func (s *reviewScreen) next() *engine.Plugin {
	waiting := where(s.w.state.plugins, func(p *engine.Plugin) bool { return s.w.waits(p.ID) })
	if len(waiting) == 0 {
		return nil
	}
	return waiting[max(slices.IndexFunc(waiting, func(p *engine.Plugin) bool { return s.page != nil && p.ID > s.page.plugin.ID }), 0)]
}

func (s *reviewScreen) openNext() {
	if next := s.next(); next != nil {
		s.open(next.ID, nil)
		return
	}
	s.page = nil
	s.w.redraw()
}

// open shows a plugin's capabilities that pass pick. With no pick, it shows its
// update, or else what waits, or else all that takes a decision.
func (s *reviewScreen) open(id string, pick func(engine.Capability) bool) {
	plugin := s.w.state.plugin(id)
	if plugin == nil {
		s.openNext()
		return
	}
	var update *engine.Candidate
	shown := review.Shown(plugin)
	switch {
	case pick != nil:
		shown = where(plugin.Capabilities, pick)
	case s.w.updates[id] != nil:
		update = s.w.updates[id]
		plugin, shown = update.Plugin, where(update.Capabilities, engine.Capability.Reviewable)
	}
	s.page = newReviewPage(s, plugin, update, shown)
	kit.Fill(s.detail, s.page.view)
	s.w.redraw()
}

// review goes to a plugin's page, or with some capabilities to those alone.
func (w *Window) review(id string, only ...engine.Capability) {
	var pick func(engine.Capability) bool
	if len(only) > 0 {
		pick = func(c engine.Capability) bool { return slices.ContainsFunc(only, sameAs(c)) }
	}
	w.show(reviewName).(*reviewScreen).open(id, pick)
}

func sameAs(c engine.Capability) func(engine.Capability) bool {
	return func(other engine.Capability) bool { return other.Kind == c.Kind && other.ID == c.ID }
}
