//go:build linux

package grants

import (
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/reach"
)

// TestThePermissionThatIsNamedLiftsTheRefusal runs each script as a guard, and again with what it was found to need.
func TestThePermissionThatIsNamedLiftsTheRefusal(t *testing.T) {
	const connect = `python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])' `
	listener := fixture.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	for script, want := range map[string]reach.Permission{
		"cat ~/.config/other/state":                                "read:~/.config/other",
		"cat ~/.foo/rules/a":                                       "read:~/.foo",
		"cat ~/.claude/settings.json":                              "read:~/.claude/settings.json",
		"cat ~/.claude/hooks/rules/a":                              "read:~/.claude/hooks/rules",
		"cat ~/Documents/taxes.txt":                                "read:~/Documents/taxes.txt",
		"cat ~/.ssh/id_rsa":                                        "read:~/.ssh/id_rsa",
		"cat ~/.local/share/linked/a":                              "read:~/.local/share/linked",
		"ls ~/.claude":                                             "read:~/.claude",
		"cat ~/.foo/rules/a; echo > ~/.foo/log":                    "write:~/.foo",
		"mkdir -p ~/.claude/logs/a":                                "write:~/.claude/logs",
		"mkdir -p ~/.local/state/demo":                             "write:~/.local/state/demo",
		"echo > ~/.claude/warned_" + session + ".json":             "write:~/.claude/warned_*",
		"echo > ~/.claude/audit-2027-01-02.log":                    "write:~/.claude/audit*",
		"echo > ~/.x.json.tmp.$$ && mv ~/.x.json.tmp.$$ ~/.x.json": "write:~/.x.json*",
		"echo > ~/.x.sqlite":                                       "write:~/.x.sqlite*",
		"echo > ~/.x.backup":                                       "write:~/.x.backup",
		`python3 -c 'import os, sqlite3; sqlite3.connect(os.environ["HOME"] + "/x.db").execute("create table t(a)")'`: "write:~/x.db*",
		"cat /sys/class/net/lo/mtu":                         "read:/sys/devices/virtual/net/lo/mtu",
		"python3 -c 'import socket; socket.if_nameindex()'": "network",
		"echo > ~/.odd\\*name":                              "write:~/.odd*",
		"cat .env":                                          "read:${workspace}/.env",
		"echo > main.go":                                    "workspace",
		"mkdir .demo; echo > new.txt":                       "workspace",
		"mkdir -p .demo/state":                              "write:${workspace}/.demo",
		"mkdir -p .claude/demo":                             "write:${workspace}/.claude/demo",
		"echo > .claude/settings.json":                      "write:${workspace}/.claude/settings.json",
		"git add main.go 2>&-":                              "write:${workspace}/.git",
		"git config --global demo.seen yes":                 "write:~/.gitconfig*",
		`mkdir -p "${CLAUDE_ENV_FILE%/*}" && echo > "$CLAUDE_ENV_FILE"`:                           "session-env",
		connect + `"$XDG_RUNTIME_DIR/bus"`:                                                        "desktop",
		connect + `"$XDG_RUNTIME_DIR/tool.sock"`:                                                  "write:TOP/run/tool.sock",
		"bash -c 'echo >/dev/tcp/" + strings.Replace(listener.Addr().String(), ":", "/", 1) + "'": "network",
	} {
		t.Run(string(want), func(t *testing.T) {
			l := gitLab(t)
			l.needs("python3", "bash")
			l.write(fixture.Files{".foo/rules/a": "", ".claude/hooks/rules/a": "", "dotfiles/share/linked/a": "", "code/app/.claude/x": ""})
			l.link("~/.local/share", "~/dotfiles/share")
			l.listen("run/bus")
			l.listen("run/tool.sock")
			l.setenv("XDG_RUNTIME_DIR", l.top+"/run")
			l.setenv("CLAUDE_ENV_FILE", "~/.claude/session-env/"+session+"/hook-0.sh")
			l.request.Guard = true
			want := reach.Permission(strings.Replace(string(want), "TOP", l.top, 1))
			l.isRefused(script, want)
			l.works(script, want)
		})
	}
}

func TestWhatIsNamedForRefusalsThatATestCannotRaise(t *testing.T) {
	l := newLab(t)
	l.write(fixture.Files{"package.json": "{}", "code/package.json": "{}", "node_modules/yaml/index.js": ""})
	l.request.Guard = true
	const quiet = "(quiet)"
	for _, test := range []struct {
		access job.Access
		target string
		want   reach.Permission
	}{
		{job.Read, "~/package.json", quiet},
		{job.Read, "~/code/package.json", "read:~/code/package.json"},
		{job.Read, "~/node_modules/yaml/index.js", "read:~/node_modules/yaml/index.js"},
		{job.Read, "/sys/class/net/eth0/address", quiet},
		{job.Read, "/dev/tty", quiet},
		{job.Write, "/usr/lib/python3/__pycache__/x.pyc.1234", quiet},
		{job.Socket, "/run/nscd/socket", quiet},
		{job.Network, "[::1]:0", quiet},
		{job.Network, job.ListingAddresses, quiet},
		{job.Network, "[::1]:8080", "network"},
		{job.Socket, "@tool", "all"},
		{job.System, "ptrace", "all"},
		{job.Unwatched, "too many", ""},
		{job.Read, "~/.tenter/ledger.db", ""},
		{job.Write, "~/bin/tenter", ""},
		{job.Write, "/tmp/demo/a/b", "write:/tmp/demo"},
		{job.Write, "/tmp/demo.Xk29aB", "write:/tmp/demo*"},
		{job.Write, "/tmp/demo-Xk29aB", "write:/tmp/demo-*"},
		{job.Write, "/tmp/demo-Xk29aB.json", "write:/tmp/demo-*"},
		{job.Write, "/tmp/demoXk29aB", "write:/tmp/demo*"},
		{job.Write, "/tmp/demo-status.json", "write:/tmp/demo-status.json"},
		{job.Write, "~/x.db-wal", "write:~/x.db*"},
		{job.Write, "/dev/ptmx", "all"},
		{job.Write, "/tmp/hooklogs", "write:/tmp/hooklogs"},
		{job.Write, "/tmp/" + session, "write:/tmp/" + session},
		{job.Write, "~/.claude.tmp", "write:~/.claude.tmp"},
		{job.Write, "~/.config/\x1b[2J", ""},
		{job.Write, "/dev/pts/3", "write:/dev/pts"},
	} {
		got := reach.Permission(quiet)
		outcome := job.Outcome{Refusals: []job.Refusal{{Access: test.access, Target: l.path(test.target)}}}
		for _, refusal := range l.plan().Refusals(outcome) {
			got = refusal.Permission
		}
		if got != test.want {
			t.Errorf("a refusal to %s %q gives %q, expected %q", test.access, test.target, got, test.want)
		}
	}
}

func TestListingTheDirectoryIsQuietOnlyForPython(t *testing.T) {
	l := newLab(t)
	l.needs("python3")
	l.request.Guard, l.request.Dir = true, l.path("~/.config/other")
	for script, want := range map[string][]reach.Permission{"python3 -c 'import json'": nil, "cat *.rules": {"read:~/.config/other"}} {
		if got := l.run(script); !slices.Equal(got.permissions(), want) {
			t.Errorf("outside any workspace, %s was refused %v, expected it to need %q", script, got.refusals, want)
		}
	}
}
