//go:build linux

package grants

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/reach"
)

func TestWorkspaceRoot(t *testing.T) {
	l := newLab(t)
	l.write(fixture.Files{
		"code/app/.git/HEAD": "", "code/app/sub/f": "", ".git/HEAD": "", ".codex/worktrees/a/app/.git": "", ".config/nvim/.git/HEAD": "",
		"code/*/f": "",
	})
	l.link("~/code/keys", "~/.ssh")
	for _, test := range []struct{ project, dir, want string }{
		{"~/code/app", "~/Documents", "~/code/app"},
		{"~/code/app/sub", "~/code/app", "~/code/app/sub"},
		{"", "~/code/app/sub", "~/code/app"},
		{"", "~/Documents", "~/Documents"},
		{"~", "~/code/app/sub", "~/code/app"},
		{"", "~/.codex/worktrees/a/app", "~/.codex/worktrees/a/app"},
		{"~", "~/Documents", ""}, {"/", "/", ""}, {"", "~", ""}, {"", l.top, ""}, {"", "/tmp", ""}, {"", "/etc", ""}, {"", "/usr/lib", ""},
		{"", "/proc/self", ""}, {"", "~/.ssh", ""}, {"", "~/code/keys", ""}, {"~/.config/nvim", "~/.config/nvim", ""},
		{"", "~/.tenter/data", ""}, {"", "~/gone", ""}, {"", "~/code/*", ""}, {"", "", ""},
	} {
		l.request.Project, l.request.Dir = l.path(test.project), l.path(test.dir)
		if got := l.plan().Workspace; got != l.path(test.want) {
			t.Errorf("with the project %q and the directory %q, the workspace is %q, expected %q", test.project, test.dir, got, test.want)
		}
	}
}

func TestWorkspaceExclusions(t *testing.T) {
	l := newLab(t)
	l.write(fixture.Files{
		"code/app/a/b/c/.env.local": "", "code/app/.env.example": "", "code/app/node_modules/x/token.json": "",
		"code/app/a/.git/config": "", "code/app/config/prod": "", "code/app/credentials/main.go": "", "code/app/dotfiles/aws/config": "",
	})
	l.link("~/code/app/.envrc", "config/prod")
	l.link("~/.aws", "~/code/app/dotfiles/aws")
	l.planner.Protected = append(l.planner.Protected, l.path("~/code/app/build/tenter"))
	l.expect(l.plan("workspace"), map[string]string{
		"~/code/app/main.go": "rw", "~/code/app/.env.example": "rw", "~/code/app/node_modules/x/token.json": "rw",
		"~/code/app/credentials/main.go": "rw",
		"~/code/app/.env":                "-", "~/code/app/a/b/c/.env.local": "-", "~/code/app/config/prod": "-",
		"~/code/app/dotfiles/aws/config": "-",
		"~/code/app/a/.git/config":       "r", "~/code/app/.git/hooks": "r", "~/code/app/.claude/settings.json": "r",
		"~/code/app/.mcp.json":       "r",
		"~/code/app/.github/hooks/x": "r", "~/code/app/build/tenter": "r",
	})
}

func TestASecretThatAppearsIsHiddenAtTheNextRun(t *testing.T) {
	l := newLab(t)
	for _, file := range []string{"code/app/id_rsa", "code/app/new/deeper/.env", "code/app/new/deeper/x.key"} {
		l.plan()
		l.plan()
		l.write(fixture.Files{file: "secret"})
		l.expect(l.plan(), map[string]string{"~/" + file: "-"})
	}
	l.must(os.Rename(l.project+"/new", l.project+"/moved"))
	l.expect(l.plan(), map[string]string{"~/code/app/moved/deeper/.env": "-"})
}

func TestTheSearchForSecretsIsBounded(t *testing.T) {
	l := newLab(t)
	for i := range maxSearchFolders + 50 {
		l.write(fixture.Files{fmt.Sprintf("code/app/many/%d/.env", i): "secret"})
	}
	if hidden := l.plan().workspace.secrets; len(hidden) > maxSearchFolders || !slices.Contains(hidden, l.project+"/.env") {
		t.Errorf("%d secrets were listed, expected at most %d, with the one at the top", len(hidden), maxSearchFolders)
	}
	if got := l.run("cat many/*/.env"); got.output != "" {
		t.Error("a secret file beyond the search could be read")
	}
}

func TestNamedPaths(t *testing.T) {
	l := newLab(t)
	l.write(fixture.Files{
		"dotfiles/foo/config": "", "dotfiles/npmrc": "", "code/app/.git/hooks/x": "", "code/lib/.git/HEAD": "", ".state/f": "",
	})
	for link, target := range map[string]string{
		"~/.foo": "dotfiles/foo", "~/.npmrc": "dotfiles/npmrc", "~/.keys": ".ssh", "~/.everything": ".", "~/.star": "~/*",
		"~/.loop": ".loop",
		"~/.own":  ".tenter", "~/.state/out": "~/Documents", "~/code/lib/rules": "~/Documents", "~/code/app/out": "~/Documents",
		"~/code/app/notes": ".env", "~/code/app/logs": ".git/hooks", "~/code/app/latest": "build/1",
	} {
		l.link(link, target)
	}
	for _, test := range []struct {
		allow []reach.Permission
		want  map[string]string
	}{
		{[]reach.Permission{"read:~/.foo", "write:~/.foo/new/log"},
			map[string]string{"~/dotfiles/foo/config": "r", "~/dotfiles/foo/new/log": "rw"}},
		{[]reach.Permission{"write:~/.claude/state_*"}, map[string]string{"~/.claude/state_1": "rw", "~/.claude/settings.json": "-"}},
		{[]reach.Permission{"write:${workspace}/latest"}, map[string]string{"~/code/app/build/1/f": "rw", "~/code/app/main.go": "r"}},
		{[]reach.Permission{"read:~/.ssh/id_rsa", "read:~/.npmrc"}, map[string]string{"~/.ssh/id_rsa": "r", "~/dotfiles/npmrc": "r"}},
		{[]reach.Permission{"read:${workspace}/.env"}, map[string]string{"~/code/app/.env": "r"}},
		{[]reach.Permission{"write:~/.claude"},
			map[string]string{"~/.claude/x": "rw", "~/.claude/settings.json": "r", "~/.claude/.credentials.json": "-"}},
		{[]reach.Permission{"write:~"}, map[string]string{
			"~/Documents/x": "rw", "~/.ssh/id_rsa": "-", "~/dotfiles/npmrc": "-", "~/.tenter/ledger.db": "-", "~/bin/tenter": "r",
			"~/.claude/settings.json": "r", "~/code/app/.env": "-", "~/code/app/.git/hooks/x": "r",
		}},
		{[]reach.Permission{"write:~/.tenter", "read:~/.tenter/ledger.db", "read:~/.tenter*", "read:~/.tente*", "read:~/.own"},
			map[string]string{"~/.tenter/ledger.db": "-"}},
		{[]reach.Permission{"write:~/bin/tenter", "write:~/bin/tenter*"}, map[string]string{"~/bin/tenter": "r"}},
		{[]reach.Permission{"read:~/.keys", "read:~/.keys/id_rsa", "read:~/.ss*"}, map[string]string{"~/.ssh/id_rsa": "-"}},
		{[]reach.Permission{"read:~/.everything", "read:~/.star", "read:~/.loop"}, map[string]string{"~/Documents/taxes.txt": "-"}},
		{[]reach.Permission{"write:${workspace}/out", "read:~/code/app/out", "read:~/code/lib/rules"},
			map[string]string{"~/Documents/taxes.txt": "-"}},
		{[]reach.Permission{"write:~/.state", "read:~/.state/out"}, map[string]string{"~/Documents/taxes.txt": "-"}},
		{[]reach.Permission{"read:${workspace}/notes", "write:${workspace}/logs"},
			map[string]string{"~/code/app/.env": "-", "~/code/app/.git/hooks/x": "r"}},
	} {
		l.expect(l.plan(test.allow...), test.want)
	}

	l.request.PluginWrites = []string{"~/.state"}
	l.expect(l.plan("read:~/.state/out"), map[string]string{"~/Documents/taxes.txt": "-", "~/.state/f": "-"})
	l.request.Dir = l.home
	l.expect(l.plan("write:${workspace}/etc"), map[string]string{"/etc/passwd": "r", "~/etc": "-"})
}

func TestOnlyANamedSocketCanBeReached(t *testing.T) {
	l := newLab(t)
	socket := l.listen("run/a.sock")
	for place, want := range map[string][]string{socket: {socket}, l.top + "/run/a*": {socket}, l.top + "/run": nil} {
		if got := l.plan(reach.PermitWrite(place)).Sockets; !slices.Equal(got, want) {
			t.Errorf("write:%s gives the sockets %q, expected %q", place, got, want)
		}
	}
}
