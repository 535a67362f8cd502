package promises_test

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/internal/home"
	"github.com/tenterhook/tenterhook/nativehost"
	"github.com/tenterhook/tenterhook/reach"
	"github.com/tenterhook/tenterhook/trustdb"
)

// hookTest runs "hook test" on a payload, and returns the run document and what was said beside it.
func (m *machine) hookTest(name, event string, keys fixture.Keys, flags ...string) (gjson.Result, string) {
	m.Helper()
	text := fixture.Must(json.Marshal(fixture.Keys{"event": event, "stdin": json.RawMessage(fixture.Payload(event, keys))}))(m)
	file := filepath.Join(fixture.Folder(m, fixture.Files{"f.json": string(text)}), "f.json")
	command := m.command(home.CLI, append([]string{"hook", "test", name, "--fixture", file, "--json"}, flags...)...)
	var said strings.Builder
	command.Stderr = &said
	document, err := command.Output()
	if err != nil {
		m.Fatalf("hook test %s %q: %v\n%s%s", name, flags, err, document, &said)
	}
	return gjson.ParseBytes(document), said.String()
}

func TestHookTestConfinesWhatIsNotApproved(t *testing.T) {
	t.Parallel()
	m := machineWithRules(t)
	name := m.installOnly(fixture.Script("g", lapsingGuard, "[hook.permissions]", "unconfined = true"))
	deploy := fixture.Keys{"tool_input": fixture.Keys{"command": "deploy"}}
	expect := func(what, decision, says string, flags ...string) gjson.Result {
		t.Helper()
		got, said := m.hookTest(name, "PreToolUse", deploy, flags...)
		if got.Get("decision.permission_decision").Str != decision || !strings.Contains(said, says) || says == "" && said != "" {
			t.Errorf("%s, the trial said %q and gave %s; want %q, and %s", what, said, got.Raw, says, decision)
		}
		return got
	}
	refused := expect("unapproved", "ask", "runs confined")
	if reason := refused.Get("decision.permission_reason").Str; strings.Contains(reason, "--running") {
		t.Errorf("the reason would have the user change the terms of a hook that does not run: %s", reason)
	}
	expect("with the permission that it named", "deny", rulesFolder, "--allow", refused.Get("terminals.0.refusals.0.permission").Str)

	usual := m.env
	m.env = append(slices.Clone(usual), "TENTER_LANDLOCK_ABI=0")
	expect("where nothing can be confined", "deny", "all your rights")
	plain := m.installOnly(fixture.Script("plain", lapsingGuard))
	got, said := m.hookTest(plain, "PreToolUse", deploy)
	if !strings.Contains(said, "all your rights") || !got.Get("decision.should_block").Bool() {
		t.Errorf("with no way to confine it, a plain hook gave %s, and %q was said; want a deny and a warning", got.Raw, said)
	}
	m.env = usual

	m.tenter("approve", name)
	expect("approved with all rights", "deny", "")
	m.tenter("approve", name, "--confine")
	expect("approved confined", "ask", "")
}

func TestATrialLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	m := machineWithRules(t)
	script := `for place in "$TENTER_PLUGIN_ROOT" "$TENTER_PLUGIN_DATA" "$TMPDIR" "$HOME"; do touch "$place/planted" && echo kept; done
		touch planted "` + m.userHome + `/planted"; cat "` + m.inHome("transcript") + `"`
	name := m.installOnly(scriptAt("SessionStart", script))
	fixture.Write(t, m.userHome, fixture.Files{"transcript": "said"})
	keys := fixture.Keys{"transcript_path": m.inHome("transcript")}
	got, _ := m.hookTest(name, "SessionStart", keys, "--allow", "workspace", "--allow", "write:~")
	if stdout := got.Get("terminals.0.stdout").Str; !strings.HasPrefix(stdout, "kept\nkept\nkept\n") || !strings.HasSuffix(stdout, "said") {
		t.Errorf("the hook printed %q; want it to write in its own folders, and read the transcript: %s", stdout, got.Raw)
	}
	for _, dir := range []string{m.folder, m.userHome, m.project} {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			if filepath.Base(path) == "planted" {
				t.Errorf("the trial left %s", path)
			}
			return nil
		})
	}
}

func TestExamplesShowWhatAHookWants(t *testing.T) {
	t.Parallel()
	m := machineWithRules(t)
	name := m.installOnly(claudeGuard("g", "Edit", `case $(cat) in *'"Edit"'*) cat README.md `+rulesFile+` >&2; touch made;; esac`))
	e := fixture.Must(engine.Open(engine.Options{Home: m.folder}))(t)
	defer e.Close()
	wanted := func(terms *trustdb.Terms) (permissions []reach.Permission) {
		trial := engine.Trial{Terms: terms, Env: m.env, Processes: nativehost.Host{}}
		for _, refusal := range fixture.Must(e.TryExamples(t.Context(), name, trial))(t) {
			permissions = append(permissions, refusal.Permission)
		}
		return permissions
	}
	first := wanted(nil)
	if want := []reach.Permission{reach.PermitRead("~/" + rulesFolder), reach.PermitWorkspace}; !slices.Equal(first, want) {
		t.Fatalf("on the examples it wanted %q; want %q", first, want)
	}
	if left := wanted(&trustdb.Terms{Confined: true, Allow: first[:1], KeepRefusing: first[1:]}); len(left) > 0 {
		t.Errorf("with both settled, it still wanted %q", left)
	}
	broken := m.installOnly(claudeGuard("broken", "", "exit 1"))
	if _, err := e.TryExamples(t.Context(), broken, engine.Trial{Env: m.env, Processes: nativehost.Host{}}); err == nil {
		t.Error("a hook that fails on every example was said to want nothing")
	}
	m.tenter("approve", name, "--allow", "all")
	if again := wanted(nil); !slices.Equal(again, first) {
		t.Errorf("approved with all rights, it wanted %q; want it tried confined as before, for %q", again, first)
	}
}
