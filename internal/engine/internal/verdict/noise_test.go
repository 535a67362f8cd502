package verdict

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/reach"
)

// guardKinds are the four formats, and the hooks adopted from Gemini CLI and Muse Code.
var guardKinds = []struct {
	format  manifest.Format
	dialect string
}{
	{manifest.Tenter, ""}, {manifest.Muse, ""}, {manifest.Claude, ""}, {manifest.Codex, ""},
	{manifest.Claude, "gemini"}, {manifest.Claude, "muse"},
}

// readAsEveryKind maps the name of each kind of guard to what its output comes to.
func readAsEveryKind(event hook.Event, exit int, stdout string) map[string]Answer {
	answers := map[string]Answer{}
	for _, kind := range guardKinds {
		question := Question{
			Event: event.Spec(), Reach: reach.Reach{Unconfined: true},
			Format: kind.format, Hook: &manifest.Hook{Dialect: kind.dialect},
		}
		answers[fmt.Sprint(kind)] = Read(question, job.Outcome{End: job.Exited, ExitCode: exit, Stdout: []byte(stdout)})
	}
	return answers
}

func expectOfEveryKind(t *testing.T, event hook.Event, exit int, stdout, want string) {
	t.Helper()
	for kind, answer := range readAsEveryKind(event, exit, stdout) {
		if got := gist(answer); got != want {
			t.Errorf("a %s guard on %s printed %.300q and exited %d: got %q, want %q", kind, event, stdout, exit, got, want)
		}
	}
}

const (
	toolAnswer = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":%q,"permissionDecisionReason":"no"}}`
	rewriting  = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow",` +
		`"updatedInput":{"a":1},"tool_input":{"a":1}}}`
	allowRequest = `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}`
	flatDeny     = `{"decision":"deny","reason":"no"}`
	// echoedPayload has a refusal both in a string and as an object.
	echoedPayload = `{"hook_event_name":"PreToolUse",` +
		`"tool_input":{"command":"echo '{\"decision\":\"block\"}'","body":{"decision":"block"}}}`
)

// withNoise prints an answer in each of the ways that hooks spoil one.
func withNoise(answer string) []string {
	var pretty bytes.Buffer
	_ = json.Indent(&pretty, []byte(answer), "", "  ")
	return []string{
		"DEBUG\n" + answer + "\n",
		"DEBUG\r\n" + answer + "\r\n",
		"DEBUG: " + answer,
		"[info] started\n  " + answer + "\ndone\n",
		answer + " done",
		answer + "\n" + answer,
		`{"level":"info"}` + "\n" + answer + "\n{}",
		"DEBUG\n" + pretty.String() + "\ndone",
		"\uFEFFDEBUG\n\uFEFF" + answer,
		"\x1b[31m" + answer + "\x1b[0m",
		strings.ReplaceAll(pretty.String(), `":`, "\"\x1b[0m\x1b[1;39m:"),
		"\xff\xfe" + strings.Join(strings.Split(answer, ""), "\x00") + "\x00",
		`input: {'a': "it's"} {"open": "` + "\n" + answer,
		`{"swallow":` + "\n" + answer + "\n}.",
		strings.Repeat(`{"a":`, 5000) + "\n" + answer,
		echoedPayload + "\n" + answer,
	}
}

func TestARefusalCountsAmongOtherOutput(t *testing.T) {
	for _, c := range []struct {
		event        hook.Event
		answer, want string
	}{
		{hook.PreToolUse, fmt.Sprintf(toolAnswer, "deny"), "blocked deny no"},
		{hook.PreToolUse, flatDeny, "blocked deny no"},
		{hook.PreToolUse, `{"continue":false,"stopReason":"no"}`, "blocked deny no"},
		{hook.PreToolUse, fmt.Sprintf(toolAnswer, "ask"), "completed ask no"},
		{hook.PreToolUse, `{"decision":"ask","reason":"no"}`, "completed ask no"},
		{hook.PermissionRequest, `{"hookSpecificOutput":{"decision":{"behavior":"deny","message":"no"}}}`, "blocked deny no"},
	} {
		for _, stdout := range withNoise(c.answer) {
			expectOfEveryKind(t, c.event, 0, stdout, c.want)
		}
	}
	expectOfEveryKind(t, hook.PreToolUse, 1, "DEBUG\n"+flatDeny, "blocked deny no")
	expectOfEveryKind(t, hook.PreToolUse, 0, rewriting+"\n"+fmt.Sprintf(toolAnswer, "ask")+"\n"+flatDeny, "blocked deny no")
}

func TestWhatMayBeARefusalNeverPasses(t *testing.T) {
	for stdout, want := range map[string]string{
		`{"decision":"block","reason":"not "rm -rf""}`:          "blocked deny " + brokenRefusal,
		"DEBUG\n" + `{"decision":"block","reason":"cut sho`:     "blocked deny " + brokenRefusal,
		`{"hookSpecificOutput":{"permissionDecision":"deny"}`:   "blocked deny " + brokenRefusal,
		"checking echo '" + flatDeny + "'":                      "completed ask " + unclearAnswer,
		"DEBUG\n" + `{"permissionDecision":"DENY"}`:             "completed ask " + unclearAnswer,
		"DEBUG " + strings.Repeat(`{"a":`, 5000) + flatDeny:     "completed ask " + unclearAnswer,
		"DEBUG\n" + `{"decision":"ask","reason":"is "rm" ok?"}`: "completed ask " + unclearAnswer,
	} {
		expectOfEveryKind(t, hook.PreToolUse, 0, stdout, want)
	}
}

func TestAnEchoOfThePayloadIsNoRefusal(t *testing.T) {
	for _, stdout := range append(withNoise(echoedPayload), echoedPayload, `log {"payload":`+echoedPayload+`} end`) {
		for kind, answer := range readAsEveryKind(hook.PreToolUse, 0, stdout) {
			if answer.Block || answer.Permission != "" {
				t.Errorf("a %s guard printed %.300q: got %q, want no decision", kind, stdout, gist(answer))
			}
		}
	}
	expectOfEveryKind(t, hook.PreToolUse, 0, "DEBUG "+echoedPayload, "completed")
}

func TestNoisyOutputNeverAllowsOrRewrites(t *testing.T) {
	for event, answer := range map[hook.Event]string{hook.PreToolUse: rewriting, hook.PermissionRequest: allowRequest} {
		for _, stdout := range withNoise(answer) {
			for kind, got := range readAsEveryKind(event, 0, stdout) {
				if got.Permission != "" || got.Rewrite != nil {
					t.Errorf("a %s guard on %s printed %.300q: got %q, want no effect", kind, event, stdout, gist(got))
				}
			}
		}
	}
}

func TestOtherHooksAreToldOfALostBlock(t *testing.T) {
	const stdout = "DEBUG\n" + `{"decision":"block","reason":"no"}`
	for _, format := range manifest.Formats {
		if got := read(format, hook.Stop, 0, stdout, ""); got.Fault != lostRefusal {
			t.Errorf("a %s hook on Stop printed %q: got %+v, want the fault %q", format, stdout, got, lostRefusal)
		}
		if got := read(format, hook.UserPromptSubmit, 0, stdout, ""); got.Context != stdout {
			t.Errorf("a %s hook on UserPromptSubmit printed %q: got %+v, want it as context", format, stdout, got)
		}
	}
}

func BenchmarkNoisyOutput(b *testing.B) {
	units := map[string]string{"text": "DEBUG x\n", "open objects": `{"a":[1,`, "small objects": `{"a":1} `, "lines": "{\"a\":  \n"}
	for name, unit := range units {
		for _, size := range []int{128 << 10, 1 << 20} {
			stdout := strings.Repeat(unit, size/len(unit)) + "\n" + flatDeny
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					read(manifest.Claude, hook.PreToolUse, 0, stdout, "")
				}
			})
		}
	}
}
