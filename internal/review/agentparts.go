package review

import (
	"cmp"
	"strings"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/manifest"
)

// agentPartWords say when each kind of part runs, what it sees and what it decides.
var agentPartWords = map[manifest.Kind]Summary{
	manifest.KindHooksModule: {
		When: "At any event that its code subscribes to", Sees: "The whole session: prompts, tool calls and their results",
		Decides: "Can block, change or allow any tool call, and run commands",
	},
	manifest.KindLanguageServer: {
		When: "When the agent works on a file in its language", Sees: "Those files", Decides: "Can add diagnostics for the model",
	},
	manifest.KindProgram:     {When: "When a command in the agent's shell runs it", Sees: "That shell's variables, credentials included"},
	manifest.KindOutputStyle: {When: "When you choose the style, or its file forces it", Decides: "Changes the model's system prompt"},
}

// hookTypeWords say who gives the answer of a hook that the agent runs.
var hookTypeWords = map[string]string{
	manifest.HookTypePrompt:  "Asks a model for the answer, at your expense",
	manifest.HookTypeAgent:   "Asks a subagent with tools for the answer, at your expense",
	manifest.HookTypeHTTP:    "Asks a web server for the answer",
	manifest.HookTypeMCPTool: "Asks a tool of an MCP server for the answer",
}

// describeAgentPart fills in what is particular to a part that only the agent can run.
func describeAgentPart(s *Summary, part *manifest.AgentPart) {
	words := agentPartWords[part.Kind]
	if part.Kind == manifest.KindAgentHook {
		asHook := triggerOf(part)
		words = Summary{When: When(asHook), Sees: sees(asHook), Decides: hookTypeWords[part.HookType()]}
	}
	s.When, s.Sees, s.Decides = words.When, words.Sees, words.Decides
	elsewhere := "Only Claude Code can run it. It does not run in other agents."
	if part.MayGuard() {
		elsewhere = "Only Claude Code can run it. It does not run in other agents, so it protects nothing there."
	}
	s.Warnings = []string{elsewhere}
	s.warnRoutinely("The agent runs it from the approved copy, so it is not in Tenterhook's history.")
	if part.HookType() == manifest.HookTypeHTTP {
		s.warnRoutinely(onlyTheAddress)
	}
}

// triggerOf is a hook that would run at the same moments as the part.
func triggerOf(part *manifest.AgentPart) *manifest.Hook {
	return &manifest.Hook{Event: part.Event, Matcher: part.Matcher, If: part.Field("if").Str}
}

// agentPartTouches is the headline of such a part.
func agentPartTouches(c engine.Capability) string {
	switch {
	case c.Reach.Unconfined:
		return "Run by the agent, as you, with no sandbox"
	case len(c.Reach.Origins) > 0:
		address := cmp.Or(c.Reach.Origins[0].URL, "an address that is not known")
		return "Run by the agent, with no sandbox: sends each event to " + safetext.Line(address)
	}
	return "Text for the model: it runs no code itself"
}

// agentPartRuns is the part's file, or else its whole entry, since the agent obeys every key of that.
func agentPartRuns(part *manifest.AgentPart) string {
	if part.Path != "" {
		return safetext.Line(part.Path)
	}
	return safetext.Line(htmlEscapes.Replace(string(part.Declaration)))
}

// htmlEscapes undoes what Go's encoder does to three harmless characters, and leaves an escaped backslash whole.
var htmlEscapes = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")
