//go:build unix

package promises_test

import (
	"cmp"
	"os/exec"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/internal/home"
)

// agents are spelled out here, so that a fault in the product's own tables shows.
var agents = []string{"claude", "codex", "gemini", "muse"}

// caller is a session of one agent, and the program that it sends its events to.
type caller struct {
	*machine
	agent, program, session string
}

func (c caller) String() string { return c.agent + " through " + c.program }

// callers lists every agent twice: through dispatch, and through the relay to a
// running server.
func (m *machine) callers() (all []caller) {
	if !m.isServed() {
		m.serve()
	}
	for _, agent := range agents {
		for _, program := range []string{home.CLI, home.Relay} {
			all = append(all, caller{machine: m, agent: agent, program: program, session: agent + "-" + program})
		}
	}
	return all
}

// shellCall is the payload with which the agent announces a shell command.
func (c caller) shellCall(command string) []byte {
	event, tool := "PreToolUse", "Bash"
	switch c.agent {
	case "gemini":
		event, tool = "BeforeTool", "run_shell_command"
	case "muse":
		tool = "bash"
	}
	return fixture.Payload(event, fixture.Keys{
		"session_id": c.session, "cwd": c.project, "tool_name": tool, "tool_input": fixture.Keys{"command": command},
	})
}

// hookCommand is what the agent starts at an event.
func (c caller) hookCommand() *exec.Cmd {
	if c.program == home.CLI {
		return c.command(home.CLI, "dispatch", "--agent", c.agent)
	}
	return c.command(home.Relay, "--agent", c.agent)
}

func (c caller) send(payload []byte) answer {
	c.Helper()
	return readAnswer(c.output(c.hookCommand(), payload))
}

func (c caller) runShell(command string) answer {
	c.Helper()
	return c.send(c.shellCall(command))
}

// outcome is what an agent does with a tool call.
type outcome string

const (
	passed outcome = "passed"
	denied outcome = "denied"
	asked  outcome = "asked"
)

// answer is what an agent makes of our reply.
type answer struct {
	outcome outcome
	reason  string
	// notice is the message for the user.
	notice string
	raw    string
}

func readAnswer(raw string) answer {
	reply := gjson.Parse(raw)
	read := answer{
		outcome: passed, notice: reply.Get("systemMessage").Str, raw: raw,
		reason: cmp.Or(reply.Get("hookSpecificOutput.permissionDecisionReason").Str, reply.Get("reason").Str),
	}
	switch cmp.Or(reply.Get("hookSpecificOutput.permissionDecision").Str, reply.Get("decision").Str) {
	case "deny":
		read.outcome = denied
	case "ask":
		read.outcome = asked
	}
	// An agent that cannot ask its user is given a deny that says so.
	if strings.Contains(read.reason, "this agent cannot ask for confirmation") {
		read.outcome = asked
	}
	return read
}

// expect fails the test unless the answer has the outcome, for a reason that holds some text.
func (c caller) expect(what string, got answer, want outcome, reason string) {
	c.Helper()
	if got.outcome != want || !strings.Contains(got.reason, reason) {
		c.Errorf("%s, %s: the call was %s; want %s, for a reason with %q. The answer: %.600s", c, what, got.outcome, want, reason, got.raw)
	}
}

// expectOfAll sends one shell command as every caller.
func (m *machine) expectOfAll(what, command string, want outcome, reason string) {
	m.Helper()
	for _, c := range m.callers() {
		c.expect(what, c.runShell(command), want, reason)
	}
}
