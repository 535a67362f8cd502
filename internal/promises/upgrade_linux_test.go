package promises_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/internal/home"
)

// installation is a folder with its own copy of the programs.
type installation struct {
	caller
	dir string
}

func (m *machine) installPrograms() installation {
	in := installation{caller: m.relayOf("claude"), dir: m.TempDir()}
	in.shell(`cp "$built/tenter" "$built/tenter-relay" .`)
	return in
}

// shell runs a script in the folder. $built is where the programs came from.
func (in installation) shell(script string) {
	in.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = in.dir, append(slices.Clone(in.env), "built="+filepath.Dir(fixture.Program(in, home.CLI)))
	in.output(command, nil)
}

func (in installation) event(env ...string) answer {
	in.Helper()
	command := in.hookCommand()
	command.Path, command.Env = filepath.Join(in.dir, home.Relay), append(command.Env, env...)
	return in.start(command, in.shellCall("ls"))()
}

// awaitOneServer sends events until a server takes them and no other is left.
func (in installation) awaitOneServer() (pids []string) {
	fixture.Eventually(in, "one server takes the events", func() bool {
		served := in.event().tookTheFastPath()
		pids = in.serverIDs()
		return served && len(pids) == 1
	})
	return pids
}

func TestCopiesOfOneReleaseShareAServerAndAnotherBuildReplacesIt(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.approve(claudeGuard("g", "Bash", namesItsParent))
	first, second := m.installPrograms(), m.installPrograms()
	server := first.awaitOneServer()
	for _, in := range []installation{second, first, second} {
		if got := in.event(); !got.tookTheFastPath() {
			t.Fatalf("two copies took turns, and one was not served: %s", got.raw)
		}
	}

	second.shell(`cp tenter new; echo another build >>new; mv new tenter`)
	if got := second.event(); got.outcome != denied || got.tookTheFastPath() {
		t.Errorf("the first event after an upgrade should be denied by the new tenter: %s", got.raw)
	}
	if now := second.awaitOneServer(); slices.Equal(now, server) {
		t.Errorf("server %s outlived the upgrade", server)
	}
}

func TestGuardJudgesEveryCallWhileTenterIsReplaced(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.approve(claudeGuard("g", "Bash", namesItsParent))
	in := m.installPrograms()
	server := in.awaitOneServer()

	replaced := make(chan struct{})
	var sessions sync.WaitGroup
	for _, variable := range []string{"TENTER_NO_SERVER=0", "TENTER_NO_SERVER=1"} {
		sessions.Go(func() {
			for {
				in.expect("during a replacement, with "+variable, in.event(variable), denied, "started by")
				select {
				case <-replaced:
					return
				case <-time.After(5 * time.Millisecond):
				}
			}
		})
	}
	func() {
		defer sessions.Wait()
		defer close(replaced)
		in.shell(`new=$built/tenter
			for round in 1 2 3; do install "$new" tenter; cp "$new" staged; mv staged tenter; done
			# The same steps, slowly: missing, half written, still open, and not yet executable.
			rm tenter; sleep 0.2
			head -c 1000000 "$new" >staged; chmod +x staged; mv staged tenter; sleep 0.2
			{ tail -c +1000001 "$new"; sleep 0.2; } >>tenter
			install -m 600 "$new" tenter; sleep 0.2; chmod 755 tenter`)
	}()
	if now := in.awaitOneServer(); !slices.Equal(now, server) {
		t.Errorf("installing the same release replaced server %s with %s", server, now)
	}
}

func TestRunningServerGuardsWhileTenterIsMissing(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.approve(claudeGuard("g", "Bash", namesItsParent))
	in := m.installPrograms()
	in.awaitOneServer()
	if err := os.Remove(filepath.Join(in.dir, home.CLI)); err != nil {
		t.Fatal(err)
	}
	in.expect("with tenter missing", in.event(), denied, "started by tenter-relay")
}
