package dialect

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/manifest"
)

// Answer builds the smallest answer that has the document's effect on the
// agent. A hook's own JSON is never passed on: one stray key loses a deny.
func (e *Event) Answer(document hook.Document) []byte {
	decision, message := document.Decision, messageIn(document)
	answer := e.answer(decision, message)
	// An answer that is too long is ignored whole, and a deny with it.
	for room := e.agent.answerLimit; !e.agent.takes(answer); room = room * 3 / 4 {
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

func (d *dialect) takes(answer []byte) bool {
	if d.answerLimit == 0 {
		return true
	}
	size := len(answer)
	for _, r := range string(answer) {
		if r >= unicode.MaxASCII && (!unicode.IsLetter(r) || unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)) {
			size += len(`\ud800\udc00`) - 4 // On its way out it may be escaped.
		}
	}
	return size <= d.answerLimit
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
		answer, specific = e.agent.answerTool(decision)
	case hook.PermissionRequest:
		specific = answerApproval(decision)
	default:
		answer = e.agent.answerOther(e.Spec, decision)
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

func (d *dialect) answerTool(decision hook.Decision) (answer, specific object) {
	reason, rewrite := refusal(decision), string(decision.UpdatedInput)
	ask := decision.PermissionDecision == hook.PermissionAsk
	if reason == "" && ask && (!d.asks || rewrite != "" && !d.asksOfRewrite) {
		reason = "a hook wants the user to confirm this, which this agent cannot ask for"
		if decision.PermissionReason != "" {
			reason += ": " + string(decision.PermissionReason)
		}
	}
	if decision.ShouldStop && d.stopsAnywhere {
		answer = stopping(decision)
	}
	permit := func(permission hook.Permission, reason string) {
		specific = specific.withText("permissionDecision", string(permission))
		if reason != "" {
			specific = specific.withText("permissionDecisionReason", reason)
		}
	}
	switch {
	case reason != "" && d.flatAnswers:
		return answer.withText("decision", "deny").withText("reason", reason), nil
	case reason != "":
		permit(hook.PermissionDeny, reason)
		return answer, specific
	case ask:
		permit(hook.PermissionAsk, string(decision.PermissionReason))
	// An allow was given to the input as it came, so it does not cover a rewrite.
	case rewrite != "" && d.rewriteNeedsAllow, rewrite == "" && decision.PermissionDecision == hook.PermissionAllow && d.allows:
		permit(hook.PermissionAllow, "")
	}
	switch {
	case rewrite != "" && d.flatAnswers:
		specific = specific.with(inputKey, rewrite)
	case rewrite != "":
		specific = specific.with("updatedInput", rewrite)
	}
	return answer, specific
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

func (d *dialect) answerOther(event hook.Spec, decision hook.Decision) object {
	reason := refusal(decision)
	if reason == "" {
		return nil
	}
	block := object{{"decision", `"block"`}, {"reason", quote(reason)}}
	stops := d.stopsAnywhere || event.Stop == hook.Acts || event.Stop == hook.ActsWithFeedback
	switch {
	case event.Event == hook.PreCompact && d.blocksCompaction:
		return block
	case decision.ShouldStop && stops:
		return stopping(decision)
	case decision.ShouldStop && event.Event == hook.SubagentStop:
		return nil // It is stopping already, and a block would make it go on.
	}
	return block
}
