package code

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tenterhook/tenterhook/gui/internal/kit"
)

const textSize, rowHeight, gutter = 12, 18, 66

var mono = fyne.TextStyle{Monospace: true}

var signTones = map[byte]kit.Tone{'+': kit.Good, '-': kit.Danger, '@': kit.Accent}

func columnsIn(width float32) int {
	return max(int((width-gutter-14)/(fyne.MeasureText("0123456789", textSize, mono).Width/10)), 8)
}

// draw adds one row to objects.
func (l Line) draw(objects []fyne.CanvasObject, y, width float32) []fyne.CanvasObject {
	write := func(text string, tone kit.Tone, x float32, align fyne.TextAlign) float32 {
		needs := fyne.MeasureText(text, textSize, mono).Width
		if align == fyne.TextAlignTrailing {
			x -= needs
		}
		if strings.TrimSpace(text) != "" {
			objects = append(objects, kit.Place(&canvas.Text{Text: text, Color: kit.Ink(tone), TextSize: textSize, TextStyle: mono}, float32(math.Round(float64(x))), y, needs, rowHeight))
		}
		return x + needs
	}
	tone, changed := signTones[l.sign]
	if changed {
		objects = append(objects, kit.Place(canvas.NewRectangle(kit.Wash(tone)), 0, y, width, rowHeight))
	}
	if l.number > 0 {
		write(strconv.Itoa(l.number), theme.ColorNamePlaceHolder, gutter-22, fyne.TextAlignTrailing)
	}
	if changed {
		write(strings.Trim(string(l.sign), "@"), tone, gutter-14, fyne.TextAlignLeading)
	}
	x := float32(gutter)
	for _, piece := range l.spans {
		x = write(piece.text, piece.tone, x, fyne.TextAlignLeading)
	}
	return objects
}

// excerpt is rows that do not scroll.
type excerpt struct {
	widget.BaseWidget
	lines []Line
	limit int
}

// Excerpt shows the first rows of some lines, and says how many it leaves out.
func Excerpt(lines []Line, limit int) fyne.CanvasObject {
	e := &excerpt{lines: lines, limit: limit}
	e.ExtendBaseWidget(e)
	return e
}

func (e *excerpt) rows() []Line {
	rows, left := wrap(e.lines, columnsIn(e.Size().Width), e.limit)
	if left > 0 {
		rows = append(rows, Line{sign: '@', spans: []span{{fmt.Sprintf("… %d more not shown: Open has every line", left), kit.Accent}}})
	}
	return rows
}

func (e *excerpt) CreateRenderer() fyne.WidgetRenderer {
	var width, height float32
	minSize := func() fyne.Size {
		if height == 0 || width != e.Size().Width {
			width, height = e.Size().Width, float32(len(e.rows()))*rowHeight
		}
		return fyne.NewSize(gutter, height)
	}
	return kit.Drawing(e, minSize, func(size fyne.Size) (objects []fyne.CanvasObject) {
		for i, row := range e.rows() {
			objects = row.draw(objects, float32(i)*rowHeight, size.Width)
		}
		return objects
	})
}

// View scrolls through any number of lines.
type View struct {
	widget.BaseWidget
	list    *kit.List[Line]
	lines   []Line
	columns int
}

// NewView returns an empty view.
func NewView() *View {
	v := &View{list: kit.NewList(func() *kit.Recycled[Line] {
		r := &listRow{}
		r.ExtendBaseWidget(r)
		return kit.Recycle(r, func(line Line) { r.line = line; r.Refresh() })
	}, nil)}
	v.list.HideSeparators = true
	v.ExtendBaseWidget(v)
	return v
}

// Set shows lines from their start.
func (v *View) Set(lines []Line) {
	v.lines = lines
	v.list.ScrollToOffset(0)
	v.rewrap()
}

// Resize wraps the lines again if the number of columns has changed.
func (v *View) Resize(size fyne.Size) {
	v.BaseWidget.Resize(size)
	if columns := columnsIn(size.Width); columns != v.columns {
		v.columns = columns
		v.rewrap()
	}
}

func (v *View) rewrap() {
	rows, _ := wrap(v.lines, max(v.columns, 8), math.MaxInt)
	v.list.Set(rows)
}

// CreateRenderer is for Fyne.
func (v *View) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(v.list) }

type listRow struct {
	widget.BaseWidget
	line Line
}

// A row draws over the gap that a list leaves, so that a diff's colours join up.
func (r *listRow) CreateRenderer() fyne.WidgetRenderer {
	return kit.Drawing(r, func() fyne.Size { return fyne.NewSize(gutter, rowHeight-theme.Padding()) },
		func(size fyne.Size) []fyne.CanvasObject { return r.line.draw(nil, 0, size.Width) })
}
