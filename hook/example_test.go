package hook_test

import (
	"fmt"
	"strings"

	"github.com/tenterhook/tenterhook/hook"
)

// A program passes the handler to hook.Main instead.
func Example() {
	guard := hook.On(func(e *hook.PreToolUseEvent) error {
		if strings.Contains(e.Input["command"].Text(), "--no-verify") {
			e.Deny("commit hooks must run")
		}
		return nil
	})
	fmt.Println(hook.Respond(`{"tool_input":{"command":"git commit"}}`, guard))
	fmt.Println(hook.Respond(`{"tool_input":{"command":"git commit --no-verify"}}`, guard))
	// Output:
	// {} <nil>
	// {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"commit hooks must run"}} <nil>
}

func ExampleOn_severalEvents() {
	greet := hook.On(func(e *hook.SessionStartEvent) error {
		e.AddContext("Run make test before you finish.")
		return nil
	})
	insist := hook.On(func(e *hook.StopEvent) error {
		if !e.StopHookActive {
			e.Block("Have you run make test?")
		}
		return nil
	})
	fmt.Println(hook.Respond(`{"hook_event_name":"Stop"}`, greet, insist))
	// Output: {"decision":"block","reason":"Have you run make test?"} <nil>
}

func ExamplePreToolUseEvent_Rewrite() {
	dryRun := hook.On(func(e *hook.PreToolUseEvent) error {
		return e.Rewrite(map[string]any{"command": e.Input["command"].Text() + " --dry-run", "description": nil})
	})
	fmt.Println(hook.Respond(`{"tool_input":{"command":"npm publish","description":"publish","timeout":5}}`, dryRun))
	// Output: {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","updatedInput":{"command":"npm publish --dry-run","timeout":5}}} <nil>
}

func ExampleOptionVariable() {
	fmt.Println(hook.OptionVariable("policy-url.v2"))
	// Output: TENTER_OPTION_POLICY_URL_V2
}
