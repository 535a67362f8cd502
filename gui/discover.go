package gui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/tenterhook/tenterhook/gui/internal/kit"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/manifest"
)

const samplesMarket = "samples"

type discoverScreen struct {
	w              *Window
	frame, results *either
	summary        *kit.Label
	search         *kit.Entry
	addSamples     *kit.Button
	list           *kit.List[offer]
}

// offer is one plugin of one marketplace.
type offer struct {
	*manifest.CatalogueEntry
	market string
}

func newDiscoverScreen(w *Window) screen {
	s := &discoverScreen{w: w, summary: kit.Text("")}
	s.search, s.list, s.addSamples = kit.NewSearch("Search by name, description or marketplace", w.redraw), kit.NewList(s.newRow, s.describe), s.samplesButton()
	s.results = newEither(s.list)
	s.frame = newEither(titled(discoverName, s.summary, kit.Column(10, kit.Row(8, kit.Grow(s.search), s.addSamples), kit.Grow(kit.Frame(s.results.view))),
		kit.NewButton("Refresh", s.refresh), kit.NewButton("Marketplaces", s.showMarkets), kit.NewButton("Add…", s.askMarket)))
	return s
}

func (s *discoverScreen) view() fyne.CanvasObject { return s.frame.view }
func (s *discoverScreen) searchField() *kit.Entry { return s.search }

func (s *discoverScreen) samplesButton() *kit.Button {
	return kit.NewButton("Add the samples", func() { s.add(samplesMarket, s.w.samples.catalogue) }).Primary()
}

func (s *discoverScreen) update() {
	markets := s.w.state.markets
	if s.frame.unreadable(s.w.state) {
		return
	}
	samplesOnOffer := s.w.samples.catalogue != "" && !slices.ContainsFunc(markets, func(m engine.Marketplace) bool { return m.Name == samplesMarket })
	if len(markets) == 0 {
		s.frame.showEmpty(kit.Compass, "No marketplaces yet", "A marketplace is a list of plugins, in a git repository or a folder. Adding one installs nothing.",
			optional(samplesOnOffer, s.samplesButton()), kit.NewButton("Add a marketplace…", s.askMarket))
		return
	}
	s.frame.showContent()
	kit.ShowIf(s.addSamples, samplesOnOffer)
	var found []offer
	total := 0
	for _, market := range markets {
		total += len(market.Entries)
		for i, entry := range market.Entries {
			if matches(s.search.Text, entry.Name, market.Name, entry.Description) {
				found = append(found, offer{&market.Entries[i], market.Name})
			}
		}
	}
	s.summary.Set(review.Count(total, "plugin") + " in " + review.Count(len(markets), "marketplace"))
	if s.list.Set(found); len(found) == 0 {
		s.results.showEmpty(kit.Compass, "No plugin matches", "Try fewer words, or add another marketplace.")
	} else {
		s.results.showContent()
	}
}

// standing is an empty mark for an offer that can be installed.
func (s *discoverScreen) standing(o offer) kit.Mark {
	switch installed := s.w.state.plugin(o.Name); {
	case installed != nil && installed.Marketplace == o.market:
		return installedMark
	case installed != nil:
		return kit.Mark{Glyph: kit.Info, Tone: kit.Muted, Word: "Installed from elsewhere"}
	case o.Status != manifest.StatusAvailable:
		return kit.Mark{Glyph: kit.Barred, Tone: kit.Danger, Word: sentence(o.Status)}
	}
	return kit.Mark{}
}

func (o offer) request() installRequest { return installRequest{target: o.Name + "@" + o.market} }

func (s *discoverScreen) newRow() *kit.Recycled[offer] {
	name, from, about := kit.Text("").Strong().Clip(), kit.Small("").Clip().Right(), kit.Text("").In(kit.Muted).Clip()
	badge, install := kit.NewBadge(installedMark), kit.NewButton("Install", nil)
	words := kit.Column(2, kit.Row(8, kit.Grow(name), kit.Wide(190, from)), about)
	return kit.Recycle(kit.Pad(14, 7, kit.Row(14, kit.Grow(words), badge.Container, install)), func(o offer) {
		mark := s.standing(o)
		name.Set(safetext.Line(o.Name + "  " + o.Version))
		from.Set(o.market)
		about.Set(safetext.Line(o.Description))
		badge.Set(mark)
		kit.ShowIf(badge.Container, mark.Word != "")
		kit.ShowIf(install, mark.Word == "")
		install.OnTapped = func() { s.w.install(o.request()) }
	})
}

func (s *discoverScreen) describe(o offer) {
	if s.standing(o) == installedMark {
		s.w.openPlugin(o.Name)
		return
	}
	source := strings.TrimSpace(strings.Join([]string{o.Source.Location, o.Source.Subdir, o.Source.Ref}, " "))
	s.w.ask(safetext.Line(o.Name), kit.Column(8, kit.Text(safetext.Line(o.Description)).Wrap(),
		textFact("Version", safetext.Line(o.Version)), textFact("Listed in", o.market), textFact("From", safetext.Line(source))),
		kit.NewButton("Install…", func() { s.w.askInstall(o.request()) }).Primary(), nil)
}

func (s *discoverScreen) askMarket() {
	location, name := kit.NewEntry("A git URL, a folder or a marketplace.json"), kit.NewEntry("Lower-case letters, digits and dashes")
	add := kit.NewButton("Add", func() { s.add(strings.TrimSpace(name.Text), strings.TrimSpace(location.Text)) }).Primary()
	needs(add, location, name)
	s.w.ask("Add a marketplace", kit.Column(6, kit.Text("Where it is").Strong(), kit.Row(6, kit.Grow(location), s.w.folderButton(location)),
		kit.Tall(2, nil), kit.Text("Your name for it").Strong(), name), add, location)
}

func (s *discoverScreen) add(name, location string) {
	task(s.w, "Adding "+safetext.Line(name), func(ctx context.Context, progress engine.Progress) (engine.Marketplace, error) {
		return s.w.engine.AddMarketplace(ctx, name, location, progress)
	}, func(market engine.Marketplace, err error) {
		if s.w.succeeded("The marketplace was not added", err) {
			s.w.toasts.say("Added " + review.Count(len(market.Entries), "plugin") + " to choose from")
		}
	})
}

// refresh goes on past a marketplace that fails, whose last list stays.
func (s *discoverScreen) refresh() {
	markets := s.w.state.markets
	task(s.w, "Refreshing marketplaces", func(ctx context.Context, progress engine.Progress) (_ struct{}, failures error) {
		for _, market := range markets {
			if _, err := s.w.engine.UpdateMarketplace(ctx, market.Name, progress); err != nil {
				failures = errors.Join(failures, errors.New(market.Name+": "+err.Error()))
			}
		}
		return struct{}{}, failures
	}, func(_ struct{}, err error) {
		if s.w.succeeded("Not every marketplace was refreshed", err) {
			s.w.toasts.say("Refreshed " + review.Count(len(markets), "marketplace"))
		}
	})
}

func (s *discoverScreen) showMarkets() {
	w := s.w
	var d *kit.Dialog
	items := []fyne.CanvasObject{kit.Text("Removing a marketplace leaves its plugins installed.").In(kit.Muted).Wrap()}
	for _, market := range w.state.markets {
		about := fmt.Sprintf("%s, fetched %s", review.Count(len(market.Entries), "plugin"), clock(market.UpdatedAt))
		items = append(items, kit.Rule(), kit.Row(10,
			kit.Grow(kit.Column(1, kit.Text(market.Name).Strong().Clip(), kit.Small(safetext.Line(market.Source)).Wrap(), kit.Small(about))),
			kit.NewButton("Remove", func() {
				d.Close()
				w.change("It was not removed", "Removed "+market.Name, func() error { return errorOf(w.engine.RemoveMarketplace(market.Name)) })
			})))
	}
	d = w.inform("Marketplaces", items...)
}
