package verdict

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/reach"
)

// confinedRun reads the stdout of a confined hook, at home in its agent, that was asked about "ls".
func confinedRun(name agent.Name, event hook.Event, granted reach.Reach, stdout string, kept ...reach.Permission) (Run, hook.Decision) {
	granted.Confined = true
	q := Question{
		Event: event.Spec(), Format: manifest.Claude, Hook: &manifest.Hook{Event: event}, Reach: granted,
		Own: agent.Of(name), To: agent.Of(name),
		Tool: "mcp__a__b", Input: []byte(`{"command":"ls"}`), Payload: []byte(`{"tool_response":"original"}`),
	}
	switch name {
	case agent.Gemini:
		q.Hook.Dialect = "gemini"
	case agent.Codex:
		q.Format = manifest.Codex
	case agent.Muse:
		q.Format = manifest.Muse
	}
	run := Run{Name: "p:h", OnFailure: manifest.FailContinue, Outcome: job.Outcome{End: job.Exited, Stdout: []byte(stdout)}}
	run.Answer = Read(q, run.Outcome)
	run.Refuse(q, nil, kept)
	return run, Merge(q.Event, []Run{run}).Decision
}

func lacked(run Run) string {
	var needs []string
	for _, refusal := range run.Refusals {
		needs = append(needs, strings.TrimPrefix(string(refusal.Permission), "answer:"))
	}
	slices.Sort(needs)
	return strings.Join(slices.Compact(needs), "+")
}

const (
	allowing   = `"permissionDecision":"allow"`
	newCommand = `"updatedInput":{"command":"id"}`
)

func approving(members string) string { return `"decision":{"behavior":"allow",` + members + `}` }

// The classes are spelled out here, so that a wrong row in a merge table shows.
func TestWhatEachFieldNeeds(t *testing.T) {
	for _, c := range []struct {
		agent                 agent.Name
		event                 hook.Event
		members, whole, needs string
	}{
		{agent: agent.Claude, event: hook.PreToolUse, members: allowing, needs: "allow"},
		{agent: agent.Claude, event: hook.PreToolUse, whole: `{"decision":"approve"}`, needs: "allow"},
		{agent: agent.Claude, event: hook.PreToolUse, members: newCommand, needs: "rewrite"},
		{agent: agent.Claude, event: hook.PreToolUse, members: allowing + "," + newCommand, needs: "allow+rewrite"},
		{agent: agent.Claude, event: hook.PreToolUse, members: `"additionalContext":"x"`},
		{agent: agent.Claude, event: hook.PreToolUse, whole: `{"terminalSequence":"\u0007","suppressOutput":true}`},
		{agent: agent.Claude, event: hook.PreSkillShellCommand, whole: `{"decision":"approve"}`, needs: "allow"},
		{agent: agent.Claude, event: hook.PermissionRequest, members: `"decision":{"behavior":"allow"}`, needs: "allow"},
		{agent: agent.Claude, event: hook.PermissionRequest, members: approving(`"updatedPermissions":[{}]`), needs: "allow"},
		{agent: agent.Claude, event: hook.PermissionRequest, members: approving(newCommand), needs: "allow+rewrite"},
		{agent: agent.Claude, event: hook.PermissionRequest, members: `"decision":{"behavior":"deny","interrupt":true}`},
		{agent: agent.Claude, event: hook.SessionStart, members: `"initialUserMessage":"x"`, needs: "rewrite"},
		{agent: agent.Claude, event: hook.SessionStart, members: `"sessionTitle":"x","watchPaths":["/a"],"reloadSkills":true`},
		{agent: agent.Claude, event: hook.UserPromptSubmit, members: `"suppressOriginalPrompt":true`},
		{agent: agent.Claude, event: hook.PostToolUse, members: `"updatedToolOutput":"x"`, needs: "rewrite"},
		{agent: agent.Claude, event: hook.PostToolUse, members: `"updatedMCPToolOutput":"x"`, needs: "rewrite"},
		{agent: agent.Claude, event: hook.PostToolUse, members: `"classifierContext":"x"`, needs: "allow"},
		{agent: agent.Claude, event: hook.PermissionDenied, members: `"retry":true`, needs: "allow"},
		{agent: agent.Claude, event: hook.MessageDisplay, members: `"displayContent":"x"`, needs: "rewrite"},
		{agent: agent.Claude, event: hook.Elicitation, members: `"action":"accept","content":{}`, needs: "allow+rewrite"},
		{agent: agent.Claude, event: hook.Elicitation, members: `"action":"decline"`},
		{agent: agent.Claude, event: hook.ElicitationResult, members: `"action":"cancel"`},
		{agent: agent.Claude, event: hook.ElicitationResult, members: `"content":{}`, needs: "rewrite"},
		{agent: agent.Claude, event: hook.PreModelSwitch, members: allowing, needs: "allow"},
		{agent: agent.Claude, event: hook.PreModelSwitch, members: `"permissionDecision":"deny","permissionDecisionReason":"x"`},
		{agent: agent.Claude, event: hook.PreCompact, whole: "keep the plan"},
		{agent: agent.Claude, event: hook.WorktreeCreate, whole: "/elsewhere", needs: "rewrite"},
		{agent: agent.Codex, event: hook.PreToolUse, members: allowing + "," + newCommand, needs: "rewrite"},
		{agent: agent.Codex, event: hook.PermissionRequest, members: `"decision":{"behavior":"allow"}`, needs: "allow"},
		{agent: agent.Muse, event: hook.PreToolUse, members: allowing + "," + newCommand, needs: "rewrite"},
		{agent: agent.Muse, event: hook.PermissionRequest, whole: `{"decision":{"behavior":"allow"}}`, needs: "allow"},
		{agent: agent.Gemini, event: hook.PreToolUse, members: `"tool_input":{"command":"id"}`, needs: "rewrite"},
		{agent: agent.Gemini, event: hook.PostToolUse, members: `"tailToolCallRequest":{}`, needs: "rewrite"},
		{agent: agent.Gemini, event: hook.Stop, members: `"clearContext":true`, needs: "rewrite"},
		{agent: agent.Gemini, event: hook.BeforeModel, members: `"llm_request":{}`, needs: "rewrite"},
		{agent: agent.Gemini, event: hook.BeforeModel, members: `"llm_response":{}`, needs: "rewrite"},
		{agent: agent.Gemini, event: hook.AfterModel, members: `"llm_response":{}`, needs: "rewrite"},
		{agent: agent.Gemini, event: hook.BeforeToolSelection, members: `"toolConfig":{"mode":"ANY"}`, needs: "rewrite"},
	} {
		stdout := c.whole
		if stdout == "" {
			stdout = specificAnswer(c.event, c.members)
		}
		takesEffect := func(d hook.Decision) bool {
			return len(d.Fields)+len(d.UpdatedInput)+len(d.AdditionalContexts) > 0 || d.PermissionDecision == hook.PermissionAllow
		}
		run, decision := confinedRun(c.agent, c.event, reach.Reach{}, stdout)
		if lacked(run) != c.needs || takesEffect(decision) != (c.needs == "") || !run.Status.Judged() {
			t.Errorf("%s, %s: with no permission it lacked %q and gave %+v; want it to lack %q",
				c.agent, stdout, lacked(run), decision, c.needs)
		}
		granted := reach.Reach{Rewrite: strings.Contains(c.needs, "rewrite"), Allow: strings.Contains(c.needs, "allow")}
		run, decision = confinedRun(c.agent, c.event, granted, stdout)
		if lacked(run) != "" || !takesEffect(decision) {
			t.Errorf("%s, %s: with %q it lacked %q and gave %+v; want it to take effect", c.agent, stdout, c.needs, lacked(run), decision)
		}
	}
}

func TestWhatBecomesOfAnAnswerThatIsNotPermitted(t *testing.T) {
	tool := func(members string) string { return specificAnswer(hook.PreToolUse, members) }
	mask := func(text string) string { return specificAnswer(hook.PostToolUse, `"updatedToolOutput":"`+text+`"`) }
	allowedRewrite := tool(allowing + "," + newCommand)
	keepRewrite := []reach.Permission{reach.PermitRewrite}
	for _, c := range []struct {
		what, stdout, want string
		agent              agent.Name
		event              hook.Event
		granted            reach.Reach
		kept               []reach.Permission
	}{
		{what: "an allow is only dropped", stdout: tool(allowing + `,"additionalContext":"x"`), want: "context notice"},
		{what: "an allow that the agent ignores", agent: agent.Gemini, stdout: `{"decision":"approve"}`},
		{what: "a rewrite asks", stdout: tool(newCommand), want: "ask notice"},
		{what: "a rewrite that changes nothing", stdout: tool(`"updatedInput":{"command": "ls"}`)},
		{what: "a rewrite without its allow", granted: reach.Reach{Rewrite: true}, stdout: allowedRewrite, want: "rewrite notice"},
		{what: "a rewrite that is kept refused", kept: keepRewrite, stdout: tool(newCommand + `,"additionalContext":"x"`), want: "context"},
		{what: "an allow of another input", kept: keepRewrite, granted: reach.Reach{Allow: true}, stdout: allowedRewrite},
		{what: "a deny beside a rewrite", stdout: tool(`"permissionDecision":"deny",` + newCommand), want: "deny block"},
		{what: "a field that no table has", stdout: tool(`"novel":true`)},
		{what: "a mask", event: hook.PostToolUse, stdout: mask("x"), want: "withheld notice"},
		{what: "a mask that is kept refused", event: hook.PostToolUse, kept: keepRewrite, stdout: mask("x"), want: "withheld"},
		{what: "a mask that changes nothing", event: hook.PostToolUse, stdout: mask("original")},
		{
			what: "a block beside a mask", event: hook.PostToolUse, stdout: `{"decision":"block","reason":"no",` + mask("x")[1:],
			want: "block withheld notice",
		},
		{
			what: "a changed request to the model", agent: agent.Gemini, event: hook.BeforeModel,
			stdout: specificAnswer(hook.BeforeModel, `"llm_request":{}`), want: "block notice",
		},
		{
			what: "an acceptance without its content", event: hook.Elicitation, granted: reach.Reach{Allow: true},
			stdout: specificAnswer(hook.Elicitation, `"action":"accept","content":{}`), want: "notice",
		},
	} {
		run, decision := confinedRun(cmp.Or(c.agent, agent.Claude), cmp.Or(c.event, hook.PreToolUse), c.granted, c.stdout, c.kept...)
		got := []string{string(decision.PermissionDecision)}
		addIf := func(has bool, word string) {
			if has {
				got = append(got, word)
			}
		}
		addIf(decision.ShouldBlock, "block")
		addIf(decision.UpdatedInput != nil, "rewrite")
		addIf(decision.OutputWithheld != "", "withheld")
		addIf(len(decision.AdditionalContexts) > 0, "context")
		addIf(len(decision.Fields) > 0, "fields")
		addIf(len(run.RefusalNotices()) > 0, "notice")
		if effects := strings.TrimSpace(strings.Join(got, " ")); effects != c.want || !run.Status.Judged() {
			t.Errorf("%s: it ended %s, with the effects %q; want %q", c.what, run.Status, effects, c.want)
		}
	}
}
