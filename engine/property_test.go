package engine_test

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/job"
)

// witness is a host that runs nothing, and notes what it was asked to run.
type witness struct {
	mu  sync.Mutex
	ran map[string]edition // by hook
}

// edition is all that can differ between two packages of the model's plugin.
type edition struct{ script, argument string }

func (w *witness) Run(_ context.Context, work job.Job) job.Outcome {
	script, _ := os.ReadFile(work.Argv[1])
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ran[work.Argv[2]] = edition{string(script), work.Argv[3]}
	return job.Outcome{End: job.Exited}
}

// The model knows nothing of hashes or the ledger. It remembers only which bytes
// the user was looking at when they last said yes.
func TestNothingRunsWithoutApprovalOfWhatRuns(t *testing.T) {
	t.Parallel()
	hooks := []string{"a", "b"}
	rapid.Check(t, func(rt *rapid.T) {
		d, dir := newDesk(t), t.TempDir()
		defer d.Close()
		var source, current, previous edition
		var installed, enabled bool
		approved, tampered, sessions := map[string]edition{}, map[edition]bool{}, 0
		edit := func(rt *rapid.T) {
			source = edition{rapid.SampledFrom([]string{"one", "two"}).Draw(rt, "script"), rapid.SampledFrom([]string{"x", "y"}).Draw(rt, "argument")}
			table := "id = %q\nevent = \"PreToolUse\"\ncommand = [\"sh\", \"hook.sh\", %[1]q, %q]"
			fixture.Write(t, dir, fixture.Files{"hook.sh": source.script,
				"tenter.toml": fixture.Manifest("p", fmt.Sprintf(table, "a", source.argument), fmt.Sprintf(table, "b", source.argument))})
		}
		expect := func(rt *rapid.T, possible bool, err error) bool {
			if (err == nil) != possible {
				rt.Fatalf("possible is %t, and the error is %v", possible, err)
			}
			return possible
		}
		install := func(rt *rapid.T) {
			_, err := d.Install(t.Context(), dir, engine.InstallOptions{})
			expect(rt, true, err)
			if delete(tampered, source); !installed {
				installed, enabled, previous = true, true, edition{}
			} else if current != source {
				previous = current
			}
			current = source
		}
		decide := func(approve bool) func(*rapid.T) {
			return func(rt *rapid.T) {
				only := rapid.SampledFrom([]string{"", ":a", ":b"}).Draw(rt, "hook")
				verb := map[bool]func(context.Context, string, engine.DecideOptions) (engine.Decided, error){true: d.Approve, false: d.Reject}[approve]
				if _, err := verb(t.Context(), "p"+only, engine.DecideOptions{}); !expect(rt, installed && (!approve || !tampered[current]), err) {
					return
				}
				for _, id := range hooks {
					if only == "" || only == ":"+id {
						approved[id] = map[bool]edition{true: current}[approve]
					}
				}
			}
		}
		dispatch := func(session int) map[string]edition {
			host := &witness{ran: map[string]edition{}}
			fixture.Must(d.Dispatch(t.Context(), engine.Request{Processes: host, Payload: fixture.Payload("PreToolUse", fixture.Keys{"session_id": fmt.Sprint(session)})}))(t)
			return host.ran
		}
		edit(rt)
		install(rt)
		rt.Repeat(map[string]func(*rapid.T){
			"edit": edit, "install": install, "approve": decide(true), "reject": decide(false),
			"update": func(rt *rapid.T) { edit(rt); install(rt) },
			"toggle": func(rt *rapid.T) {
				if _, err := d.SetEnabled("p", !enabled); expect(rt, installed && (enabled || !tampered[current]), err) {
					enabled = !enabled
				}
			},
			"rollback": func(rt *rapid.T) {
				if _, err := d.Rollback("p"); expect(rt, installed && previous != edition{} && !tampered[previous], err) {
					current, previous = previous, current
				}
			},
			"remove": func(rt *rapid.T) {
				_, err := d.Remove("p", false)
				expect(rt, installed, err)
				installed, approved = false, map[string]edition{}
			},
			"tamper": func(*rapid.T) {
				if plugin, err := d.Plugin("p"); err == nil {
					fixture.Write(t, plugin.Dir, fixture.Files{"hook.sh": "bad"})
					tampered[current] = true
				}
			},
			"": func(rt *rapid.T) {
				sessions++
				for _, session := range []int{0, sessions / 2, sessions} {
					ran := dispatch(session)
					for _, id := range hooks {
						got, did := ran[id]
						if did && (got != approved[id] || !enabled) {
							rt.Fatalf("session %d ran %v for %s; the user approved %v, and enabled is %t", session, got, id, approved[id], enabled)
						}
						// A new session runs what is current and approved, and nothing else.
						if due := enabled && approved[id] == current && !tampered[current]; due && !did || session == sessions && did != due {
							rt.Fatalf("in session %d, %s ran: %t", session, id, did)
						}
					}
				}
			},
		})
	})
}
