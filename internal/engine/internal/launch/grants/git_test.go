//go:build linux

package grants

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
)

const readOnlyGit = "git status --short && git diff --stat >/dev/null && git log -1 >/dev/null && git rev-parse --show-toplevel"

func gitLab(t *testing.T) *lab {
	l := newLab(t)
	l.needs("git")
	l.write(fixture.Files{".gitconfig": "[core]\nexcludesFile = ~/.gitignore_global\n", ".gitignore_global": ".env\n"})
	l.shell("git init -q . && git add main.go && git commit -qm first")
	return l
}

func TestGitWorksWithNoRefusal(t *testing.T) {
	l := gitLab(t)
	l.shell(`git worktree add -q ../tree && git clone -q . ../lib && cd ../lib &&
		git -c protocol.file.allow=always submodule -q add ~/code/app module && touch -d yesterday main.go ../app/main.go`)
	for _, l.request.Guard = range []bool{true, false} {
		for _, l.request.Dir = range []string{l.project, l.path("~/code/tree"), l.path("~/code/lib/module")} {
			l.prints(readOnlyGit, l.request.Dir)
		}
	}
}

func TestOnlyAProjectsGitFolderIsReadable(t *testing.T) {
	l := newLab(t)
	l.needs("git")
	l.shell("git init -q ~ && git init -q --bare ~/.dotfiles")
	l.expect(l.plan(), map[string]string{"~/.git/config": "-"})
	for _, named := range []string{"~/Documents", "~/.git", "~/.dotfiles"} {
		l.write(fixture.Files{"code/app/.git": "gitdir: " + l.path(named) + "\n"})
		l.expect(l.plan(), map[string]string{named + "/config": "-"})
	}
}

func TestGitSettingsHoldNoCredentials(t *testing.T) {
	l := gitLab(t)
	l.write(fixture.Files{
		".gitconfig": "\uFEFF" + strings.ReplaceAll(`# LEAK
[user]
	name = Zoë K ; LEAK
[credential "https://example.org"]
	helper = "!echo LEAK"
[url "https://zoe:LEAK@example.org/"]
	insteadOf = https://example.org/
[http] extraHeader = Authorization: LEAK
	proxy = http://zoe:LEAK@proxy
[github]
	token = LEAK
[hub]
	oauth = LEAK
[sendemail]
	smtpPass = LEAK
[alias]
	up = push --force
	ping = "!curl -H 'Authorization: Bearer LEAK' example.org"
[myguard]
	branches = main
[include]
	path = .aws/credentials
[includeIf "gitdir:~/code/"]
	path = .gitconfig-work
[includeIf "gitdir:~/elsewhere/"]
	path = .gitconfig-other
`, "\n", "\r\n"),
		".gitconfig-work": "[user]\nemail = zoe@work.example\n[gitlab]\napi-key = LEAK\n", ".gitconfig-other": "[user]\nemail = other\n",
		".aws/credentials": "[default]\nregion = LEAK\n", ".config/git/config": "[init]\ndefaultBranch = trunk\n",
	})
	for _, l.request.Guard = range []bool{true, false} {
		l.prints("for key in user.name user.email alias.up myguard.branches init.defaultBranch; do git config $key; done",
			"Zoë K\nzoe@work.example\npush --force\nmain\ntrunk")
		l.prints(`! grep -rh LEAK "$(dirname "$GIT_CONFIG_GLOBAL")"`, "")
	}
	l.write(fixture.Files{".gitconfig": "[github]\ntoken = mine\n[user]\nname = Changed\n"})
	l.prints("git config user.name", "Changed")
	l.prints("git config github.token", "mine", "read:~/.gitconfig", "read:~/.config/git")
}

func TestGitSyntaxIsReadAsGitDoes(t *testing.T) {
	l := newLab(t)
	l.needs("git")
	const text = "[Core] Bare\n[a.B]\nx=1#c\n[a \"Q \\\"r\\\\\"]\n  y = \" p ; q \" r\\\n s\\t\\n\\\\  \n z =\n; c\n[b]\nlast = \"\" end"
	var rewritten strings.Builder
	for _, setting := range parseGitConfig(text) {
		rewritten.WriteString(setting.String())
	}
	l.write(fixture.Files{"original": text, "rewritten": rewritten.String()})
	list := func(file string) string {
		return string(fixture.Must(exec.Command("git", "config", "-lz", "--file", l.path(file)).Output())(t))
	}
	if got, want := list("~/rewritten"), list("~/original"); got != want {
		t.Errorf("git reads the rewritten settings as %q, and the original as %q", got, want)
	}
}
