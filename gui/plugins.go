package gui

import (
	"encoding/json"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tenterhook/tenterhook/gui/internal/kit"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/trustdb"
)

// pluginsScreen manages what is installed. Nothing on it approves: Details leads
// to Review, so its page is free to follow every change.
type pluginsScreen struct {
	w        *Window
	frame    *either
	summary  *kit.Label
	search   *kit.Entry
	list     *kit.List[*engine.Plugin]
	detail   *fyne.Container
	selected string
	// page is the body of the detail. It shows the plugin drawnID as it stood at
	// drawn, and turn counts how often it has been begun.
	scroller, page *fyne.Container
	drawnID, drawn string
	turn           int
	permissions    *permissionsView
	requests       *requestsView
}

func newPluginsScreen(w *Window) screen {
	s := &pluginsScreen{w: w, summary: kit.Text("").In(kit.Muted).Clip(), detail: kit.Grow(nil)}
	s.search = kit.NewSearch("Search", w.redraw)
	s.list = w.newPluginList(func(p *engine.Plugin) { w.openPlugin(p.ID) })
	actions := kit.Pad(10, 10, kit.Column(6, kit.NewButton("Check for updates", w.checkUpdates), kit.NewButton("Trusted workspaces", w.showWorkspaces)))
	s.frame = newEither(listAndDetail(kit.Column(10, kit.Column(0, kit.Title(pluginsName), s.summary), s.search), s.list, actions, s.detail))
	return s
}

func (s *pluginsScreen) view() fyne.CanvasObject { return s.frame.view }
func (s *pluginsScreen) searchField() *kit.Entry { return s.search }

func (w *Window) openPlugin(id string) {
	s := w.show(pluginsName).(*pluginsScreen)
	if !slices.ContainsFunc(s.list.Items(), func(p *engine.Plugin) bool { return p.ID == id }) {
		s.search.SetText("")
	}
	s.selected = id
	w.redraw()
}

func (s *pluginsScreen) update() {
	w := s.w
	if s.frame.unreadable(w.state) {
		return
	}
	if len(w.state.plugins) == 0 {
		s.frame.showEmpty(kit.Plug, "No plugins yet", "Install one from a folder, a zip or a URL, or drop it on this window.",
			kit.NewButton("Install…", func() { w.askInstall(installRequest{}) }).Primary(),
			kit.NewButton("Try a sample", func() { w.show(reviewName) }), kit.NewButton("Trusted workspaces", w.showWorkspaces))
		return
	}
	s.frame.showContent()
	s.summary.Set(fmt.Sprint(len(w.state.plugins), " installed"))
	found := where(w.state.plugins, func(p *engine.Plugin) bool { return matches(s.search.Text, p.ID, p.Definition.Description) })
	s.list.Set(found)
	if len(found) == 0 {
		s.page, s.drawn = nil, ""
		kit.Fill(s.detail, kit.Empty(kit.Compass, "No plugin matches", "Try fewer words, or look for it in Discover."))
		return
	}
	isSelected := func(p *engine.Plugin) bool { return p.ID == s.selected }
	plugin := found[max(slices.IndexFunc(found, isSelected), 0)]
	s.selected = plugin.ID
	s.list.Mark(isSelected)
	s.draw(plugin)
}

func (s *pluginsScreen) draw(plugin *engine.Plugin) {
	w := s.w
	if s.page == nil || s.drawnID != plugin.ID {
		save := func(edit review.Edit) { w.saveEdit(edit, nil) }
		s.page, s.permissions, s.requests = kit.Column(12), w.newPermissionsView(save), w.newRequestsView(save)
		s.scroller = readable(s.page)
		kit.Fill(s.detail, s.scroller)
	}
	s.requests.set(w.state.requests[plugin.ID])
	s.permissions.set(plugin, review.RunningSheet(plugin), !review.UpdateWaits(plugin))
	standing := []any{plugin.ID, plugin.Digest, w.pluginMark(plugin), plugin.InUse.Digest, plugin.Obstacle, plugin.InUse.Obstacle}
	standing = append(standing, plugin.Settings, plugin.Previous != nil, w.state.toReview[plugin.ID], review.RefusedNote(plugin))
	for _, c := range plugin.Capabilities {
		standing = append(standing, c.Hash, c.Status, c.InUse().Hash, c.Active(), c.Terms.String())
	}
	drawn, _ := json.Marshal(standing) // They are plain values.
	if string(drawn) == s.drawn {
		return
	}
	s.drawn, s.drawnID = string(drawn), plugin.ID
	settings := w.newSettingsView()
	settings.set(plugin)
	kit.Fill(s.page, w.pluginHeading(plugin, kit.NewBadge(w.pluginMark(plugin)).Container), s.actions(plugin),
		troubleOf(plugin), rejectedNote(plugin), s.refusedUpdate(plugin), s.requests.view, whichRuns(plugin),
		scopeOf(plugin), s.permissions.view, settings.view)
	s.turn++
	turn := s.turn
	w.gradually(s.scroller, s.page, s.parts(plugin), func() bool { return s.turn == turn && s.page != nil }, w.relayout)
}

// troubleOf is nil unless something keeps a whole package from loading.
func troubleOf(plugin *engine.Plugin) fyne.CanvasObject {
	for _, pkg := range []*engine.Package{plugin.InUse, plugin.Package} {
		if pkg.Obstacle.Blocks() {
			return kit.Callout(kit.Danger, kit.Bullet(kit.Warning, kit.Danger, kit.Text(sentence(review.InWindow(pkg.Obstacle)))))
		}
	}
	return nil
}

// whichRuns is nil unless an update waits.
func whichRuns(plugin *engine.Plugin) fyne.CanvasObject {
	if note := review.EditNote(plugin); note != "" {
		return kit.Callout(kit.Caution, kit.Bullet(kit.Pencil, kit.Caution, kit.Text(note)))
	}
	running := review.WhichPackageRuns(plugin)
	return optional(running != "", kit.Callout(kit.Muted, kit.Bullet(kit.Clock, kit.Muted, kit.Text(running))))
}

func scopeOf(plugin *engine.Plugin) fyne.CanvasObject {
	var limits []string
	for _, limit := range [][2]string{
		{"It loads while you trust ", plugin.Workspace}, {"It gets events only from ", plugin.OnlyAgent},
		{"It gets events only from inside ", plugin.OnlyProject},
	} {
		if limit[1] != "" {
			limits = append(limits, limit[0]+safetext.Line(limit[1]))
		}
	}
	return bullets(kit.Info, kit.Muted, limits)
}

func (s *pluginsScreen) actions(plugin *engine.Plugin) fyne.CanvasObject {
	w, id := s.w, plugin.ID
	verb := "Enable"
	if plugin.Enabled {
		verb = "Disable"
	}
	return kit.Flow(8,
		optional(w.state.toReview[id], kit.NewButton("Review it", func() { w.review(id) }).Primary()),
		s.decisionButton(plugin),
		kit.NewButton(verb, func() {
			w.change("It was not switched", verb+"d "+id, func() error { return errorOf(w.engine.SetEnabled(id, !plugin.Enabled)) })
		}),
		kit.NewButton("Files", func() { w.browsePlugin(plugin) }),
		optional(plugin.Previous != nil, kit.NewButton("Roll back…", func() { w.askRollback(plugin) })),
		kit.NewButton("Remove…", func() { w.askRemove(plugin) }))
}

// decisionButton leads to the page where a decision can be changed. It is nil while "Review it" does that.
func (s *pluginsScreen) decisionButton(plugin *engine.Plugin) fyne.CanvasObject {
	return optional(!s.w.state.toReview[plugin.ID], kit.NewButton("Approve or reject…", func() { s.w.review(plugin.ID) }))
}

// refusedUpdate is nil unless the user has refused one.
func (s *pluginsScreen) refusedUpdate(plugin *engine.Plugin) fyne.CanvasObject {
	w := s.w
	reconsider, offered := review.Find(review.Buttons(plugin), review.Reconsider)
	if !offered {
		return nil
	}
	button := kit.NewButton(reconsider.Label, func() {
		background(w, func() error { return errorOf(reconsider.Press(w.lifetime, w.engine)) }, func(err error) {
			w.reload(func() {
				if w.succeeded("The update was not brought back", err) {
					w.review(plugin.ID)
				}
			})
		})
	})
	return kit.Callout(kit.Muted, kit.Bullet(kit.Cross, kit.Muted, kit.Text(review.RefusedNote(plugin))), kit.Flow(8, button))
}

// rejectedNote is nil unless the whole plugin is rejected.
func rejectedNote(plugin *engine.Plugin) fyne.CanvasObject {
	const words = "You rejected this plugin, so Tenterhook gives none of it to any agent. It stays off through updates, until you approve it."
	return optional(plugin.Rejected, kit.Callout(kit.Muted, kit.Bullet(kit.Cross, kit.Muted, kit.Text(words))))
}

var stateMarks = map[review.State]kit.Mark{
	review.AllOn:          statusMarks[trustdb.TrustedEnabled],
	review.PartlyOn:       {Glyph: kit.Dash, Tone: kit.Muted},
	review.AllOff:         statusMarks[trustdb.TrustedDisabled],
	review.Disabled:       {Glyph: kit.Dash, Tone: kit.Muted},
	review.Unreviewed:     statusMarks[trustdb.ReviewNeeded],
	review.Edited:         statusMarks[trustdb.Modified],
	review.UpdateToReview: updateMark,
	review.HasRequests:    {Glyph: kit.Question, Tone: kit.Accent},
	review.CannotRun:      statusMarks[trustdb.Blocked],
	review.Damaged:        statusMarks[trustdb.Invalid],
}

// pluginMark sums up a plugin by what most needs the user.
func (w *Window) pluginMark(p *engine.Plugin) kit.Mark {
	state, words := review.StateOf(p, len(w.state.requests[p.ID]))
	mark := stateMarks[state]
	mark.Word = words
	return mark
}

// mostParts keeps the page of a plugin with hundreds of skills quick to scroll.
const mostParts = 60

// parts lists what a plugin declares, under a heading for each kind.
func (s *pluginsScreen) parts(plugin *engine.Plugin) (items []func() fyne.CanvasObject) {
	add := func(build func() fyne.CanvasObject) { items = append(items, build) }
	for rest := plugin.Capabilities; len(rest) > 0; {
		kind := rest[0].Kind
		group := where(rest, func(c engine.Capability) bool { return c.Kind == kind })
		rest = where(rest, func(c engine.Capability) bool { return c.Kind != kind })
		add(func() fyne.CanvasObject { return section(review.Count(len(group), review.Kind(kind))) })
		unlisted := 0
		for i, c := range group {
			if i >= mostParts && !c.NeedsReview {
				unlisted++
				continue
			}
			add(func() fyne.CanvasObject { return kit.Settle(s.part(plugin, c)) })
		}
		add(func() fyne.CanvasObject {
			return optional(unlisted > 0, kit.Text(fmt.Sprint(unlisted, " more that run no code are not listed here: Files has them all.")).In(kit.Muted).Wrap())
		})
	}
	for _, part := range plugin.Definition.Unsupported {
		add(func() fyne.CanvasObject {
			return kit.Bullet(kit.Dash, kit.Muted, kit.Text(safetext.Line(part.Name+" is inactive: "+part.Reason)).In(kit.Muted))
		})
	}
	return items
}

func (s *pluginsScreen) part(plugin *engine.Plugin, c engine.Capability) fyne.CanvasObject {
	w, about := s.w, review.Runs(c.Capability)
	switch {
	case review.Trouble(c).Blocks():
		about = sentence(c.Obstacle.Cause())
	case c.Hook != nil:
		about = review.When(c.Hook)
	case c.Prompt != nil && c.Prompt.Description != "":
		about = safetext.Line(c.Prompt.Description)
	}
	reach, mark := newMarkLine(), reachMark(c)
	mark.Word = review.Touches(c)
	reach.set(mark)
	meanwhile := review.WhichCopyRuns(c)
	words := kit.Column(3, kit.Text(c.ID).Strong().Clip(),
		kit.Text(about).In(kit.Muted).Clip(), optional(c.Reviewable(), reach.view),
		optional(meanwhile != "", kit.Small(meanwhile).Wrap()))
	var open *kit.Button
	if c.NeedsReview {
		open = kit.NewButton("Details", func() { w.review(plugin.ID, c) })
	} else {
		open = kit.NewButton("Read", func() { w.browsePlugin(plugin, c) })
	}
	return kit.Frame(kit.Pad(14, 9, kit.Row(12, kit.Grow(words), kit.NewBadge(statusMark(c)).Container, kit.Wide(74, open))))
}

func (w *Window) askRollback(plugin *engine.Plugin) {
	words := "It returns to " + review.Version(plugin.Previous) + ". If you have approved another version since, " +
		"that one goes on running until you approve this one again."
	w.confirm("Roll back "+plugin.ID+"?", kit.Text(words).Wrap(), "Roll back", func() {
		w.change("It was not rolled back", "Rolled back "+plugin.ID, func() error { return errorOf(w.engine.Rollback(plugin.ID)) })
	})
}

// askRemove first finds out whether an agent would then run an original of the plugin.
func (w *Window) askRemove(plugin *engine.Plugin) {
	id := plugin.ID
	var originals []string
	background(w, func() (err error) {
		originals, err = w.agents.AfterRemoving(plugin)
		return err
	}, func(err error) {
		words := "Its hooks stop in every session, and your decisions and secrets for it are erased."
		if len(originals) > 0 {
			words = "This removes only Tenterhook's copy, with your decisions and secrets for it. To stop both, reject the plugin instead."
		}
		if err != nil {
			originals = []string{"If it was adopted, its original may be switched on again. That could not be checked: " + review.Cause(err)}
		}
		data := kit.NewCheck("Also delete its data and options", false)
		body := kit.Column(8, bullets(kit.Warning, kit.Caution, each(originals, safetext.Line)), kit.Text(words).Wrap(), data)
		w.confirm("Remove "+id+"?", body, "Remove", func() {
			deleteData := data.Checked
			w.change("It was not removed", "Removed "+id, func() error { return errorOf(w.engine.Remove(id, deleteData)) })
		})
	})
}
