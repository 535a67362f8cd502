package agent_test

import (
	"testing"

	"github.com/tenterhook/tenterhook/agent"
)

func TestEveryEntryIsForAnEventThatHooksKnow(t *testing.T) {
	for _, descriptor := range agent.All {
		for _, name := range descriptor.Settings.AllEvents() {
			event := descriptor.Event(name)
			if event == "" || descriptor.EventName(event) != name {
				t.Errorf("%s's event %s is read as %q, which it calls %q", descriptor.Title, name, event, descriptor.EventName(event))
			}
		}
	}
}

func TestNamesAreListedForMessages(t *testing.T) {
	if got, want := agent.List("or"), "claude, codex, gemini or muse"; got != want {
		t.Errorf("the list is %q, want %q", got, want)
	}
}
