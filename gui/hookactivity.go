package gui

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"

	"github.com/tenterhook/tenterhook/gui/internal/kit"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/internal/safetext"
)

const chartBars = 24

// hookActivity is one hook's sums, and its latest runs, newest first.
type hookActivity struct {
	review.Activity
	name   string
	latest []*engine.Run
}

// hookActivities includes the hooks that could run and never have.
func hookActivities(s *state, history []engine.Run) (rows []hookActivity) {
	sums, latest := review.Activities(history), map[string][]*engine.Run{}
	for i := range slices.Backward(history) {
		if name := hookName(&history[i]); len(latest[name]) < chartBars {
			latest[name] = append(latest[name], &history[i])
		}
	}
	for _, plugin := range s.plugins {
		for _, c := range plugin.Capabilities {
			if _, ran := sums[c.Name()]; !ran && c.Hook != nil && c.Active() {
				sums[c.Name()] = review.Activity{}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		rows = append(rows, hookActivity{sums[name], safetext.Line(name), latest[name]})
	}
	return rows
}

func figureNames() (names []*kit.Label) {
	for _, name := range []string{"Runs", "No effect", "Blocked", "Failed", "Median", "95th"} {
		names = append(names, columnName(name).Right())
	}
	return names
}

func hookColumns(name fyne.CanvasObject, figures []*kit.Label, chart fyne.CanvasObject) fyne.CanvasObject {
	columns := []fyne.CanvasObject{kit.Grow(name)}
	for _, figure := range figures {
		columns = append(columns, kit.Wide(58, figure))
	}
	return kit.Pad(14, 5, kit.Row(4, append(columns, kit.Wide(10, nil), kit.Wide(chartBars*4, chart))...))
}

func newHookRow() *kit.Recycled[hookActivity] {
	name, last, bars := kit.Text("").Strong().Elide(), newMarkLine(), &chart{}
	bars.ExtendBaseWidget(bars)
	figures := make([]*kit.Label, len(figureNames()))
	for i := range figures {
		figures[i] = kit.Text("").Clip().Right()
	}
	return kit.Recycle(hookColumns(kit.Column(1, name, last.view), figures, bars), func(h hookActivity) {
		name.Set(h.name)
		for i, count := range []int{h.Runs, h.Quiet, h.Blocked, h.Failed} {
			tone := []kit.Tone{kit.Plain, kit.Plain, kit.Danger, kit.Caution}[i]
			if count == 0 {
				tone = kit.Muted
			}
			figures[i].In(tone).Set(strconv.Itoa(count))
		}
		median, p95, note := duration(h.Median), duration(h.P95), kit.Mark{Glyph: kit.Clock, Tone: kit.Muted, Word: "Last ran " + clock(h.LastRun)}
		if h.Runs == 0 {
			median, p95, note.Glyph, note.Word = "–", "–", kit.Dash, "No event has matched it"
		} else if h.LastError != "" {
			note = kit.Mark{Glyph: kit.Warning, Tone: kit.Caution, Word: "Last error: " + h.LastError}
		}
		figures[4].Set(median)
		figures[5].Set(p95)
		last.set(note)
		bars.runs = h.latest
		bars.Refresh()
	})
}

// chart has a bar for each run, as tall as it was slow, with the newest at the right.
type chart struct {
	widget.BaseWidget
	runs []*engine.Run
}

func (c *chart) CreateRenderer() fyne.WidgetRenderer {
	return kit.Drawing(c, func() fyne.Size { return fyne.NewSize(chartBars*4, 26) }, func(size fyne.Size) []fyne.CanvasObject {
		slowest := time.Microsecond
		for _, run := range c.runs {
			slowest = max(slowest, run.HookTime)
		}
		bars := []fyne.CanvasObject{kit.Place(canvas.NewRectangle(kit.Ink(kit.Border)), 0, size.Height, size.Width, 1)}
		for i, run := range c.runs {
			height := max(size.Height*float32(run.HookTime)/float32(slowest), 2)
			bars = append(bars, kit.Place(canvas.NewRectangle(kit.Ink(outcomeMark(run).Tone)), size.Width-float32(4*i+3), size.Height-height, 3, height))
		}
		return bars
	})
}
