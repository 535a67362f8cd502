//go:build unix

package promises_test

import (
	"os"
	"testing"
)

func TestAnAdoptedHookRunsInTheShellThatItsAgentUses(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ agent, loginShell, want string }{
		{"claude", "zsh", "/bin/sh"},
		{"codex", "zsh", "/shells/zsh"},
		{"codex", "fish", "/bash"},
	} {
		t.Run(test.agent+" with "+test.loginShell, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			login := m.inHome("shells/" + test.loginShell)
			m.saveScript(m.inHome("shells/.keep"), "")
			if err := os.Symlink("/bin/sh", login); err != nil {
				t.Fatal(err)
			}
			m.env = append(m.env, "SHELL="+login)
			guard := m.adoptCommand(test.agent, "PreToolUse", `cat >/dev/null; echo "$0 ran this" >&2; exit 2`)
			guard.expectCall("a guard that names its shell", denied, test.want+" ran this")
		})
	}
}
