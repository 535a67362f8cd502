package connect

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
)

// settingsWith has a group for each "Event|matcher|command".
func settingsWith(groups ...string) string {
	hooks := map[string][]edit.Object{}
	for _, group := range groups {
		parts := strings.SplitN(group, "|", 3)
		handler := edit.Object{"type": "command", "command": parts[2]}
		hooks[parts[0]] = append(hooks[parts[0]], edit.Object{"matcher": parts[1], "hooks": []edit.Object{handler}})
	}
	return edit.Indented(edit.Object{"hooks": hooks})
}

func (r *rig) plan(agent engine.Agent) Adoption {
	r.t.Helper()
	return fixture.Must(r.Adopt(r.t.Context(), agent, AdoptOptions{DryRun: true}, nil))(r.t)
}

func copyNames(adoption Adoption) string {
	var names []string
	for _, own := range adoption.Adopted {
		names = append(names, own.CopyName)
	}
	return strings.Join(names, " ")
}

func TestCopiesGetTheNamesThatAPersonWouldChoose(t *testing.T) {
	t.Parallel()
	for names, groups := range map[string][]string{
		"guard":                                 {`PreToolUse|Bash|uv run --quiet "$HOME/.claude/hooks/guard.py" --token hunter2`},
		"block-rm":                              {`PreToolUse|Bash|"$(git rev-parse --show-toplevel)/hooks/Block_RM"`},
		"audit":                                 {`Stop||node ~/tools/audit/index.js`},
		"hook-on-stop":                          {`Stop||sh ~/.claude/hooks/hook.sh`},
		"prettier-on-post-tool-use":             {`PostToolUse|Edit|jq -r .path | xargs npx -y prettier@3 --write`},
		"curl-on-stop":                          {`Stop||TOKEN=hunter2 curl https://example.com/hunter2.sh`},
		"notify-on-notification notify-on-stop": {`Stop||~/notify.sh`, `Notification||~/notify.sh`},
		"log log-2":                             {`Stop||~/log.sh a`, `Stop||~/log.sh b`},

		"guard-on-pre-tool-use-bash guard-on-pre-tool-use-edit": {`PreToolUse|Bash|~/guard.sh`, `PreToolUse|Edit|~/guard.sh`},
	} {
		r := newRig(t, fixture.Files{claudeSettings: settingsWith(groups...)})
		want(t, fmt.Sprint("the names of ", groups), copyNames(r.plan(engine.Claude)), names)
	}
}

func TestAProjectsCopyIsNamedAfterIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.machine.Dir = filepath.Join(r.project, "Shop")
	fixture.Write(t, r.machine.Dir, fixture.Files{claudeSettings: settingsWith(`PostToolUse|Edit|"$CLAUDE_PROJECT_DIR"/format.sh`)})
	fixture.Must(r.engine.TrustWorkspace(r.machine.Dir, true))(t)
	want(t, "the name", copyNames(r.plan(engine.Claude)), "shop-format")
}

func TestNamesDoNotDependOnWhichAgentIsAdoptedFirst(t *testing.T) {
	t.Parallel()
	settings := settingsWith(`Stop||~/notify.sh`)
	for _, order := range [][]engine.Agent{{engine.Claude, engine.Codex}, {engine.Codex, engine.Claude}} {
		r := newRig(t, fixture.Files{claudeSettings: settings, ".codex/hooks.json": settings, "notify.sh": "#!/bin/sh\n"})
		names := map[engine.Agent]string{}
		for _, agent := range order {
			names[agent] = r.adoptAll(agent).Adopted[0].Replacement
		}
		want(t, fmt.Sprint("the names after adopting ", order), names[engine.Claude]+" "+names[engine.Codex], "notify codex-notify")
	}
}

func TestANamesakeNeverPassesForACopy(t *testing.T) {
	t.Parallel()
	r := newRig(t, watchIn(claudeSettings, "PreToolUse", "Bash"))
	want(t, "the copy", r.takeOver(), "watch")
	namesake := fixture.Folder(t, fixture.Script("watch", ""))
	fixture.Must(r.engine.Install(t.Context(), namesake, engine.InstallOptions{Replace: true}))(t)
	want(t, "originals on once another plugin has the name", r.outside(engine.Claude), 1)
	want(t, "the next copy", r.adoptAll(engine.Claude).Adopted[0].Replacement, "claude-watch")
}
