//go:build unix

package promises_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
)

// The engine's property test, walked once with the real programs: whatever is
// updated, decided or killed, the guard that the user approved last refuses.
func TestAnApprovedGuardAnswersThroughARandomWalk(t *testing.T) {
	t.Parallel()
	m, random := newMachine(t), rand.New(rand.NewPCG(1, 2))
	edition := func(n int) fixture.Files {
		// Told to, it kills the server under its own event.
		return claudeGuard("g", "Bash", "test -e victim && { kill -9 $(cat victim); rm victim; }; "+refusing(fmt.Sprintf("edition-%d.", n)))
	}
	source, server := m.approve(edition(0)), m.serve()
	callers := m.callers()
	published, current, approved := 0, 0, 0
	restart := func() {
		m.tenter("serve", "--stop")
		_ = server.Kill()
		server = m.serve()
	}
	steps := []func(){
		func() {
			published++
			m.update("g", source, edition(published))
			current = published
		},
		func() {
			m.tenter("approve", "g")
			approved = current
		},
		func() {
			if current != approved {
				m.tenter("reject", "--update", "g")
				current = approved
			}
		},
		restart,
		func() { _ = server.Kill() },
		func() {
			restart()
			fixture.Write(t, m.project, fixture.Files{"victim": fmt.Sprint(server.Pid)})
		},
	}
	for i := range 40 {
		step := random.IntN(len(steps))
		steps[step]()
		c := callers[random.IntN(len(callers))]
		c.session = fmt.Sprint(random.IntN(3) * i)
		c.expect(fmt.Sprintf("after step %d, of kind %d", i, step), c.runShell("ls"), denied, fmt.Sprintf("edition-%d.", approved))
		_ = os.Remove(m.inProject("victim"))
	}
}
