package dialect

import (
	"strings"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/hook"
)

// allowForLostKeys assumes the worst of what a malformed payload does not say,
// so that padding a call until its end is cut off is no way round a guard.
func (e *Event) allowForLostKeys() {
	// It may be a tool call, and the guards must then hold it back.
	if e.Name == "" {
		e.Name = e.from.EventName(hook.PreToolUse)
	}
	// The common name of an MCP tool can depend on a key that follows the input.
	prefix := e.from.Dialect.MCPPrefix
	if prefix != "" && strings.HasPrefix(e.Tool, prefix) && e.mcpName() == "" {
		e.Tool = ""
	}
}

// malformedView has every name that the call could have had in a dialect.
func (e *Event) malformedView(to *agent.Dialect) View {
	view := e.view(to, e.fields, e.payload)
	if e.Spec.MatchKey != hook.ToolKey {
		return view
	}
	if e.Tool == "" {
		view.Names = nil
		return view
	}
	from, tools := &e.from.Dialect, []string{e.commonTool().Common}
	if from != to && from.Patches && (e.Tool == patchTool || e.Tool == shellTool) {
		// The part that cannot be read may hold a patch to any file.
		tools = append(tools, writeTool, editTool)
	}
	view.Names = nil
	for _, tool := range tools {
		view.Names = append(view.Names, matcherNames(to, toolIn(to, tool))...)
	}
	view.Tool = view.Names[0]
	return view
}
