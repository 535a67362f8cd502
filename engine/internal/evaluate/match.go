package evaluate

import (
	"slices"

	"github.com/tenterhook/tenterhook/engine/internal/dialect"
	"github.com/tenterhook/tenterhook/engine/internal/verdict"
	"github.com/tenterhook/tenterhook/hook"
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
	views := viewsFor(event, format, declared)
	for i, view := range views {
		if selects(format, declared.Selector(), view) && meetsCondition(event, format, declared, view) {
			parts = append(parts, Part{View: view, index: i, count: len(views)})
		}
	}
	return parts
}

// Concerns reports whether a matcher selects any view of an event.
func Concerns(event Event, format manifest.Format, matcher string) bool {
	return selectsAny(format, matcher, event.Views(format)) || selectsAny(format, matcher, event.FallbackViews(format))
}

func viewsFor(event Event, format manifest.Format, declared *manifest.Hook) []dialect.View {
	if declared.Dialect != "" {
		return event.Untranslated(declared.Dialect)
	}
	views := event.Views(format)
	if selectsAny(format, declared.Selector(), views) {
		return views
	}
	return event.FallbackViews(format)
}

func selectsAny(format manifest.Format, matcher string, views []dialect.View) bool {
	return slices.ContainsFunc(views, func(view dialect.View) bool { return selects(format, matcher, view) })
}

// selects is true of every matcher for a view that has no names.
func selects(format manifest.Format, matcher string, view dialect.View) bool {
	return len(view.Names) == 0 || manifest.Matches(format, matcher, view.Names...)
}

// meetsCondition tests a hook's rule. One for Bash also covers a tool that is shown as Bash.
func meetsCondition(event Event, format manifest.Format, declared *manifest.Hook, view dialect.View) bool {
	// No condition can be tested on what could not be read.
	if declared.If == "" || event.Malformed {
		return true
	}
	meets := func(view dialect.View) bool {
		switch {
		case view.Native && declared.Dialect == "" && !declared.ConditionNames(view.Tool):
			return false
		case view.Unknown != "":
			return declared.MeetsCondition(view.Tool, nil, event.Cwd)
		}
		return declared.MeetsCondition(view.Tool, view.Input, event.Cwd)
	}
	return meets(view) || declared.Dialect == "" && !view.StandIn && slices.ContainsFunc(event.FallbackViews(format), meets)
}

// limit takes from an answer what a hook may not say of a call that it saw as another tool's.
func (p Part) limit(answer verdict.Answer) verdict.Answer {
	if p.StandIn {
		answer.Rewrite = nil
	}
	if p.StandIn && answer.Permission == hook.PermissionAllow {
		answer.Permission, answer.Fields = "", nil // Those may hold a new input, or standing permissions.
	}
	return answer
}

// Pinned returns the input that holds the agent to the path that the runs have
// judged, or nil if it could not take that path for any other.
func Pinned(runs []Run) []byte {
	for _, run := range runs {
		if run.view.Pinned != nil {
			return run.view.Pinned
		}
	}
	return nil
}
