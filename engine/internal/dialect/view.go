package dialect

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/manifest"
)

const (
	inputKey    = "tool_input"
	responseKey = "tool_response"
	// maxRepeated bounds the bytes of one result across all the views of an event.
	maxRepeated = 1 << 20
)

// View is an event as one hook sees it.
type View struct {
	Payload []byte
	// Names are what a matcher is tested against. With none, every hook matches.
	Names []string
	// Tool and Input are empty where the event has no tool.
	Tool  string
	Input []byte

	// back holds the steps that undo the translation of Input.
	back []agent.Renames
	// kept are the inputs that a rewrite cannot drop, only change.
	kept object
	// oneWay is whether the agent has no way to take a new Input.
	oneWay bool
}

// Restore translates a rewritten input back for the agent.
func (v View) Restore(rewritten json.RawMessage) (json.RawMessage, error) {
	if v.oneWay {
		return nil, errors.New("a hook changed this call, and the change cannot be passed on through apply_patch")
	}
	if len(v.back) == 0 {
		return rewritten, nil
	}
	input := parseObject(string(rewritten))
	for _, names := range v.back {
		input = input.renamed(names)
	}
	for _, m := range v.kept {
		if input.raw(m.key) == "" {
			input = input.with(m.key, m.raw)
		}
	}
	return input.encode(), nil
}

func (e *Event) translate(to *agent.Dialect) []View {
	if e.from == nil {
		return []View{e.view(to, e.fields, e.payload)}
	}
	from := &e.from.Dialect
	switch {
	case e.Malformed:
		return []View{e.malformedView(to)}
	case from == to && !e.hasRelativePath():
		return []View{e.view(to, e.fields, e.payload)}
	}

	fields := e.fields.alsoAs(from.Fields).alsoAs(to.Fields.Reversed()).withText("hook_event_name", string(e.Spec.Event))
	if common := from.NotificationTypes[fields.text("notification_type")]; common != "" {
		fields = fields.withText("notification_type", common)
	}
	if e.Spec.MatchKey != hook.ToolKey {
		return []View{e.view(to, fields, fields.encode())}
	}

	calls := e.calls()
	// A patch's result lists its files, so a whole copy for each would grow as their square.
	if response := fields.raw(responseKey); len(calls) > 1 && len(calls)*len(response) > maxRepeated {
		fields = fields.withText(responseKey, manifest.Shorten(cmp.Or(fields.text(responseKey), response), maxRepeated/len(calls)))
	}
	views := make([]View, len(calls))
	for i, call := range calls {
		views[i] = e.callView(to, fields, call)
	}
	return views
}

// callView is the view of one tool call, among the event's other fields.
func (e *Event) callView(to *agent.Dialect, fields object, call call) View {
	if call.tool == shellTool {
		fields = withShellResult(to, e.withShellDir(fields, call))
	}
	fields = fields.withText(hook.ToolKey, toolIn(to, call.tool))
	inputs := to.ToolByCommonName(call.tool).Inputs
	switch {
	case needsPatch(to, call.tool):
		fields = fields.with(inputKey, object{}.withText("command", patchFor(call)).String())
		call.oneWay = true
	case call.input != nil:
		fields = fields.with(inputKey, call.input.renamed(inputs.Reversed()).String())
	}
	view := e.view(to, fields, fields.encode())
	view.back, view.kept, view.oneWay = []agent.Renames{inputs, call.back}, call.kept, call.oneWay
	return view
}

// view describes a payload whose fields are in the dialect already.
func (e *Event) view(to *agent.Dialect, fields object, payload []byte) View {
	view := View{Payload: payload}
	switch e.Spec.MatchKey {
	case "":
	case hook.ToolKey:
		view.Tool, view.Input = fields.text(hook.ToolKey), lend(fields.raw(inputKey))
		// An agent's call that names no tool could be any, so every guard must answer for it.
		anyTool := view.Tool == "" && (e.Malformed || e.from != nil)
		if !anyTool {
			view.Names = matcherNames(to, view.Tool)
		}
	default:
		// Muse has no agent_type, and matches a subagent by its id.
		view.Names = []string{cmp.Or(fields.text(e.Spec.MatchKey), fields.text("subagent_id"))}
	}
	return view
}

// needsPatch reports whether a dialect does a common tool's work through apply_patch.
func needsPatch(to *agent.Dialect, common string) bool {
	return to.Patches && (common == writeTool || common == editTool)
}

// toolIn is a dialect's name for a common tool.
func toolIn(to *agent.Dialect, common string) string {
	if needsPatch(to, common) {
		return patchTool
	}
	return to.ToolByCommonName(common).Own
}

// matcherNames lists the names by which a matcher can select one of a dialect's tools.
func matcherNames(to *agent.Dialect, own string) []string {
	if to.Patches && own == patchTool {
		return []string{own, editTool, writeTool}
	}
	if common := to.ToolByOwnName(own).Common; common != own {
		return []string{own, common}
	}
	return []string{own}
}

// withShellDir makes cwd the folder in which a shell command will run.
func (e *Event) withShellDir(fields object, call call) object {
	key := e.from.Dialect.ShellDirInput
	if key == "" || call.input.text(key) == "" {
		return fields
	}
	return fields.withText("cwd", call.input.text(key))
}

// withShellResult gives a shell command's output the shape that a dialect's hooks expect.
func withShellResult(to *agent.Dialect, fields object) object {
	output := fields.raw(responseKey)
	result := parseObject(output)
	if result != nil {
		output = cmp.Or(result.raw("llmContent"), result.raw("stdout"))
	}
	switch {
	case !strings.HasPrefix(output, `"`):
		return fields
	case to.ShellResultIsText:
		return fields.with(responseKey, output)
	case result.raw("stdout") != "":
		return fields
	}
	return fields.with(responseKey, result.with("stdout", output).with("stderr", `""`).with("interrupted", "false").String())
}
