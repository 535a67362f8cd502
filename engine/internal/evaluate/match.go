package evaluate

import (
	"github.com/tenterhook/tenterhook/engine/internal/dialect"
	"github.com/tenterhook/tenterhook/manifest"
)

// Part is one view of an event, and its place among the views of that event.
// Most events have one part; a patch has one for each file.
type Part struct {
	dialect.View
	index, count int
}

// Whole is an event that is given as it is, with no translation.
func Whole(payload []byte) []Part { return []Part{{View: dialect.View{Payload: payload}, count: 1}} }

// Match returns the parts of an event that a hook's matcher and condition select.
func Match(event Event, format manifest.Format, declared *manifest.Hook) (parts []Part) {
	if declared.Event != event.Spec.Event {
		return nil
	}
	views := event.Views(format)
	if declared.Dialect != "" {
		views = event.Untranslated(declared.Dialect)
	}
	for i, view := range views {
		// No condition can be tested on a payload that could not be read.
		if Selects(format, declared.Selector(), view) && (event.Malformed || declared.MeetsCondition(view.Tool, view.Input, event.Cwd)) {
			parts = append(parts, Part{View: view, index: i, count: len(views)})
		}
	}
	return parts
}

// Selects reports whether a matcher selects a view. Every matcher selects one that has no names.
func Selects(format manifest.Format, matcher string, view dialect.View) bool {
	return len(view.Names) == 0 || manifest.Matches(format, matcher, view.Names...)
}
