package gui

import (
	"path"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/tenterhook/tenterhook/gui/internal/code"
	"github.com/tenterhook/tenterhook/gui/internal/kit"
	"github.com/tenterhook/tenterhook/internal/engine"
)

// previewRows is how much of a file a review page shows in place.
const previewRows = 40

// about says how a file has changed, and what runs it.
func (f fileEntry) about() kit.Mark {
	words := f.change
	if len(f.runBy) == 0 {
		return kit.Mark{Glyph: kit.Document, Tone: kit.Muted, Word: sentence(words)}
	}
	if words != "" {
		words += ", and "
	}
	return kit.Mark{Glyph: kit.Play, Tone: kit.Accent, Word: sentence(words + "run by " + strings.Join(f.runBy, ", "))}
}

func (f fileEntry) heading(beside fyne.CanvasObject) fyne.CanvasObject {
	about := f.about()
	name := kit.Column(0, kit.Mono(f.path).Wrap(), optional(about.Word != "", kit.Small(about.Word).In(about.Tone).Clip()))
	return kit.On(&kit.Panel{Fill: kit.Inset, Radius: 7}, kit.Pad(12, 6, kit.Row(9, kit.NewIcon(about.Glyph, about.Tone, 16), kit.Grow(name), beside)))
}

func (c content) notes() fyne.CanvasObject {
	if len(c.Notes)+len(c.lines) == 0 {
		return kit.Pad(12, 8, kit.Text("It is empty.").In(kit.Muted))
	}
	tone := kit.Caution
	if len(c.Notes) > 0 && strings.HasPrefix(c.Notes[0], "A WebAssembly") {
		tone = kit.Muted
	}
	return optional(len(c.Notes) > 0, kit.Pad(12, 8, bullets(kit.Info, tone, c.Notes)))
}

// filePreview is the start of a file or a diff, within a page.
func (w *Window) filePreview(set fileSet, i int) fyne.CanvasObject {
	entry, start := set.entries[i], set.previews[i]
	open := optional(len(start.lines) > 0, kit.NewButton("Open", func() { w.browse(set, entry) }))
	return kit.Frame(kit.Column(0, entry.heading(open), start.notes(), optional(len(start.lines) > 0, kit.Pad(0, 5, code.Excerpt(start.lines, previewRows)))))
}

func (w *Window) browseButton(set fileSet) fyne.CanvasObject {
	if len(set.entries) == 0 {
		return nil
	}
	return kit.NewButton("Browse", func() { w.browse(set, set.entries[0]) })
}

// browsePlugin opens a plugin's files, at that of a capability if one is given.
func (w *Window) browsePlugin(plugin *engine.Plugin, at ...engine.Capability) {
	attempt(w, func() (fileSet, error) { return filesOf(plugin, at) }, func(set fileSet, err error) {
		if w.succeeded("Its files cannot be read", err) && len(set.entries) > 0 {
			w.browse(set, set.entries[0])
		}
	})
}

// browser shows every line of any file in a set.
type browser struct {
	w      *Window
	dialog *kit.Dialog
	list   *kit.List[fileEntry]
	top    *fyne.Container
	source *code.View
	path   string
	shown  content
}

func (w *Window) browse(set fileSet, first fileEntry) {
	b := &browser{w: w, top: kit.Column(0), source: code.NewView()}
	b.list = kit.NewList(newFileRow, b.open)
	b.list.HideSeparators = true
	var search *kit.Entry
	search = kit.NewSearch("Find a file", func() {
		query := search.Text
		background(w, func() []fileEntry {
			return where(set.entries, func(f fileEntry) bool { return matches(query, f.path) })
		}, func(found []fileEntry) {
			if query == search.Text {
				b.list.Set(found)
				b.list.Mark(b.isOpen)
			}
		})
	})
	b.list.Set(set.entries)
	body := kit.Panes(12, kit.Wide(216, kit.Column(8, search, kit.Grow(b.list))), kit.Grow(kit.Frame(kit.Column(0, b.top, kit.Grow(kit.Pad(0, 5, b.source))))))
	b.dialog = w.openLarge(set.title, body, kit.NewButton("Copy the text", func() { w.app.Clipboard().SetContent(strings.Join(b.shown.Lines, "\n")) }))
	b.open(first)
}

func (b *browser) isOpen(f fileEntry) bool { return f.path == b.path }

func (b *browser) open(entry fileEntry) {
	b.path = entry.path
	b.list.Mark(b.isOpen)
	background(b.w, entry.load, func(loaded content) {
		if b.isOpen(entry) {
			b.shown = loaded
			kit.Fill(b.top, entry.heading(nil), loaded.notes())
			b.dialog.Fit()
			b.source.Set(loaded.lines, code.Spot{})
		}
	})
}

func newFileRow() *kit.Recycled[fileEntry] {
	icon, name, folder := kit.NewIcon("", kit.Plain, 15), kit.Text("").Clip(), kit.Small("").Clip()
	return kit.Recycle(kit.Pad(8, 2, kit.Row(8, icon, kit.Grow(kit.Column(0, name, folder)))), func(f fileEntry) {
		about := f.about()
		icon.Set(about.Glyph, about.Tone)
		name.Set(path.Base(f.path))
		folder.Set(path.Dir(f.path) + "/")
		if folder.String() == "./" {
			folder.Set("top folder")
		}
	})
}
