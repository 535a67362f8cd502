package adopt

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/internal/wire"
	"github.com/tenterhook/tenterhook/manifest"
)

// someOf lists the first few of some things, and counts the others.
func someOf(things []string) string {
	const most = 8
	if len(things) <= most {
		return strings.Join(things, ", ")
	}
	return strings.Join(things[:most], ", ") + " and " + review.Count(len(things)-most, "other")
}

func losesVariables(p proposal, c engine.Capability) []string {
	variables := c.AsApproved().Variables(p.machine.Env)
	return slices.Concat(
		sayIf(len(variables.Withheld) > 0, "it will not get %s, unless you pass them when you approve it", someOf(variables.Withheld)),
		sayIf(variables.Partial, "part of its code could not be read; a variable that only that part uses arrives only if you pass it"),
	)
}

func runsUncoveredCode(_ proposal, c engine.Capability) []string {
	return sayIf(len(c.Hook.NotPinned) > 0, "approval cannot cover %s", someOf(c.Hook.NotPinned))
}

func needsApprovalOfEdits(_ proposal, c engine.Capability) []string {
	var names []string
	for _, script := range c.Hook.Scripts {
		names = append(names, filepath.Base(script.Path))
	}
	meanwhile := "it does not run"
	if c.Hook.IsGuard() {
		meanwhile = "each call that it guards is held back for you"
	}
	return sayIf(len(names) > 0, "an edit of %s will need your approval, and until then %s", someOf(names), meanwhile)
}

func judgesRewrites(_ proposal, c engine.Capability) []string {
	return sayIf(c.Hook.IsGuard() && c.Hook.Event == hook.PreToolUse,
		"if another hook rewrites a call, it runs again to judge the new input")
}

// judgesSkillCommands is for a shell guard, on an agent that announces a skill's commands by an event of their own.
func judgesSkillCommands(p proposal, c engine.Capability) []string {
	d := p.config.Agent
	announcesThem := slices.ContainsFunc(d.Settings.AllEvents(), func(event string) bool {
		return d.Event(event).Spec().GuardedAs == c.Hook.Event
	})
	seesShell := slices.Contains([]string{"", "*", ".*"}, c.Hook.Matcher) || strings.Contains(c.Hook.Matcher, "Bash")
	return sayIf(announcesThem && c.Hook.IsGuard() && seesShell, "it will also judge the shell commands in a skill's text")
}

func hasAnotherTimeout(p proposal, c engine.Capability) []string {
	limit := p.config.Agent.Settings.TimeoutCaps[string(c.Hook.Event)]
	allowed := wire.TimeToAnswer(limit)
	return sayIf(limit > 0 && !c.Hook.Async && c.Hook.Timeout > allowed,
		"at %s it is given %s to finish, in place of the time that %s gives it", c.Hook.Event, allowed, p.config.Agent.Title)
}

// answerDifferences are the answers that are read otherwise than the agent would. Each
// applies to a hook of its event whose code has all of its words.
var answerDifferences = []struct {
	event hook.Event
	words []string
	text  string
}{
	{hook.PreToolUse, []string{"permissionDecision", "defer"}, `if it answers "defer", you are asked, and the call is not suspended`},
	{hook.PermissionRequest, []string{"exit 2"}, "if it exits 2, the request is refused; the agent alone may ignore that"},
}

func answersOtherwise(p proposal, c engine.Capability) (texts []string) {
	code := codeText(c)
	for _, d := range answerDifferences {
		isMissing := func(word string) bool { return !strings.Contains(code, word) }
		if d.event == c.Hook.Event && !slices.ContainsFunc(d.words, isMissing) {
			texts = append(texts, d.text)
		}
	}
	refusesInJSON := strings.Contains(code, "permissionDecision") || strings.Contains(code, `"decision"`)
	return append(texts, sayIf(c.Hook.IsGuard() && refusesInJSON,
		"a refusal of its will count even if it is incomplete or stands among other output; %s may ignore that", p.config.Agent.Title)...)
}

// codeText is a hook's command with the scripts that its package has of it.
func codeText(c engine.Capability) string {
	parts, files := slices.Concat(c.Hook.Command, []string{c.Hook.ShellCommand}), []string{c.Hook.Source}
	for _, script := range c.Hook.Scripts {
		files = append(files, script.Copy)
	}
	for _, file := range files {
		if text, err := c.Package.ReadFile(file); err == nil {
			parts = append(parts, string(text))
		}
	}
	return strings.Join(parts, "\n")
}

func runsFromACopy(p proposal) []string {
	return sayIf(p.Kind == KindPlugin,
		"it runs from Tenterhook's copy: %s no longer updates it, each update waits for your approval, "+
			"and a file of its own that it changes is put back", p.config.Agent.Title)
}

func wakesThroughUs(p proposal, c engine.Capability) []string {
	switch {
	case !c.Hook.Rewake:
		return nil
	case p.copy.Definition.Format == manifest.Claude && p.Project == "":
		return []string{`when it wakes the agent, the message names "tenter wake" in place of its command`}
	}
	return []string{"it will not wake the agent; what it says arrives with the next event"}
}
