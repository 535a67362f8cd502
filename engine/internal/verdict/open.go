package verdict

import (
	"encoding/json"
	"reflect"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/manifest"
)

// openRules is how Claude Code or Codex reads an answer. Unknown keys are
// passed over, and a refusal counts however it is spelled.
type openRules struct {
	// outputOutranksExit is whether JSON counts in full after a failing exit.
	outputOutranksExit bool
	// silentExitBlocks is whether exit 2 blocks with nothing on stderr.
	silentExitBlocks bool
	// bareAllow is whether a PreToolUse hook may skip the permission prompt.
	bareAllow bool
}

var (
	claudeRules = openRules{outputOutranksExit: true, silentExitBlocks: true, bareAllow: true}
	codexRules  = openRules{}
)

const (
	noReason     = "the hook refused and gave no reason"
	strayRefusal = "its output seems to refuse, in a form that its own agent would pass over; " +
		"a refusal is one JSON object with `hookSpecificOutput.permissionDecision` set to `deny`"
)

func (r openRules) read(q Question, outcome job.Outcome) (answer Answer) {
	stdout, stderr := trimmed(outcome.Stdout), withoutFinalNewline(outcome.Stderr)
	var output object
	var malformed error
	if len(stdout) > 0 && stdout[0] == '{' {
		output, malformed = parseObject(stdout)
	}
	exitBlocks := outcome.ExitCode == blockingExit && (r.silentExitBlocks || !blank(stderr))
	refuses, reason := refusalIn(q, output)
	refuses = (refuses || exitBlocks) && (canBlock(q) || q.Event.Event == hook.PreCompact)
	if !refuses {
		if objected, found := readNoisy(q, stdout, outcome.ExitCode != 0 && !r.outputOutranksExit); found {
			return objected
		}
	}

	switch {
	case refuses:
	case outcome.ExitCode != 0 && (output == nil || !r.outputOutranksExit):
		return exitedWith(outcome.ExitCode)
	case malformed != nil && !q.Event.TextIsContext:
		return Failed("%v", malformed)
	case decidesPermission(q.Event) && hasStrayRefusal(stdout, output):
		return Failed(strayRefusal)
	case output == nil && q.Event.TextIsContext:
		answer.addContext(string(stdout))
	}

	answer.Message = output.text("systemMessage")
	specific := output.child("hookSpecificOutput")
	if specific.text("hookEventName") == string(q.Event.Event) {
		r.readSpecific(q, specific, &answer)
	}
	if q.Event.Event == hook.PreToolUse {
		r.readPermission(output, specific, &answer)
	}
	if refuses {
		reason = firstText(reason, stderr, noReason)
		answer.block(q.Event, reason)
		if q.Event.Event == hook.PreCompact {
			answer.stop(q.Event, reason)
		}
	}
	// Both hosts let any event end the turn, where Muse's table does not.
	if output.isFalse("continue") && (canBlock(q) || q.Event.Stop == hook.Acts) {
		answer.Stop, answer.StopReason = true, output.text("stopReason")
	}
	return answer
}

// hasStrayRefusal reports whether output that is valid JSON has a refusal that is
// misspelt or misplaced. An echo of the payload holds whatever the model wrote.
func hasStrayRefusal(stdout []byte, output object) bool {
	return len(stdout) > 0 && !output.has("hook_event_name") && refusalText().Match(stdout) && json.Valid(stdout)
}

// refusalIn finds a refusal in any of its spellings.
func refusalIn(q Question, output object) (refuses bool, reason string) {
	specific := output.child("hookSpecificOutput")
	if decidesPermission(q.Event) {
		if specific.text("permissionDecision") == "deny" {
			return true, firstText(specific.text("permissionDecisionReason"), output.text("reason"), output.text("systemMessage"))
		}
		for _, approval := range []object{specific.child("decision"), output.child("decision")} {
			if approval.text("behavior") == "deny" {
				return true, firstText(approval.text("message"), deniedApproval)
			}
		}
	}
	if decision := output.text("decision"); decision == "block" || decision == "deny" {
		return true, firstText(output.text("reason"), output.text("systemMessage"))
	}
	return false, ""
}

func (r openRules) readSpecific(q Question, specific object, answer *Answer) {
	if q.Event.Context {
		answer.addContext(specific.text("additionalContext"))
	}
	if q.Event.Event == hook.PreToolUse && specific.typeOf("updatedInput") == objectValue {
		answer.Rewrite = specific["updatedInput"]
	}
	// An allow that also changes the input would run what no guard has judged,
	// so the user is asked as usual.
	approval := specific.child("decision")
	if q.Event.Event == hook.PermissionRequest && approval.text("behavior") == "allow" &&
		(!approval.has("updatedInput") || sameJSON(approval["updatedInput"], q.Input)) {
		answer.Permission = hook.PermissionAllow
	}
}

func (r openRules) readPermission(output, specific object, answer *Answer) {
	switch permission := specific.text("permissionDecision"); {
	case permission == "ask" || permission == "defer":
		answer.Permission, answer.Reason = hook.PermissionAsk, specific.text("permissionDecisionReason")
	case !r.bareAllow || answer.Rewrite != nil:
	case permission == "allow" && specific.text("hookEventName") == string(hook.PreToolUse),
		permission == "" && output.text("decision") == "approve":
		answer.Permission = hook.PermissionAllow
	}
}

func sameJSON(a, b []byte) bool {
	var left, right any
	return json.Unmarshal(a, &left) == nil && json.Unmarshal(b, &right) == nil && reflect.DeepEqual(left, right)
}

// Feedback is what a background hook has to tell the model at the next event.
// Only Claude Code's hooks have anything.
func Feedback(q Question, outcome job.Outcome, answer Answer) string {
	switch {
	case q.Format != manifest.Claude && !q.Hook.Rewake || outcome.End != job.Exited:
		return ""
	case q.Hook.Rewake && outcome.ExitCode == blockingExit:
		return firstText(withoutFinalNewline(outcome.Stderr), answer.Reason, answer.Context, string(trimmed(outcome.Stdout)))
	case q.Hook.Rewake:
		return firstText(answer.Reason, answer.Context)
	}
	return answer.Context
}
