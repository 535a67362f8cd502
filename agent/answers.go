package agent

import "slices"

// These are the merge tables. Which events can be blocked or stopped, and which
// take context in every agent, is in hook.Specs. Where two rows have one path, the
// first that has the event counts.

func at(events ...string) []string { return events }

// decidedFields are spelled alike by every agent.
var decidedFields = []AnswerField{
	{Path: "continue"},
	{Path: "stopReason"},
	{Path: "decision", Class: Allow},
	{Path: ReasonPath},
	{Path: "systemMessage", Merge: DecidedAndJoined},
	{Path: Specific + "hookEventName"},
}

// permissionFields are those of Claude Code, Codex and Muse Code about a tool call,
// which some events announce.
func permissionFields(beforeCalls ...string) []AnswerField {
	return []AnswerField{
		{Path: Specific + "permissionDecision", Events: beforeCalls, Class: Allow},
		{Path: Specific + "permissionDecisionReason", Events: beforeCalls},
		{Path: Specific + "updatedInput", Events: beforeCalls, Class: Rewrite},
		{Path: Approval + "behavior", Events: at("PermissionRequest"), Class: Allow},
		{Path: Approval + "message", Events: at("PermissionRequest")},
	}
}

var (
	claudePrompts      = at("UserPromptSubmit", "UserPromptExpansion")
	claudeElicitations = at("Elicitation", "ElicitationResult")
)

var claudeAnswers = slices.Concat([]AnswerField{
	{Path: ReasonPath, Events: at("PostToolUse", "PostToolBatch", "Stop", "SubagentStop"), Merge: DecidedAndJoined},
	{Path: ContextPath, Events: at("Stop", "SubagentStop"), Merge: DecidedAndJoined},
	{Path: ApprovedInputPath, Events: at("PermissionRequest"), Class: Rewrite},
	{Path: ExitCode, Events: at("TeammateIdle", "WorktreeCreate")},

	{Path: "suppressOutput", Type: BoolValue, Merge: AnyTrue, When: Always},
	{Path: "terminalSequence", Type: StringValue, Merge: Concatenated, When: Always},
	{Path: Specific + "sessionTitle", Events: at("SessionStart", "UserPromptSubmit"), Type: StringValue, Merge: Last, When: Always},
	{Path: Specific + "initialUserMessage", Events: at("SessionStart"), Type: StringValue, Merge: Last, Class: Rewrite},
	{Path: Specific + "watchPaths", Events: at("SessionStart", "CwdChanged", "FileChanged"), Type: StringList, Merge: Union},
	{Path: Specific + "reloadSkills", Events: at("SessionStart"), Type: BoolValue, Merge: AnyTrue},
	{Path: Specific + "suppressOriginalPrompt", Events: claudePrompts, Type: BoolValue, Merge: AnyTrue, When: Always},
	{Path: Approval + "updatedPermissions", Events: at("PermissionRequest"), Type: ObjectList, Merge: Union, Class: Allow, When: WithAllow},
	{Path: Approval + "interrupt", Events: at("PermissionRequest"), Type: BoolValue, Merge: AnyTrue, When: WithRefusal},
	{Path: ToolOutputPath, Events: at("PostToolUse"), Merge: Chained, Class: Rewrite, When: Always},
	{Path: MCPOutputPath, Events: at("PostToolUse"), Merge: Chained, Class: Rewrite, When: Always},
	// The classifier that reads this decides which calls need no prompt.
	{Path: Specific + "classifierContext", Events: at("PostToolUse"), Type: StringValue, Merge: Paragraphs, Class: Allow, When: Always},
	{Path: Specific + "retry", Events: at("PermissionDenied"), Type: BoolValue, Merge: AnyTrue, Class: Allow},
	{Path: Specific + "displayContent", Events: at("MessageDisplay"), Type: StringValue, Merge: Last, Class: Rewrite},
	{
		Path: Specific + "action", Events: claudeElicitations, Type: StringValue, Class: Allow,
		Merge: Strictest, Values: []string{"accept", "cancel", "decline"},
	},
	{Path: Specific + "content", Events: claudeElicitations, Type: ObjectValue, Merge: Last, Class: Rewrite},
	{
		Path: Specific + "permissionDecision", Events: at("PreModelSwitch"), Type: StringValue, Class: Allow,
		Merge: Strictest, Values: []string{"allow", "ask", "deny"},
	},
	{Path: Specific + "permissionDecisionReason", Events: at("PreModelSwitch"), Type: StringValue, Merge: Paragraphs},
	{Path: Stdout, Events: at("PreCompact", "PostCompact"), Type: StringValue, Merge: Paragraphs},
	{Path: Stdout, Events: at("WorktreeCreate"), Type: StringValue, Merge: First, Class: Rewrite},
}, decidedFields, permissionFields("PreToolUse", "PreSkillShellCommand"))

// Codex's schemas are closed. They also name updatedMCPToolOutput, and updatedInput,
// updatedPermissions and interrupt in an approval, but each of those fails the hook.
var codexAnswers = slices.Concat([]AnswerField{
	{Path: ReasonPath, Events: at("PostToolUse", "Stop", "SubagentStop"), Merge: DecidedAndJoined},
	{Path: "suppressOutput", Merge: Ignored},
}, decidedFields, permissionFields("PreToolUse"))

var geminiAnswers = slices.Concat([]AnswerField{
	{Path: ReasonPath, Merge: DecidedAndJoined},
	{Path: Specific + "tool_input", Events: at("BeforeTool"), Class: Rewrite},

	{Path: "suppressOutput", Type: BoolValue, Merge: AnyTrue, When: Unnoticed},
	// The call that this asks for is announced to guards like any other.
	{Path: Specific + "tailToolCallRequest", Events: at("AfterTool"), Type: ObjectValue, Merge: Last, Class: Rewrite},
	{Path: Specific + "clearContext", Events: at("AfterAgent"), Type: BoolValue, Merge: AnyTrue, Class: Rewrite, When: Always},
	{Path: Specific + "llm_request", Events: at("BeforeModel"), Type: ObjectValue, Merge: Last, Class: Rewrite},
	// Before the model, this is the reply that stands in for a refused request.
	{Path: Specific + "llm_response", Events: at("BeforeModel", "AfterModel"), Type: ObjectValue, Merge: Last, Class: Rewrite, When: Always},
	{Path: Specific + "toolConfig", Events: at("BeforeToolSelection"), Type: ObjectValue, Merge: ToolChoice, Class: Rewrite},
}, decidedFields)

// Muse Code's schema is closed. It takes selectedSkills only from a hook that
// declares skills.v1, which our entries do not.
var museAnswers = slices.Concat([]AnswerField{
	{Path: "suppressOutput", Merge: Ignored},
}, decidedFields, permissionFields("PreToolUse"))
