package dialect

import (
	"strings"

	"github.com/tenterhook/tenterhook/agent"
)

// An MCP tool's common name is mcp__<server>__<tool>.
const mcpPrefix, mcpSeparator = "mcp__", "__"

// PluginServer is an MCP server, by the names that its plugin declares.
type PluginServer struct{ Plugin, Server string }

// mcpName is the common name of the tool that mcp_context describes, if it does.
func (e *Event) mcpName() string {
	context := parseObject(e.fields.raw("mcp_context"))
	server, tool := context.text("server_name"), context.text("tool_name")
	if server == "" || tool == "" {
		return ""
	}
	return mcpPrefix + server + mcpSeparator + tool
}

// splitMCP takes the common name of an MCP tool apart. Both parts are empty for any other.
func splitMCP(name string) (server, tool string) {
	rest, isMCP := strings.CutPrefix(name, mcpPrefix)
	server, tool, hasTool := strings.Cut(rest, mcpSeparator)
	if !isMCP || !hasTool {
		return "", ""
	}
	return server, tool
}

// ExportedServer is the slug of the <plugin>:<server> whose tool is being called, if
// the server is one that Tenterhook gave to the agent. It is empty where it cannot be.
func (e *Event) ExportedServer() string {
	server, _ := splitMCP(e.ownTool().Common)
	if server == "" || e.from == nil {
		return ""
	}
	return e.from.Dialect.Servers.Exported(server)
}

// SetServer says which plugin's server is being called, so that hooks see the name
// that their own agent would give it.
func (e *Event) SetServer(server PluginServer) {
	if e.server != server {
		e.server, e.views = server, nil
	}
}

// toolIn is a dialect's name for a common tool.
func (e *Event) toolIn(to *agent.Dialect, common string) string {
	if needsPatch(to, common) {
		return patchTool
	}
	if _, tool := splitMCP(common); tool != "" && e.server.Server != "" {
		return mcpPrefix + to.Servers.Name(e.server.Plugin, e.server.Server) + mcpSeparator + to.Servers.Spell(tool)
	}
	return to.ToolByCommonName(common).Own
}

// matcherNames lists the names by which a matcher can select one of a dialect's tools.
func (e *Event) matcherNames(to *agent.Dialect, own string) []string {
	names := to.ToolByOwnName(own).Names()
	server, tool := splitMCP(own)
	if tool == "" || to.Servers.NoHyphens || !e.dialect().Servers.NoHyphens {
		return names
	}
	// The sender has made underscores of any hyphens, which the matcher may have.
	return append(names, mcpPrefix+server+mcpSeparator+strings.ReplaceAll(tool, "_", "-"))
}
