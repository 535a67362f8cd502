package dialect

import (
	"maps"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/agent"
)

// The common names of the tools that get special treatment.
const (
	shellTool = "Bash"
	writeTool = "Write"
	editTool  = "Edit"
)

// pathKeys names the input that holds each built-in tool's path.
var pathKeys = map[string]string{
	"Read": "file_path", writeTool: "file_path", editTool: "file_path", "MultiEdit": "file_path",
	"NotebookEdit": "notebook_path", "Grep": "path", "Glob": "path", "LS": "path", shellTool: "dir_path",
}

// foreignInputs are those that Claude Code's tools lack, so that a hook which
// builds a new input cannot know to repeat them. Without its directory, a
// command would run somewhere else.
var foreignInputs = []string{"dir_path", "workdir", "instruction"}

// call is one tool call, by the common names.
type call struct {
	tool  string
	input object
	// These say how to give the agent a rewritten input, as in View.
	back   agent.Renames
	kept   object
	oneWay bool
}

// calls translates the event's tool call. A patch becomes a call for each file,
// and a shell command that applies one is a call as well.
func (e *Event) calls() []call {
	input := parseObject(e.fields.raw(inputKey))
	var files []*patchedFile
	switch {
	case e.from.Dialect.Patches && e.Tool == patchTool:
		files = parsePatch(input.text("command"))
	case e.from.Dialect.Patches && e.Tool == shellTool:
		files = patchInShell(input.text("command"))
	}
	var calls []call
	if len(files) == 0 || e.Tool != patchTool {
		calls = append(calls, e.wholeCall(input))
	}
	for _, file := range files {
		part := file.call()
		part.input = e.withAbsolutePath(part.input, "file_path")
		calls = append(calls, part)
	}
	return calls
}

func (e *Event) wholeCall(input object) call {
	tool := e.commonTool()
	whole := call{tool: tool.Common, back: tool.Inputs.Reversed()}
	// Where the agent used the common name itself, a rewrite must keep to it.
	maps.DeleteFunc(whole.back, func(common, own string) bool { return input.raw(common) != "" && input.raw(own) == "" })
	if tool.Own != tool.Common {
		for _, key := range foreignInputs {
			if input.raw(key) != "" && tool.Inputs[key] == "" {
				whole.kept = append(whole.kept, member{key, input.raw(key)})
			}
		}
	}
	if input != nil {
		whole.input = input.renamed(tool.Inputs)
		if key := pathKeys[whole.tool]; key != "" {
			whole.input = e.withAbsolutePath(whole.input, key)
		}
	}
	return whole
}

// commonTool says what the event's tool and its inputs are commonly called.
func (e *Event) commonTool() agent.Tool {
	if name := e.mcpName(); name != "" {
		return agent.Tool{Own: name, Common: name}
	}
	return e.from.Dialect.ToolByOwnName(e.Tool)
}

// mcpName is the common name of the tool that mcp_context describes, if it does.
func (e *Event) mcpName() string {
	context := parseObject(e.fields.raw("mcp_context"))
	server, tool := context.text("server_name"), context.text("tool_name")
	if server == "" || tool == "" {
		return ""
	}
	return "mcp__" + server + "__" + tool
}

func (e *Event) isRelative(path string) bool {
	return path != "" && e.Cwd != "" && !filepath.IsAbs(path) && path[0] != '/' && path[0] != '~'
}

func (e *Event) hasRelativePath() bool {
	tool := e.from.Dialect.ToolByOwnName(e.Tool)
	key := pathKeys[tool.Common]
	// Looking up one key leaves a large file's content undecoded.
	relative := func(key string) bool { return key != "" && e.isRelative(gjson.Get(e.fields.raw(inputKey), key).Str) }
	return relative(key) || relative(tool.Inputs.Reversed()[key])
}

func (e *Event) withAbsolutePath(input object, key string) object {
	if path := input.text(key); e.isRelative(path) {
		return input.withText(key, filepath.Join(e.Cwd, path))
	}
	return input
}
