package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// List shows any number of items, and builds rows only for those in view.
type List[T any] struct {
	widget.List
	items   []T
	marking bool
}

// Recycled is a row or a cell that shows one item after another.
type Recycled[T any] struct {
	widget.BaseWidget
	content fyne.CanvasObject
	show    func(T)
}

// Recycle pairs content with the function that fills it in.
func Recycle[T any](content fyne.CanvasObject, show func(T)) *Recycled[T] {
	r := &Recycled[T]{content: content, show: show}
	r.ExtendBaseWidget(r)
	return r
}

// Set shows an item.
func (r *Recycled[T]) Set(item T) {
	r.show(item)
	Relayout(r.content)
}

// CreateRenderer is for Fyne.
func (r *Recycled[T]) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(r.content)
}

// NewList returns an empty list. A row that is picked stays marked only if
// picked, which may be nil, calls Mark.
func NewList[T any](newRow func() *Recycled[T], picked func(T)) *List[T] {
	l := &List[T]{}
	l.Length = func() int { return len(l.items) }
	l.CreateItem = func() fyne.CanvasObject { return newRow() }
	l.UpdateItem = func(i widget.ListItemID, row fyne.CanvasObject) {
		if i < len(l.items) {
			row.(*Recycled[T]).Set(l.items[i])
		}
	}
	l.OnSelected = func(i widget.ListItemID) {
		if l.marking {
			return
		}
		l.Unselect(i)
		if picked != nil {
			picked(l.items[i])
		}
	}
	l.ExtendBaseWidget(l)
	return l
}

// Set replaces the items.
func (l *List[T]) Set(items []T) {
	l.items = items
	l.Refresh()
}

// Items are those last Set.
func (l *List[T]) Items() []T { return l.items }

// Mark highlights the first item that passes, and no other.
func (l *List[T]) Mark(is func(T) bool) {
	l.marking = true
	defer func() { l.marking = false }()
	for i, item := range l.items {
		if is(item) {
			l.Select(i)
			if l.Size().Height <= l.MinSize().Height {
				l.ScrollToOffset(0) // With no height yet, it has scrolled past the item.
			}
			return
		}
	}
	l.UnselectAll()
}

// Turn scrolls by a number of pages.
func (l *List[T]) Turn(pages float32) {
	l.ScrollToOffset(max(l.GetScrollOffset()+pages*l.Size().Height*0.85, 0))
}

// TypedKey is for Fyne.
func (l *List[T]) TypedKey(key *fyne.KeyEvent) {
	pages := map[fyne.KeyName]float32{fyne.KeyPageUp: -1, fyne.KeyPageDown: 1}[key.Name]
	if pages != 0 {
		l.Turn(pages)
	} else if !passOn(l, key) {
		l.List.TypedKey(asSpace(key))
	}
}
