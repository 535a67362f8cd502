package review

import (
	"cmp"
	"strings"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/manifest"
)

// eventWords is one event in plain words.
type eventWords struct {
	when, sees string
	// blocks is what a block does, and blocked how that is said of a failure.
	blocks, blocked string
	// example holds the keys that the event adds to a payload.
	example string
}

const exampleCall = `"tool_name": "Bash", "tool_input": {"command": "rm -rf ~"}`

var events = map[hook.Event]eventWords{
	hook.SessionStart:       {when: "When a session starts", sees: "The project's path", example: `"source": "startup"`},
	hook.UserPromptSubmit:   {"When you send a prompt", "Every prompt that you send", "block your prompt", "your prompt is blocked", `"prompt": "Tidy up the build folder"`},
	hook.PreToolUse:         {"Before the agent uses a tool", "The tool's whole input: commands, paths and file contents", "block the call, have you asked first", "the tool call is blocked", exampleCall},
	hook.PermissionRequest:  {"When the agent asks permission for a tool", "The tool's whole input", "refuse in your place", "permission is refused", exampleCall},
	hook.PostToolUse:        {"After the agent has used a tool", "The tool's input and output, file contents included", "object to the result", "the model is told", `"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": {"stdout": "README.md"}`},
	hook.PostToolUseFailure: {"After a failure of a tool", "The tool's input and its error", "give the model feedback", "the model is told", `"tool_name": "Bash", "tool_input": {"command": "make"}, "error": "exit status 2"`},
	hook.PostToolBatch:      {"After each batch of tool calls", "The inputs and outputs of every call", "object to the results", "the model is told", `"tool_calls": [{` + exampleCall + `, "tool_response": ""}]`},
	hook.PreLLMCall:         {"Before each request to the model", "Previews of the conversation", "block the request", "the request is blocked", `"provider": "example", "messages": []`},
	hook.PostLLMCall:        {"After each reply from the model", "Previews of the conversation and the reply", "block the reply", "the reply is blocked", `"provider": "example", "output_text_preview": "Done."`},
	hook.PreCompact:         {when: "Before the conversation is compacted", sees: "Why it is compacted", example: `"trigger": "manual"`},
	hook.PostCompact:        {when: "After the conversation is compacted", sees: "Why it was compacted, and perhaps the summary", example: `"trigger": "manual"`},
	hook.SubagentStart:      {when: "When a subagent starts", sees: "Which subagent it is", example: `"agent_id": "a1", "agent_type": "general-purpose"`},
	hook.SubagentStop:       {when: "When a subagent finishes", sees: "Its last message", blocks: "make it go on", example: `"agent_id": "a1", "agent_type": "general-purpose", "stop_hook_active": false, "last_assistant_message": "Done."`},
	hook.Stop:               {when: "When the agent finishes a turn", sees: "Its last message", blocks: "make it go on", example: `"stop_hook_active": false, "last_assistant_message": "Done."`},
	hook.StopFailure:        {when: "When a turn ends in an error", sees: "The error", example: `"error": "rate_limit"`},
	hook.SessionEnd:         {when: "When a session ends", sees: "Why it ended", example: `"reason": "other"`},
	hook.Notification:       {when: "When the agent notifies you", sees: "The notification", example: `"notification_type": "permission_prompt", "message": "The agent needs your permission"`},
	hook.Interrupt:          {when: "When you interrupt the agent", sees: "The project's path"},
	hook.SessionFork:        {when: "When a session is forked", sees: "The project's path"},
	hook.ToolUseStart:       {when: "When the agent starts a tool", sees: "The tool's whole input", example: exampleCall},
}

// When says at which moments a hook runs.
func When(h *manifest.Hook) string {
	when := cmp.Or(events[h.Event].when, "At the event "+string(h.Event))
	matcher, key := h.Selector(), h.Event.Spec().MatchKey
	names := sentence("or", strings.Split(matcher, "|"))
	if strings.ContainsAny(matcher, `.*+?()[]^$\`) {
		names = "anything that matches " + matcher
	}
	switch all := matcher == "" || matcher == "*"; {
	case key == hook.ToolKey && all:
		when = strings.Replace(when, "a tool", "any tool", 1)
	case key == hook.ToolKey:
		when = strings.Replace(when, "a tool", names, 1)
	case key != "" && !all:
		when += " (" + names + ")"
	}
	if h.If != "" {
		when += ", if the call is " + h.If
	}
	if h.Async {
		when += ", in the background"
	}
	return safetext.Line(when)
}

func sees(h *manifest.Hook) string { return events[h.Event].sees }

func decides(c engine.Capability) string {
	h, spec := c.Hook, c.Hook.Event.Spec()
	if h.Rewake {
		return "Can give the model feedback at the next event"
	}
	var powers []string
	add := func(has bool, power string) {
		if has && !h.Async {
			powers = append(powers, power)
		}
	}
	add(spec.Block != hook.Rejected, events[h.Event].blocks)
	add(h.Event == hook.PreToolUse && c.Reach.MayRewrite(), "change what the tool does")
	add(h.Event == hook.PermissionRequest && c.Reach.MayAllow(), "grant permission in your place")
	add(spec.Context, "add text for the model")
	add(h.Event == hook.PreCompact, "prevent it")
	add(h.Event != hook.PreCompact && (spec.Stop == hook.Acts || spec.Stop == hook.ActsWithFeedback), "end the turn")
	if len(powers) == 0 {
		return "Nothing: it only watches"
	}
	// At a stop, going on and ending exclude each other.
	if h.Event == hook.Stop || h.Event == hook.SubagentStop {
		return "Can " + sentence("or", powers)
	}
	return "Can " + sentence("and", powers)
}

func onFailure(c engine.Capability) string {
	outcome := "the agent goes on, and you get a notice"
	switch blocked := events[c.Hook.Event].blocked; {
	case c.Hook.Async:
		outcome = "the agent goes on, and the history shows it"
	case c.OnFailure == manifest.FailBlock && blocked != "":
		outcome = blocked
	case c.OnFailure == manifest.FailAsk && c.Hook.Event == hook.PreToolUse:
		outcome = "you are asked"
	}
	return "If it fails or takes over " + strings.Replace(c.Hook.Timeout.String(), "m0s", "m", 1) + ", " + outcome
}
