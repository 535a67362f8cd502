//go:build unix

package promises_test

import (
	"bytes"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/internal/fixture"
)

// longContext is a text of which Claude Code takes one from a hook, and not two.
func longContext(letter string) string { return strings.Repeat(letter, 6000) }

func addsLongContext(event, letter string) answering {
	h := answersWith(event, `"additionalContext":"`+longContext(letter)+`"`)
	h.script = "printf " + letter + " >>runs; " + h.script
	return h
}

// entriesAt lists the handlers that an agent's settings hold for an event.
func (m *machine) entriesAt(settings, event string) []gjson.Result {
	return gjson.Get(fixture.Read(m, m.userHome+"/"+settings), "hooks."+event+".#.hooks|@flatten").Array()
}

// contextsFromEntries starts all of Claude Code's entries for an event together, as it does.
func (c caller) contextsFromEntries(event string) []string {
	entries := c.entriesAt(".claude/settings.json", event)
	contexts := make([]string, len(entries))
	var running sync.WaitGroup
	for i, entry := range entries {
		running.Go(func() {
			command := exec.Command("sh", "-c", entry.Get("command").Str)
			command.Dir, command.Env, command.Stdin = c.project, c.env, bytes.NewReader(c.eventPayload(event, nil))
			answer, err := command.Output()
			if err != nil {
				c.Errorf("entry %d at %s: %v", i, event, err)
			}
			contexts[i] = gjson.GetBytes(answer, "hookSpecificOutput.additionalContext").Str
		})
	}
	running.Wait()
	return contexts
}

func TestContextsThatEachFitTheCapAllArriveAndNoHookRunsTwice(t *testing.T) {
	m := newMachine(t)
	m.tenter("connect", "claude")
	unparted := fixture.Read(t, m.userHome+"/.claude/settings.json")
	m.approveAnswering("claude",
		addsLongContext("SessionStart", "a"), addsLongContext("SessionStart", "b"), addsLongContext("SessionStart", "c"),
		answersWith("UserPromptSubmit", `"additionalContext":"x"`), answersWith("UserPromptSubmit", `"additionalContext":"y"`),
		answersWith("Stop", `"additionalContext":"z"`),
	)
	c := caller{machine: m, agent: "claude", session: "one"}
	for _, through := range []string{"dispatch", "the server"} {
		fixture.Write(t, m.project, fixture.Files{"runs": ""})
		for event, want := range map[string][]string{
			"SessionStart": {longContext("a"), longContext("b"), longContext("c")}, "UserPromptSubmit": {"x\ny", ""}, "Stop": {"z"},
		} {
			if got := c.contextsFromEntries(event); !slices.Equal(got, want) {
				t.Errorf("%s through %s: the entries gave %.10q, want %.10q", event, through, got, want)
			}
		}
		if runs := fixture.Read(t, m.inProject("runs")); len(runs) != 3 {
			t.Errorf("through %s the hooks ran as %q; want each once", through, runs)
		}
		fixture.Eventually(t, "the relay has started a server", m.isServed)
	}
	m.tenter("doctor")

	m.tenter("reject", "answers")
	if got := fixture.Read(t, m.userHome+"/.claude/settings.json"); got != unparted {
		t.Errorf("the further entries should have left with their hooks:\n%s", got)
	}
}

func TestContextForWhichAToolEventHasNoRoomComesWithTheNextEvent(t *testing.T) {
	m := newMachine(t)
	m.approveAnswering("claude", addsLongContext("PostToolUse", "a"), addsLongContext("PostToolUse", "b"))
	for _, c := range m.callersOf("claude") {
		var got []string
		for _, event := range []string{"PostToolUse", "PostToolBatch", "PreToolUse"} {
			got = append(got, c.answerTo(event, nil).Get("hookSpecificOutput.additionalContext").Str)
		}
		if want := []string{longContext("a"), longContext("b"), ""}; !slices.Equal(got, want) {
			t.Errorf("%s: three events gave %.10q, want %.10q", c, got, want)
		}
	}
}

func TestCodexEntriesRaiseItsCapOnContextUnlessThatWouldCostTheirTrust(t *testing.T) {
	const settings, limit = ".codex/hooks.json", "additionalContextLimit"
	m := newMachine(t)
	m.tenter("connect", "codex")
	if m.entriesAt(settings, "SessionStart")[0].Get(limit).Int() <= 2500 || m.entriesAt(settings, "Stop")[0].Get(limit).Exists() {
		t.Fatalf("only the events that take context should raise the cap:\n%s", fixture.Read(t, m.userHome+"/"+settings))
	}
	raised := regexp.MustCompile(`,\s*"` + limit + `": *\d+`)
	unraised := raised.ReplaceAllString(fixture.Read(t, m.userHome+"/"+settings), "")
	fixture.Write(t, m.userHome, fixture.Files{settings: unraised})
	m.tenter("connect", "codex")
	if got := fixture.Read(t, m.userHome+"/"+settings); got != unraised {
		t.Errorf("connect changed entries that Codex may have been told to trust:\n%s", got)
	}
}
