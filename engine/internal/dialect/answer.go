package dialect

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/manifest"
)

// Answer builds the smallest answer that has the document's effect on the
// agent. A hook's own JSON is never passed on: one stray key loses a deny.
func (e *Event) Answer(document hook.Document) []byte {
	decision, message := document.Decision, messageIn(document)
	answer := e.answer(decision, message)
	// An answer that is too long is ignored whole, and a deny with it.
	limit := e.from.Dialect.AnswerLimit
	for room := limit; !fits(answer, limit); room = room * 3 / 4 {
		if room < shortestText && decision.UpdatedInput != nil {
			decision.UpdatedInput, decision.ShouldBlock = nil, true
			decision.BlockReason = "a hook changed this call, and the change is too long for this agent to take"
		}
		answer = e.answer(shortened(decision, room), manifest.Shorten(message, room))
	}
	return answer
}

// shortestText is as far as a text is shortened to make room for a rewrite.
const shortestText = 200

// fits reports whether an answer is within a limit, where zero means none.
func fits(answer []byte, limit int) bool {
	if limit == 0 {
		return true
	}
	size := len(answer)
	for _, r := range string(answer) {
		if r >= unicode.MaxASCII && (!unicode.IsLetter(r) || unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)) {
			size += len(`\ud800\udc00`) - 4 // On its way out it may be escaped.
		}
	}
	return size <= limit
}

func shortened(decision hook.Decision, room int) hook.Decision {
	for _, text := range []*hook.Text{&decision.BlockReason, &decision.StopReason, &decision.PermissionReason, &decision.FeedbackMessage} {
		*text = hook.Text(manifest.Shorten(string(*text), room))
	}
	if len(decision.AdditionalContexts) > 0 {
		decision.AdditionalContexts = []string{manifest.Shorten(strings.Join(decision.AdditionalContexts, "\n\n"), room)}
	}
	return decision
}

func (e *Event) answer(decision hook.Decision, message string) []byte {
	var answer, specific object
	switch e.Spec.Event {
	case "":
	case hook.PreToolUse:
		answer, specific = answerTool(&e.from.Dialect, decision)
	case hook.PermissionRequest:
		specific = answerApproval(decision)
	default:
		answer = answerOther(&e.from.Dialect, e.Spec, decision)
	}

	contexts := decision.AdditionalContexts
	if !decision.ShouldBlock && !decision.ShouldStop && decision.FeedbackMessage != "" {
		contexts = append(slices.Clip(contexts), string(decision.FeedbackMessage))
	}
	if len(contexts) > 0 && e.CarriesContext() {
		specific = specific.withText("additionalContext", strings.Join(contexts, "\n\n"))
	}
	if len(specific) > 0 {
		answer = answer.with("hookSpecificOutput", append(object{{"hookEventName", quote(e.Name)}}, specific...).String())
	}
	if message != "" {
		answer = answer.withText("systemMessage", message)
	}
	return append(answer.encode(), '\n')
}

func messageIn(document hook.Document) string {
	var lines []string
	for _, notice := range document.Notices {
		lines = append(lines, "Tenterhook: "+notice)
	}
	for _, terminal := range document.Terminals {
		if message := string(terminal.SystemMessage); message != "" && !slices.Contains(lines, message) {
			lines = append(lines, message)
		}
	}
	return strings.Join(lines, "\n")
}

// refusal is the reason to refuse the action, if there is one. A stop alone
// does not hold a tool back in every agent, so it is a refusal too.
func refusal(decision hook.Decision) string {
	if !decision.ShouldBlock && !decision.ShouldStop {
		return ""
	}
	// Codex runs a tool whose deny has a blank reason.
	return cmp.Or(strings.TrimSpace(string(decision.BlockReason)), strings.TrimSpace(string(decision.StopReason)), "a hook stopped this")
}

func stopping(decision hook.Decision) object {
	answer := object{{"continue", "false"}}
	if decision.StopReason != "" {
		answer = answer.withText("stopReason", string(decision.StopReason))
	}
	return answer
}

// answerTool returns the top level of a PreToolUse answer, and its hookSpecificOutput.
func answerTool(d *agent.Dialect, decision hook.Decision) (answer, specific object) {
	if decision.ShouldStop && d.StopsAnywhere {
		answer = stopping(decision)
	}
	if reason := cmp.Or(refusal(decision), refusalInPlaceOfAsk(d, decision)); reason != "" {
		if d.FlatAnswers {
			return answer.withText("decision", "deny").withText("reason", reason), nil
		}
		return answer, permission(hook.PermissionDeny, reason)
	}

	rewrite := string(decision.UpdatedInput)
	switch {
	case decision.PermissionDecision == hook.PermissionAsk:
		specific = permission(hook.PermissionAsk, string(decision.PermissionReason))
	case rewrite != "" && d.RewriteNeedsAllow:
		specific = permission(hook.PermissionAllow, "")
	case rewrite == "" && decision.PermissionDecision == hook.PermissionAllow && d.Allows:
		// An allow was given to the input as it came, so it does not cover a rewrite.
		specific = permission(hook.PermissionAllow, "")
	}
	switch {
	case rewrite != "" && d.FlatAnswers:
		specific = specific.with(inputKey, rewrite)
	case rewrite != "":
		specific = specific.with("updatedInput", rewrite)
	}
	return answer, specific
}

// refusalInPlaceOfAsk is the reason to refuse a call about which the agent cannot ask its user.
func refusalInPlaceOfAsk(d *agent.Dialect, decision hook.Decision) string {
	canAsk := d.Asks && (len(decision.UpdatedInput) == 0 || d.AsksAboutRewrite)
	if decision.PermissionDecision != hook.PermissionAsk || canAsk {
		return ""
	}
	reason := "a hook wants the user to confirm this, which this agent cannot ask for"
	if decision.PermissionReason != "" {
		reason += ": " + string(decision.PermissionReason)
	}
	return reason
}

func permission(decision hook.Permission, reason string) object {
	specific := object{}.withText("permissionDecision", string(decision))
	if reason != "" {
		specific = specific.withText("permissionDecisionReason", reason)
	}
	return specific
}

func answerApproval(decision hook.Decision) object {
	if reason := refusal(decision); reason != "" {
		return object{{"decision", object{{"behavior", `"deny"`}, {"message", quote(reason)}}.String()}}
	}
	if decision.PermissionDecision == hook.PermissionAllow {
		return object{{"decision", `{"behavior":"allow"}`}}
	}
	return nil
}

func answerOther(d *agent.Dialect, event hook.Spec, decision hook.Decision) object {
	reason := refusal(decision)
	if reason == "" {
		return nil
	}
	block := object{{"decision", `"block"`}, {"reason", quote(reason)}}
	stops := d.StopsAnywhere || event.Stop == hook.Acts || event.Stop == hook.ActsWithFeedback
	switch {
	case event.Event == hook.PreCompact && d.BlocksCompaction:
		return block
	case decision.ShouldStop && stops:
		return stopping(decision)
	case decision.ShouldStop && event.Event == hook.SubagentStop:
		return nil // It is stopping already, and a block would make it go on.
	}
	return block
}
