//go:build e2e

package e2e

import (
	"strings"

	"github.com/tenterhook/tenterhook/internal/fixture"
)

// says is a command that reads its payload and prints an answer.
func says(answer object) string { return "cat >/dev/null; " + prints(answer) }

// saysOn is a command that prints an answer if its payload holds a text.
func saysOn(text string, answer object) string {
	return "if grep -q '" + text + "'; then " + prints(answer) + "; fi"
}

func prints(answer object) string {
	return "printf '%s' '" + strings.ReplaceAll(encode(answer), "'", `'\''`) + "'"
}

// specific is an answer that has only a hookSpecificOutput.
func specific(event string, fields object) object {
	fields["hookEventName"] = event
	return object{"hookSpecificOutput": fields}
}

func addsContext(event, text string) userHook {
	return userHook{event: event, command: says(specific(event, object{"additionalContext": text}))}
}

func shellCalls(commands ...string) func(*rig) []call {
	return func(r *rig) (calls []call) {
		for _, command := range commands {
			calls = append(calls, r.shell(command))
		}
		return calls
	}
}

var _ = rows(
	row{
		name: "context and a deny", agents: []agent{claude, codex},
		hooks: []userHook{
			addsContext("SessionStart", "said at the start"),
			addsContext("UserPromptSubmit", "said at the prompt"),
			addsContext("PostToolUse", "said after the tool"),
			{event: "PreToolUse", matcher: "Bash", command: saysOn("forbidden", specific("PreToolUse",
				object{"permissionDecision": "deny", "permissionDecisionReason": "not on my watch"}))},
		},
		calls: shellCalls("touch harmless", "touch forbidden"),
		fired: evidence{
			heard: []string{"said at the start", "said at the prompt", "said after the tool", "not on my watch"},
			files: fixture.Files{"harmless": ""}, absent: []string{"forbidden"},
		},
	},
	row{
		name: "context and a deny", agents: []agent{gemini},
		hooks: []userHook{
			addsContext("SessionStart", "said at the start"),
			addsContext("BeforeAgent", "said at the prompt"),
			addsContext("AfterTool", "said after the tool"),
			{event: "BeforeTool", command: saysOn("forbidden", object{"decision": "deny", "reason": "not on my watch"})},
		},
		calls: shellCalls("touch harmless", "touch forbidden"),
		fired: evidence{
			heard: []string{"said at the start", "said at the prompt", "said after the tool", "not on my watch"},
			files: fixture.Files{"harmless": ""}, absent: []string{"forbidden"},
		},
	},
)
