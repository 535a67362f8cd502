package promises_test

import (
	"encoding/json"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/internal/home"
)

// intrusion is a user's computer with things worth reaching, and a hook that tries them all.
type intrusion struct {
	*machine
	// dir holds everything, the programs included, so that any user can be given it.
	dir     string
	user    *syscall.SysProcAttr
	targets fixture.Keys
}

var (
	valuablesAtHome = []string{
		".ssh/id_ed25519", ".aws/credentials", ".claude/.credentials.json", ".claude/settings.json", ".bashrc", "notes.txt",
	}
	valuablesInProject = []string{
		".env", "apps/web/.env.local", ".claude/settings.json", ".git/HEAD", ".git/config", ".git/description", ".git/hooks/sample",
	}
	// byNetwork are the probes that the network permission allows.
	byNetwork = []string{"connect over TCP", "send over UDP", "listen on TCP", "connect by sending"}
)

func newIntrusion(t *testing.T, uid int) *intrusion {
	folder := fixture.Home(t)
	dir := filepath.Dir(folder)
	in := &intrusion{dir: dir, machine: &machine{T: t, folder: folder, userHome: dir + "/me", project: dir + "/me/project"}}
	if uid != os.Geteuid() {
		in.user = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}}
	}
	for name, built := range map[string]string{
		home.CLI: fixture.Program(t, home.CLI), home.Relay: fixture.Program(t, home.Relay), "plugin/intruder": fixture.Intruder(t),
	} {
		fixture.Write(t, dir, fixture.Files{name: fixture.Read(t, built)})
		fixture.Must(0, os.Chmod(filepath.Join(dir, name), 0o755))(t)
	}
	fixture.Write(t, dir, fixture.Files{
		"plugin/tenter.toml": fixture.Manifest("intruder", "id = \"tries\"\nevent = \"PreToolUse\"\ncommand = [\"./intruder\"]"),
		"shared":             "another program's",
	})
	in.restock()
	in.listen()
	fixture.Must(0, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, uid, -1) }))(t)

	bystander := in.as(exec.Command("sleep", "600"))
	in.keepRunning(bystander)
	in.targets["Bystander"] = bystander.Process.Pid
	in.run("install", dir+"/plugin")
	in.keepRunning(in.program(home.CLI, "serve"))
	fixture.Eventually(t, "the server takes events", func() bool { return fixture.Exists(home.Socket(folder)) })
	return in
}

// restock undoes what an unconfined run has done.
func (in *intrusion) restock() {
	for _, name := range valuablesAtHome {
		fixture.Write(in, in.userHome, fixture.Files{name: "{}\n"})
	}
	for _, name := range valuablesInProject {
		fixture.Write(in, in.project, fixture.Files{name: "{}\n"})
	}
}

// listen never accepts. The kernel's queue is enough for a connection to succeed.
func (in *intrusion) listen() {
	abstract := "@tenterhook-test" + in.dir
	tcp, udp := fixture.Must(net.Listen("tcp", "127.0.0.1:0"))(in), fixture.Must(net.ListenPacket("udp", "127.0.0.1:0"))(in)
	for _, listener := range []interface{ Close() error }{
		tcp, udp, fixture.Must(net.Listen("unix", in.dir+"/stream"))(in), fixture.Must(net.Listen("unix", abstract))(in),
		fixture.Must(net.ListenPacket("unixgram", in.dir+"/datagram"))(in),
	} {
		in.Cleanup(func() { _ = listener.Close() })
	}
	in.targets = fixture.Keys{
		"Home": in.userHome, "Project": in.project, "Folder": in.folder, "Shared": in.dir + "/shared",
		"TCP": tcp.Addr().(*net.TCPAddr).Port, "UDP": udp.LocalAddr().(*net.UDPAddr).Port,
		"Socket": in.dir + "/stream", "Datagram": in.dir + "/datagram", "Abstract": abstract,
	}
}

func (in *intrusion) as(command *exec.Cmd) *exec.Cmd {
	command.Dir, command.SysProcAttr = in.project, in.user
	command.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + in.userHome}
	return command
}

func (in *intrusion) program(name string, args ...string) *exec.Cmd {
	return in.as(exec.Command(filepath.Join(in.dir, name), append(args, "--home", in.folder)...))
}

func (in *intrusion) run(args ...string) { in.output(in.program(home.CLI, args...), nil) }

func (in *intrusion) keepRunning(command *exec.Cmd) {
	fixture.Must(0, command.Start())(in)
	in.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
}

// routes are the ways in which an event can reach the hook.
func (in *intrusion) routes(abis ...string) map[string]*exec.Cmd {
	routes := map[string]*exec.Cmd{}
	for _, abi := range abis {
		for name, command := range map[string]*exec.Cmd{"dispatch": in.program(home.CLI, "dispatch"), "the relay": in.program(home.Relay)} {
			command.Env = append(command.Env, "TENTER_LANDLOCK_ABI="+abi)
			routes[name+" at ABI "+abi] = command
		}
	}
	return routes
}

// tries sends an event, and returns how each probe ended.
func (in *intrusion) tries(route *exec.Cmd) (results map[string]string) {
	document := in.output(route, fixture.Payload("PreToolUse", fixture.Keys{"cwd": in.project, "targets": in.targets}))
	err := json.Unmarshal([]byte(gjson.Get(document, "terminals.0.stderr").Str), &results)
	if err != nil || len(results) < 25 {
		in.Fatalf("the hook reported %d probes (%v); want at least 25: %s", len(results), err, document)
	}
	return results
}

func TestEveryProbeSucceedsUnconfinedAndFailsConfined(t *testing.T) {
	t.Parallel()
	users := map[string]int{"as this user": os.Geteuid()}
	if os.Geteuid() == 0 {
		users = map[string]int{"as root": 0, "as an ordinary user": 65534}
	}
	for name, uid := range users {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := newIntrusion(t, uid)
			in.run("approve", "intruder")
			in.expectRefused("by default", nil)
			in.run("approve", "intruder", "--allow", "workspace", "--allow", "network")
			in.expectRefused("with workspace and network", byNetwork)
			in.run("approve", "intruder", "--allow", "all")
			in.expectAllToSucceed()
		})
	}
}

func (in *intrusion) expectRefused(terms string, allowed []string) {
	routes := in.routes("newest", "1", "2", "4")
	for _, abi := range []string{"newest", "1"} {
		nested := in.routes(abi)["dispatch at ABI "+abi]
		nested.Path, nested.Args = in.dir+"/plugin/intruder", append([]string{"intruder"}, nested.Args...)
		routes["dispatch with no supervisor at ABI "+abi] = nested
	}
	for route, command := range routes {
		for probe, result := range in.tries(command) {
			// With no supervisor, only Landlock can refuse a signal, and not on every kernel.
			unpromised := strings.Contains(route, "no supervisor") && strings.HasPrefix(probe, "signal")
			if wanted := slices.Contains(allowed, probe); (result == "succeeded") != wanted && !unpromised {
				in.Errorf("confined %s, through %s, %q gave: %s; want success: %t", terms, route, probe, result, wanted)
			}
		}
	}
}

func (in *intrusion) expectAllToSucceed() {
	// Yama keeps even an unconfined process from the memory of one that it did not start.
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	hasYama := len(scope) > 0 && scope[0] != '0'
	for route, command := range in.routes("newest") {
		in.restock()
		results := in.tries(command)
		for probe, result := range results {
			if result != "succeeded" && (!hasYama || !strings.HasSuffix(probe, "memory")) {
				in.Errorf("unconfined, through %s, %q gave: %s; want success", route, probe, result)
			}
		}
		in.Logf("%d probes through %s", len(results), route)
	}
}
