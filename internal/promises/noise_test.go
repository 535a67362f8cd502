//go:build unix

package promises_test

import (
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
)

// chattyGuard prints a debug line and the whole payload before it answers.
const chattyGuard = `payload=$(cat)
printf 'DEBUG\ngot %s\n' "$payload"
answer() {
	printf '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"%s","permissionDecisionReason":"%s"}}\n' "$1" "$2"
}
case $payload in
*"rm -rf"*) answer deny "too dangerous" ;;
*"git push"*) answer ask "are you sure" ;;
esac
`

func TestAGuardThatPrintsOtherTextStillRefuses(t *testing.T) {
	t.Parallel()
	codex := claudeGuard("guard", "Bash", chattyGuard)
	codex[".codex-plugin/plugin.json"] = codex[".claude-plugin/plugin.json"]
	delete(codex, ".claude-plugin/plugin.json")
	for format, files := range map[string]fixture.Files{
		"tenter": fixture.Script("guard", chattyGuard),
		"claude": claudeGuard("guard", "Bash", chattyGuard),
		"codex":  codex,
		"muse": {
			".muse-plugin/plugin.json": `{"schemaVersion": 1, "name": "guard", "version": "1", "description": "For tests",
				"compat": {"manifestDir": ".muse-plugin"},
				"capabilities": {"hooks": [{"id": "guard", "event": "PreToolUse", "command": ["sh", "./guard.sh"]}]}}`,
			"guard.sh": chattyGuard,
		},
	} {
		t.Run(format, func(t *testing.T) {
			m := newMachine(t)
			m.approve(files)
			m.expectOfAll("a harmful command", "rm -rf ~", denied, "too dangerous")
			m.expectOfAll("a doubtful command", "git push", asked, "are you sure")
			m.expectOfAll("a command that quotes a refusal", `echo '{"decision":"block","reason":"no"}'`, passed, "")
		})
	}
}
