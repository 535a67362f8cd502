package promises_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/internal/home"
)

// namesItsParent is a guard whose reason is the program that started it: the
// relay on the fast path, and otherwise tenter.
const namesItsParent = `echo "started by $(cat /proc/$PPID/comm)." >&2; exit 2`

func (a answer) tookTheFastPath() bool { return strings.Contains(a.reason, "started by tenter-relay.") }

// relayOf is a session that uses the relay. Unlike callers, it starts no server.
func (m *machine) relayOf(agent string) caller {
	return caller{machine: m, agent: agent, program: home.Relay, session: agent}
}

// start sends an event in the background. The function waits for its answer.
func (c caller) start(command *exec.Cmd, payload []byte) (wait func() answer) {
	c.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(payload), &stdout, &stderr
	if err := command.Start(); err != nil {
		c.Fatalf("%s: %v", c, err)
	}
	c.Cleanup(func() { _ = command.Process.Kill() })
	return func() answer {
		c.Helper()
		if err := command.Wait(); err != nil {
			c.Errorf("%s: %v\n%s", c, err, &stderr)
		}
		return readAnswer(stdout.String())
	}
}

// serverIDs lists the servers that relays have started for this machine's folder.
func (m *machine) serverIDs() (pids []string) {
	for _, path := range fixture.Must(filepath.Glob("/proc/[0-9]*/cmdline"))(m) {
		if args, _ := os.ReadFile(path); strings.HasSuffix(string(args), "\x00serve\x00--home\x00"+m.folder+"\x00") {
			pids = append(pids, filepath.Base(filepath.Dir(path)))
		}
	}
	return pids
}

// noted returns the words that hooks have written to a file of the project.
func (m *machine) noted(name string) []string {
	text, _ := os.ReadFile(m.inProject(name))
	return strings.Fields(string(text))
}

// awaitNoted waits until hooks have written so many process ids to a file.
func (m *machine) awaitNoted(name string, count int) (pids []int) {
	m.Helper()
	fixture.Eventually(m, "hooks have written to "+name, func() bool { return len(m.noted(name)) >= count })
	for _, word := range m.noted(name) {
		pids = append(pids, fixture.Must(strconv.Atoi(word))(m))
	}
	return pids
}

func hasEnded(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return err != nil || bytes.Contains(stat, []byte(") Z "))
}
