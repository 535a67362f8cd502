package dialect

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/manifest"
)

// Event is one payload from one agent. It is not safe for concurrent use.
type Event struct {
	// Spec is the zero value for an event that is not delivered to hooks.
	Spec hook.Spec
	// Name is the event's name as it came.
	Name string
	// Subagent is empty for the main conversation.
	Session, Subagent, Cwd string
	// Tool is the tool's name as it came.
	Tool string
	// Malformed is whether the payload names its event but is not valid JSON.
	Malformed bool

	agent   *dialect
	payload []byte
	fields  object
	views   map[*dialect][]View
}

// Parse reads a payload from the named agent. With no name, hooks get the
// payload as it came.
func Parse(agent string, payload []byte) (*Event, error) {
	payload = bytes.TrimPrefix(payload, []byte("\uFEFF"))
	event := &Event{agent: agents[agent], payload: payload, fields: parseObject(borrow(payload)), Malformed: !validJSON(payload)}
	if agent != "" && event.agent == nil {
		return nil, fmt.Errorf("there is no agent %q; the agents are claude, codex, gemini and muse", agent)
	}
	// These outlive the event, so they must not keep its payload in memory.
	keep := func(key string) string { return strings.Clone(event.fields.text(key)) }
	event.Name, event.Session, event.Cwd, event.Tool = keep("hook_event_name"), keep("session_id"), keep("cwd"), keep(hook.ToolKey)
	event.Subagent = cmp.Or(keep("agent_id"), keep("subagent_id"))

	switch {
	case agent != "" && event.fields.raw("cursor_version") != "":
		// Cursor loads Claude Code's settings, and gets an empty answer.
	case event.Name == "" && (event.Malformed || event.fields == nil):
		return nil, errors.New("the payload is not a JSON object")
	case event.Name == "":
		return nil, errors.New("the payload has no hook_event_name")
	default:
		event.Spec, _ = hook.Lookup(string(EventOf(agent, event.Name)))
	}
	return event, nil
}

// Delivered reports whether hooks can get this event.
func (e *Event) Delivered() bool { return e.Spec.Event != "" }

// CarriesContext reports whether context given now reaches the model.
func (e *Event) CarriesContext() bool {
	return e.Spec.Context && (e.agent != gemini || e.Spec.Event != hook.PreToolUse)
}

// WithInput returns the event as it would be with another tool input, given in
// the agent's dialect.
func (e *Event) WithInput(input []byte) *Event {
	changed := *e
	changed.fields = e.fields.with(inputKey, string(input))
	changed.payload, changed.views = changed.fields.encode(), nil
	return &changed
}

// Views returns the event as hooks of one format see it. There is one view,
// except that a patch has one for each file.
func (e *Event) Views(format manifest.Format) []View {
	to := spokenBy[format]
	if e.views[to] == nil {
		if e.views == nil {
			e.views = map[*dialect][]View{}
		}
		e.views[to] = e.translate(to)
	}
	return e.views[to]
}

// Untranslated returns the event as it came, for a hook that was written for the
// named agent's own settings. An event from another agent has no such view.
func (e *Event) Untranslated(agent string) []View {
	if e.agent == nil || e.agent.name != agent {
		return nil
	}
	return []View{e.view(e.agent, e.fields, e.payload)}
}
