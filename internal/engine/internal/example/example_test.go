package example_test

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/engine/internal/dialect"
	"github.com/tenterhook/tenterhook/internal/engine/internal/evaluate"
	"github.com/tenterhook/tenterhook/internal/engine/internal/example"
	"github.com/tenterhook/tenterhook/manifest"
)

// expectSelected has dispatch's own matching judge each example.
func expectSelected(t *testing.T, format manifest.Format, agent string, h manifest.Hook) {
	t.Helper()
	const dir = `/Zoë's "work"`
	for _, payload := range (example.Scene{Dir: dir}).Payloads(format, &h) {
		event, err := dialect.Parse(agent, payload)
		if err != nil || event.Malformed || event.Cwd != dir {
			t.Errorf("the example for %s is no event in %s (%v):\n%s", h.Event, dir, err, payload)
			continue
		}
		if len(evaluate.Match(evaluate.Event{Event: event}, format, &h)) == 0 {
			t.Errorf("a hook at %s with the matcher %q and the condition %q would not get its example:\n%s",
				h.Event, h.Matcher, h.If, payload)
		}
	}
}

func TestEveryEventHasExamplesThatItsMatcherSelects(t *testing.T) {
	matchers := []string{"", "Edit|Read", "resume|clear", "Task", "^mcp__github__(create|merge)_.*$", `Notebook\w+`, "^(?!Bash$).*"}
	for _, spec := range hook.Specs {
		for _, matcher := range matchers {
			expectSelected(t, manifest.Claude, "", manifest.Hook{Event: spec.Event, Matcher: matcher})
		}
	}
}

func TestExamplesMeetACondition(t *testing.T) {
	for condition, matcher := range map[string]string{"Bash(git push *)": "Bash", "Bash(npm publish:*)": "", "Edit(src/**/*.ts)": "Edit"} {
		expectSelected(t, manifest.Claude, "", manifest.Hook{Event: hook.PreToolUse, Matcher: matcher, If: condition})
	}
}

func TestExamplesUseTheNamesOfTheHooksOwnAgent(t *testing.T) {
	gemini := manifest.Hook{Event: hook.PreToolUse, Matcher: "run_shell_command", Dialect: "gemini"}
	expectSelected(t, manifest.Claude, "gemini", gemini)
	expectSelected(t, manifest.Muse, "muse", manifest.Hook{Event: hook.PreToolUse, Matcher: "bash"})
	if payload := (example.Scene{}).Payloads(manifest.Claude, &gemini)[0]; gjson.GetBytes(payload, "tool_input.command").Str == "" {
		t.Errorf("the example for Gemini CLI's shell tool has no command:\n%s", payload)
	}
}
