package review

import (
	"cmp"
	"strings"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/manifest"
)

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
		when = strings.Replace(when, "a tool", names+sameKind(h), 1)
	case key != "" && !all:
		when += " (" + names + ")"
	}
	if only := h.Event.Spec().OnlyIn; only != "" {
		when += ", in " + only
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
		return "Can wake Claude Code with feedback for the model; other agents get that at the next event"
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
	add(events[h.Event].also != "" && c.Reach.MayRewrite(), events[h.Event].also)
	add(spec.Context, "add text for the model")
	add(h.Event == hook.PreCompact, "prevent it")
	add(h.Event != hook.PreCompact && (spec.Stop == hook.Acts || spec.Stop == hook.ActsWithFeedback), "end the turn")
	if len(powers) == 0 {
		return "Nothing: it only watches"
	}
	// At a stop, going on and ending exclude each other.
	if h.Event == hook.Stop || h.Event == hook.SubagentStop || h.Event == hook.TeammateIdle {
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
	case c.OnFailure == manifest.FailAsk && c.Hook.Event.Spec().AnnouncesCall():
		outcome = "you are asked"
	}
	return "If it fails or takes over " + strings.Replace(c.Hook.Timeout.String(), "m0s", "m", 1) + ", " + outcome
}
