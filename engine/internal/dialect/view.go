package dialect

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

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
	back []renames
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

// foreignInputs are those that Claude Code's tools lack, so that a hook which
// builds a new input cannot know to repeat them. Without its directory, a
// command would run somewhere else.
var foreignInputs = []string{"dir_path", "workdir", "instruction"}

// call is one tool call in the common tongue.
type call struct {
	tool   string
	input  object
	back   renames
	kept   object
	oneWay bool
}

func (e *Event) translate(to *dialect) []View {
	if e.agent == nil || e.Malformed || e.agent == to && !e.hasRelativePath() {
		return []View{e.view(to, e.fields, e.payload)}
	}
	fields := e.fields.alsoAs(e.agent.fields).alsoAs(to.fields.reversed()).withText("hook_event_name", string(e.Spec.Event))
	if e.agent == gemini && fields.text("notification_type") == "ToolPermission" {
		fields = fields.withText("notification_type", "permission_prompt")
	}
	if e.Spec.MatchKey != hook.ToolKey {
		return []View{e.view(to, fields, fields.encode())}
	}

	var views []View
	calls := e.calls()
	// A patch's result lists its files, so a whole copy for each would grow as their square.
	if response := fields.raw(responseKey); len(calls) > 1 && len(calls)*len(response) > maxRepeated {
		fields = fields.withText(responseKey, manifest.Shorten(cmp.Or(fields.text(responseKey), response), maxRepeated/len(calls)))
	}
	for _, call := range calls {
		spoken := to.byCommonName(call.tool)
		fields := e.withCall(fields, call, to).withText(hook.ToolKey, spoken.own)
		if call.input != nil {
			fields = fields.with(inputKey, call.input.renamed(spoken.inputs.reversed()).String())
		}
		if to.patches && (call.tool == "Write" || call.tool == "Edit") {
			fields = fields.withText(hook.ToolKey, patchTool).with(inputKey, object{}.withText("command", patchFor(call)).String())
			call.oneWay = true
		}
		view := e.view(to, fields, fields.encode())
		view.back, view.kept, view.oneWay = []renames{spoken.inputs, call.back}, call.kept, call.oneWay
		views = append(views, view)
	}
	return views
}

func (e *Event) view(to *dialect, fields object, payload []byte) View {
	view := View{Payload: payload}
	switch e.Spec.MatchKey {
	case "":
	case hook.ToolKey:
		view.Tool, view.Input = fields.text(hook.ToolKey), lend(fields.raw(inputKey))
		if view.Tool == "" && e.Malformed {
			break // It could be any tool, so every guard must answer for it.
		}
		view.Names = []string{view.Tool}
		if view.Tool == patchTool && to.patches {
			view.Names = append(view.Names, "Edit", "Write")
		} else if common := to.byOwnName(view.Tool).common; common != view.Tool {
			view.Names = append(view.Names, common)
		}
	default:
		// Muse has no agent_type, and matches a subagent by its id.
		view.Names = []string{cmp.Or(fields.text(e.Spec.MatchKey), fields.text("subagent_id"))}
	}
	return view
}

// calls puts the event's tool call into the common tongue.
func (e *Event) calls() []call {
	input := parseObject(e.fields.raw(inputKey))
	var files []*patchedFile
	switch {
	case e.agent.patches && e.Tool == patchTool:
		files = parsePatch(input.text("command"))
	case e.agent.patches && e.Tool == "Bash":
		files = patchInShell(input.text("command"))
	}
	var calls []call
	if len(files) == 0 || e.Tool != patchTool {
		calls = append(calls, e.wholeCall(input))
	}
	for _, file := range files {
		part := file.call()
		part.input = e.absolutePath(part.input, "file_path")
		calls = append(calls, part)
	}
	return calls
}

func (e *Event) wholeCall(input object) call {
	spoken := e.agent.byOwnName(e.Tool)
	if mcp := parseObject(e.fields.raw("mcp_context")); mcp.text("server_name") != "" {
		spoken = tool{common: "mcp__" + mcp.text("server_name") + "__" + mcp.text("tool_name")}
	}
	common := call{tool: spoken.common, back: spoken.inputs.reversed()}
	// Where the agent used the common name itself, a rewrite must keep to it.
	maps.DeleteFunc(common.back, func(name, own string) bool { return input.raw(name) != "" && input.raw(own) == "" })
	for _, key := range foreignInputs {
		if raw := input.raw(key); raw != "" && spoken.own != "" && spoken.own != spoken.common && spoken.inputs[key] == "" {
			common.kept = append(common.kept, member{key, raw})
		}
	}
	if input != nil {
		common.input = input.renamed(spoken.inputs)
		if pathKeys[common.tool] != "" {
			common.input = e.absolutePath(common.input, pathKeys[common.tool])
		}
	}
	return common
}

// pathKeys names the input that holds each built-in tool's path.
var pathKeys = map[string]string{
	"Read": "file_path", "Write": "file_path", "Edit": "file_path", "MultiEdit": "file_path",
	"NotebookEdit": "notebook_path", "Grep": "path", "Glob": "path", "LS": "path", "Bash": "dir_path",
}

func (e *Event) isRelative(path string) bool {
	return path != "" && e.Cwd != "" && !filepath.IsAbs(path) && path[0] != '/' && path[0] != '~'
}

func (e *Event) hasRelativePath() bool {
	spoken := e.agent.byOwnName(e.Tool)
	key := pathKeys[spoken.common]
	// Looking up one key leaves a large file's content undecoded.
	relative := func(key string) bool { return key != "" && e.isRelative(gjson.Get(e.fields.raw(inputKey), key).Str) }
	return relative(key) || relative(spoken.inputs.reversed()[key])
}

func (e *Event) absolutePath(input object, key string) object {
	if path := input.text(key); e.isRelative(path) {
		return input.withText(key, filepath.Join(e.Cwd, path))
	}
	return input
}

// withCall gives a shell call the directory and the result that hooks expect.
func (e *Event) withCall(fields object, call call, to *dialect) object {
	if call.tool != "Bash" {
		return fields
	}
	if dir := call.input.text("dir_path"); dir != "" && e.agent == gemini {
		fields = fields.withText("cwd", dir)
	}
	output := fields.raw(responseKey)
	result := parseObject(output)
	if result != nil {
		output = cmp.Or(result.raw("llmContent"), result.raw("stdout"))
	}
	switch {
	case !strings.HasPrefix(output, `"`):
		return fields
	case to == codex:
		return fields.with(responseKey, output)
	case result.raw("stdout") != "":
		return fields
	}
	return fields.with(responseKey, result.with("stdout", output).with("stderr", `""`).with("interrupted", "false").String())
}
