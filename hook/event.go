package hook

// Event names a moment in an agent's work at which hooks run.
type Event string

// The events, spelled as in a manifest and in a payload's hook_event_name.
const (
	SessionStart       Event = "SessionStart"
	UserPromptSubmit   Event = "UserPromptSubmit"
	PreToolUse         Event = "PreToolUse"
	PermissionRequest  Event = "PermissionRequest"
	PostToolUse        Event = "PostToolUse"
	PostToolUseFailure Event = "PostToolUseFailure"
	PostToolBatch      Event = "PostToolBatch"
	PreLLMCall         Event = "PreLLMCall"
	PostLLMCall        Event = "PostLLMCall"
	PreCompact         Event = "PreCompact"
	PostCompact        Event = "PostCompact"
	SubagentStart      Event = "SubagentStart"
	SubagentStop       Event = "SubagentStop"
	Stop               Event = "Stop"
	StopFailure        Event = "StopFailure"
	SessionEnd         Event = "SessionEnd"
	Notification       Event = "Notification"
	Interrupt          Event = "Interrupt"
	SessionFork        Event = "SessionFork"
	ToolUseStart       Event = "ToolUseStart"
)

// Support says what an event does with one part of an answer.
type Support uint8

// The degrees of support. The zero value fails the hook that tries it.
const (
	Rejected Support = iota
	// Ignored is accepted and has no effect.
	Ignored
	// Acts has its plain effect.
	Acts
	// ActsWithFeedback acts, and its reason is also given to the model.
	ActsWithFeedback
	// FeedbackOnly gives its reason to the model and changes nothing else.
	FeedbackOnly
)

// Spec is one row of the event table.
type Spec struct {
	Event Event
	// Snake is the spelling used in run documents.
	Snake string
	// MatchKey is the payload key that a matcher is tested against. Where it is
	// empty, every hook matches.
	MatchKey string
	// Block covers exit 2 and decision: block; Stop covers continue: false.
	Block, Stop Support
	// Context is whether an answer may add context, and TextIsContext whether
	// output that is not JSON does so too.
	Context, TextIsContext bool
	// AsyncOnly is whether the event's hooks must run in the background.
	AsyncOnly bool
}

// ToolKey is the MatchKey of the events that concern one tool call.
const ToolKey = "tool_name"

// Specs is the event table, in the order of an agent's work.
var Specs = []Spec{
	{Event: SessionStart, Snake: "session_start", MatchKey: "source", Stop: Acts, Context: true, TextIsContext: true},
	{Event: UserPromptSubmit, Snake: "user_prompt_submit", Block: Acts, Stop: Ignored, Context: true, TextIsContext: true},
	{Event: PreToolUse, Snake: "pre_tool_use", MatchKey: ToolKey, Block: Acts, Context: true},
	{Event: PermissionRequest, Snake: "permission_request", MatchKey: ToolKey, Block: Acts},
	{Event: PostToolUse, Snake: "post_tool_use", MatchKey: ToolKey, Block: ActsWithFeedback, Stop: ActsWithFeedback, Context: true},
	{Event: PostToolUseFailure, Snake: "post_tool_use_failure", MatchKey: ToolKey, Block: FeedbackOnly, Stop: Acts, Context: true},
	{Event: PostToolBatch, Snake: "post_tool_batch", Block: ActsWithFeedback, Stop: Acts, Context: true},
	{Event: PreLLMCall, Snake: "pre_llm_call", MatchKey: "provider", Block: Acts, Stop: Ignored, Context: true},
	{Event: PostLLMCall, Snake: "post_llm_call", MatchKey: "provider", Block: Acts, Stop: Ignored, Context: true},
	{Event: PreCompact, Snake: "pre_compact", MatchKey: "trigger", Stop: Acts},
	{Event: PostCompact, Snake: "post_compact", MatchKey: "trigger", Stop: Ignored},
	{Event: SubagentStart, Snake: "subagent_start", MatchKey: "agent_type", Stop: Ignored, Context: true, TextIsContext: true},
	{Event: SubagentStop, Snake: "subagent_stop", MatchKey: "agent_type", Block: Acts, Stop: Ignored},
	{Event: Stop, Snake: "stop", Block: Acts, Stop: Acts},
	{Event: StopFailure, Snake: "stop_failure", MatchKey: "error", Stop: Ignored},
	{Event: SessionEnd, Snake: "session_end", MatchKey: "reason", Stop: Ignored},
	{Event: Notification, Snake: "notification", MatchKey: "notification_type"},
	{Event: Interrupt, Snake: "interrupt", Stop: Ignored, AsyncOnly: true},
	{Event: SessionFork, Snake: "session_fork", Stop: Ignored},
	{Event: ToolUseStart, Snake: "tool_use_start", MatchKey: ToolKey, Stop: Ignored, AsyncOnly: true},
}

// Lookup finds an event by either of its spellings.
func Lookup(name string) (Spec, bool) {
	for _, spec := range Specs {
		if string(spec.Event) == name || spec.Snake == name {
			return spec, true
		}
	}
	return Spec{}, false
}

// Spec returns the event's row. An unknown event has a row that accepts nothing.
func (e Event) Spec() Spec {
	if spec, known := Lookup(string(e)); known {
		return spec
	}
	return Spec{Event: e}
}
