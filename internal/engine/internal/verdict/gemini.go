package verdict

import (
	"encoding/json"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/job"
)

// fromGemini respells what a hook written for Gemini CLI said, as a Claude Code
// hook would have said it.
func fromGemini(q Question, outcome job.Outcome) job.Outcome {
	said := trimmed(outcome.Stdout)
	if len(said) == 0 {
		said = trimmed(outcome.Stderr)
	}
	output, _ := parseObject(said)
	if output == nil || outcome.ExitCode == blockingExit && !output.has("decision") {
		// Plain text is a message, and from exit 2 upward a refusal.
		output = object{"systemMessage": encoded(string(said))}
		var objected objection
		if decidesPermission(q.Event) {
			objected = objectionInNoise(q, said)
		}
		switch {
		case objected.permission == hook.PermissionDeny:
			output = object{"decision": encoded("deny"), "reason": encoded(objected.reason)}
		case outcome.ExitCode >= blockingExit && len(said) > 0:
			output = object{"decision": encoded("deny"), "reason": encoded(string(said))}
		case objected.permission == hook.PermissionAsk:
			output = object{"decision": encoded("ask"), "reason": encoded(objected.reason)}
		case outcome.ExitCode != 0:
			return job.Outcome{End: job.Exited, ExitCode: 1, Stderr: said}
		}
	}
	given := output.child("hookSpecificOutput")
	specific := object{
		"hookEventName":     encoded(q.Event.Event),
		"additionalContext": given["additionalContext"],
		"updatedInput":      given["tool_input"],
	}
	if output.text("decision") == "ask" {
		specific["permissionDecision"], specific["permissionDecisionReason"] = output["decision"], output["reason"]
	}
	output["hookSpecificOutput"] = encoded(specific)
	return job.Outcome{End: job.Exited, Stdout: encoded(output)}
}

func encoded(value any) json.RawMessage {
	text, _ := json.Marshal(value) // Text, and JSON that has been parsed, always encode.
	return text
}
