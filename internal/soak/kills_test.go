//go:build unix

package soak

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/internal/fixture"
)

var (
	kills = flag.Int("kills", 25, "how many commands to kill")
	seed  = flag.Uint64("seed", 1, "the seed of every choice")
	disk  = flag.String("disk", "", "a small file system to work on, and to fill now and then")
)

func TestMain(m *testing.M) { fixture.Main(m) }

// machine is a Tenterhook folder and a user's home.
type machine struct {
	*testing.T
	home, user string
	// fullness is odd while the disk is full, and counts up.
	fullness *atomic.Int64
}

func (m machine) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, fixture.Program(m, program), append(args, "--home", m.home)...)
	command.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + m.user}
	return command
}

// tenter runs a command to its end. It may fail only for want of room.
func (m machine) tenter(args ...string) (stdout string, acknowledged bool) {
	var stderr bytes.Buffer
	command, fullness := m.command(context.Background(), "tenter", args...), m.fullness.Load()
	command.Stderr = &stderr
	said, err := command.Output()
	if err != nil && fullness%2 == 0 && fullness == m.fullness.Load() {
		m.Errorf("tenter %v: %v: %s%s", args, err, said, &stderr)
	}
	return string(said), err == nil
}

// event returns what each plugin's hook said on stderr.
func (m machine) event(tool, session string, env ...string) map[string]string {
	command := m.command(context.Background(), "tenter-relay")
	command.Env = append(command.Env, env...)
	command.Stdin = bytes.NewReader(fixture.Payload("PreToolUse", fixture.Keys{"tool_name": tool, "session_id": session}))
	document, err := command.CombinedOutput()
	if err != nil {
		m.Errorf("the relay: %v: %s", err, document)
	}
	said := map[string]string{}
	for _, run := range gjson.GetBytes(document, "terminals").Array() {
		said[strings.Split(run.Get("hook_key").Str, ":")[1]] = run.Get("stderr").Str + run.Get("error").Str
	}
	return said
}

func says(name, text string) fixture.Files {
	return fixture.Script(name, "printf "+text+" >&2", fmt.Sprintf("matcher = %q", name))
}

// Commands that are killed half-way, beside other writers, lose no acknowledged
// decision and never stop an approved guard.
func TestKills(t *testing.T) {
	m := machine{T: t, home: fixture.Home(t), user: t.TempDir(), fullness: new(atomic.Int64)}
	if *disk != "" {
		m.home, m.user = filepath.Join(*disk, "home"), filepath.Join(*disk, "user")
	}
	defer m.tenter("serve", "--stop")
	m.tenter("install", fixture.Folder(t, says("steady", "here")))
	m.tenter("approve", "steady")

	ctx, stop := context.WithCancel(t.Context())
	var bystanders sync.WaitGroup
	var decisions, events atomic.Int64
	for i := range 20 {
		name := fmt.Sprint("w", i)
		m.tenter("install", fixture.Folder(t, says(name, name)))
		bystanders.Go(func() { m.decideOverAndOver(ctx, name, rand.New(rand.NewPCG(*seed, uint64(i))), &decisions) })
	}
	bystanders.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			n := events.Add(1)
			if said := m.event("steady", fmt.Sprint(n/10), fmt.Sprint("TENTER_NO_SERVER=", n%2)); said["steady"] != "here" {
				t.Errorf("the steady guard said %v", said)
			}
		}
	})
	newVictim(m).suffer()
	stop()
	bystanders.Wait()

	m.tenter("audit", "--verify")
	m.tenter("disable", "steady") // Any change sweeps up after the killed.
	if left, _ := filepath.Glob(strings.ReplaceAll(m.home, "?", `\?`) + "/staging/*/*"); len(left) > 0 {
		t.Errorf("staging still holds %v", left)
	}
	t.Logf("%d kills, beside %d acknowledged decisions and %d events; the disk was filled %d times", *kills, decisions.Load(), events.Load(), m.fullness.Load()/2)
}

// decideOverAndOver checks, before each decision, that its last one still stands.
func (m machine) decideOverAndOver(ctx context.Context, name string, random *rand.Rand, acknowledged *atomic.Int64) {
	for want, turn := "review_needed", 0; ; turn++ {
		inspection, _ := m.tenter("inspect", name, "--json")
		if got := gjson.Get(inspection, "runtime_capabilities.0.status").Str; got != want && want != "" {
			m.Errorf("%s is %s, and was acknowledged as %s: %.300s", name, got, want, inspection)
		}
		if ctx.Err() != nil {
			return
		}
		want = ""
		if _, ok := m.tenter([]string{"approve", "reject"}[turn%2], name); ok {
			want = []string{"trusted_enabled", "trusted_disabled"}[turn%2]
			acknowledged.Add(1)
		}
		select {
		case <-time.After(time.Duration(random.IntN(4000)) * time.Millisecond):
		case <-ctx.Done():
		}
	}
}

// victim is the plugin whose commands are killed.
type victim struct {
	machine
	random *rand.Rand
	source string
	// usual is how long each verb took when it was last let finish.
	usual map[string]time.Duration
	// running is the edition that answered the last event, or "" if none did.
	running string
}

const usersOwn = "{\n  // The user's own.\n  \"model\": \"mine\"\n}\n"

func newVictim(m machine) *victim {
	fixture.Write(m, m.user, fixture.Files{".claude/settings.json": usersOwn})
	return &victim{machine: m, random: rand.New(rand.NewPCG(*seed, 99)), source: m.TempDir(), usual: map[string]time.Duration{}}
}

func (v *victim) suffer() {
	for killed, step := 0, 0; killed < *kills && !v.Failed(); step++ {
		if *disk != "" && step%8 == 0 {
			v.toggleDisk()
		}
		if v.step(step) {
			killed++
		}
	}
	if v.fullness.Load()%2 == 1 {
		v.toggleDisk()
	}
	v.tenter("connect", "claude")
	if v.tenter("disconnect", "claude"); fixture.Read(v, v.user+"/.claude/settings.json") != usersOwn || fixture.Exists(v.user+"/.claude/commands") {
		v.Errorf("after disconnecting, the settings are %s", fixture.Read(v, v.user+"/.claude/settings.json"))
	}
}

// toggleDisk empties the disk, or fills it to the brim or nearly.
func (v *victim) toggleDisk() {
	filler := filepath.Join(*disk, "filler")
	if v.fullness.Load()%2 == 1 {
		_ = os.Remove(filler)
		v.fullness.Add(1)
		return
	}
	v.fullness.Add(1)
	_ = os.WriteFile(filler, make([]byte, 32<<20), 0o600)
	if info, err := os.Stat(filler); err == nil {
		_ = os.Truncate(filler, info.Size()-int64(v.random.IntN(2)*v.random.IntN(100<<10)))
	}
}

// step runs one command, kills it perhaps, and checks all that must hold after.
func (v *victim) step(n int) (killed bool) {
	listing, _ := v.tenter("list", "--json")
	installed := gjson.Get(listing, `plugins.#(record.id=="v")`)
	if !gjson.Get(listing, "plugins").Exists() || installed.Exists() && !installed.Get("valid").Bool() {
		v.Fatalf("after step %d: %s", n, listing)
	}
	args := [][]string{{"install", v.source}, {"connect", "claude"}, {"disconnect", "claude"}, {"update", "v"}, {"approve", "v"}, {"approve", "v"}, {"remove", "v"}}
	if !installed.Exists() {
		args = args[:3]
	}
	chosen := args[v.random.IntN(len(args))]
	// An update leaves the approved edition running, so only two verbs change what runs.
	afterwards := v.running
	switch chosen[0] {
	case "install", "update":
		files := says("v", fmt.Sprint("edition", n))
		files["tenter.toml"] = strings.Replace(files["tenter.toml"], "1.0.0", fmt.Sprint("edition", n), 1) + "[[command]]\nid = \"c\"\npath = \"c.md\"\n"
		files["c.md"] = fmt.Sprint("Say ", n)
		fixture.Write(v, v.source, files)
	case "approve":
		afterwards = installed.Get("record.version").Str
	case "remove":
		afterwards = ""
	}

	acknowledged, killed := v.runAndPerhapsKill(chosen)
	said := v.event("v", fmt.Sprint("new", n))["v"]
	if said != afterwards && (acknowledged || said != v.running) {
		v.Errorf("after %v (acknowledged: %t), %q ran; before it %q did, and after it %q should", chosen, acknowledged, said, v.running, afterwards)
	}
	v.running = said
	if settings := fixture.Read(v, v.user+"/.claude/settings.json"); !strings.Contains(settings, `"model": "mine"`) || !strings.HasSuffix(settings, "}\n") {
		v.Errorf("after %v, the settings are %q", chosen, settings)
	}
	if killed {
		v.tenter("audit", "--verify")
	}
	return killed
}

func (v *victim) runAndPerhapsKill(args []string) (acknowledged, killed bool) {
	usual := v.usual[args[0]]
	if began := time.Now(); usual == 0 || v.random.IntN(3) == 0 {
		if _, acknowledged = v.tenter(args...); acknowledged {
			v.usual[args[0]] = time.Since(began)
		}
		return acknowledged, false
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(v.random.Int64N(int64(usual))))
	defer cancel()
	command := v.command(ctx, "tenter", args...)
	said, _ := command.CombinedOutput()
	state := command.ProcessState
	if state != nil && state.ExitCode() > 0 && v.fullness.Load()%2 == 0 {
		v.Errorf("tenter %v: %s", args, said)
	}
	return state != nil && state.Success(), state != nil && !state.Exited()
}
