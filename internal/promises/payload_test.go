//go:build unix

package promises_test

import "testing"

func TestAGuardDeniesForEveryAgent(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.approve(claudeGuard("guard", "Bash", `grep -q 'rm -rf' && { echo no >&2; exit 2; }; exit 0`))
	m.expectOfAll("a harmless command", "ls", passed, "")
	m.expectOfAll("a harmful command", "rm -rf ~", denied, "no")
}
