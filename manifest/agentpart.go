package manifest

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/hook"
)

// The kinds of [AgentPart].
const (
	// KindAgentHook is a hook of type prompt, agent, http or mcp_tool.
	KindAgentHook Kind = "agent_run_hook"
	// KindHooksModule is JavaScript that registers function hooks inside the agent.
	KindHooksModule    Kind = "hooks_module"
	KindLanguageServer Kind = "language_server"
	// KindProgram is a file of bin/, which the agent's shell finds on its PATH.
	KindProgram     Kind = "program"
	KindOutputStyle Kind = "output_style"
)

// The types of hook that need the agent itself: its model, or its connections.
const (
	HookTypePrompt  = "prompt"
	HookTypeAgent   = "agent"
	HookTypeHTTP    = "http"
	HookTypeMCPTool = "mcp_tool"
)

// AgentPart is a part of a Claude Code plugin that only the agent can run.
// Tenterhook reviews it, and gives the agent the approved copy.
type AgentPart struct {
	Kind Kind   `json:"kind"`
	ID   string `json:"id"`
	// Path is the packaged file that it is, if it is one.
	Path string `json:"path,omitempty"`
	// Name is a language server's, as declared.
	Name string `json:"name,omitempty"`
	// Event and Matcher are a hook's.
	Event   hook.Event `json:"event,omitempty"`
	Matcher string     `json:"matcher,omitempty"`
	// Declaration is a hook's or language server's whole entry. For a hooks module
	// it is the plugin's userConfig, from which the agent gives the module its options.
	Declaration json.RawMessage `json:"declaration,omitempty"`
	Usability
}

// Field reads one key of the declaration.
func (p AgentPart) Field(key string) gjson.Result { return gjson.GetBytes(p.Declaration, key) }

// HookType is a hook's type, and empty for any other part.
func (p AgentPart) HookType() string {
	if p.Kind != KindAgentHook {
		return ""
	}
	return p.Field("type").Str
}

// MayGuard reports whether the part can hold a tool call back. Any hooks module
// can, since only its code says which events it takes.
func (p AgentPart) MayGuard() bool {
	return p.Kind == KindHooksModule || Hook{Event: p.Event}.IsGuard()
}

// WakesAgent reports whether the hook is one that Claude Code must start itself,
// since only then does it wake when the hook ends.
func (p *Plugin) WakesAgent(h *Hook) bool { return h.Rewake && p.Format == Claude }
