package review_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/reach"
	"github.com/tenterhook/tenterhook/trustdb"
)

func changeOf(t *testing.T, approved, update fixture.Files, allow ...reach.Permission) review.Change {
	t.Helper()
	return fixture.Must(review.Compare(updated(t, approved, update, allow...)))(t)
}

// updated approves a plugin, lays some files over it, and fetches the update.
func updated(t *testing.T, approved, update fixture.Files, allow ...reach.Permission) *engine.Plugin {
	t.Helper()
	e := fixture.Must(engine.Open(engine.Options{Home: fixture.Home(t), CanConfine: alwaysConfines}))(t)
	t.Cleanup(func() { _ = e.Close() })
	source := fixture.Folder(t, approved)
	id := fixture.Must(e.Install(t.Context(), source, engine.InstallOptions{}))(t).ID
	fixture.Must(e.Approve(t.Context(), id, engine.DecideOptions{Terms: trustdb.Terms{Allow: allow}}))(t)
	fixture.Write(t, source, update)
	return fixture.Must(e.Update(t.Context(), id, nil))(t)
}

func TestOnlyWhatNoScriptCanReachIsADocument(t *testing.T) {
	for _, c := range []struct {
		script, changed string
		isCode          bool
	}{
		{"true", "README.md", false},
		{"true", "LICENSE", false},
		{"true", "docs/guide.md", false},
		{"true", "lib/helper.py", true},
		{". ./send-notice", "send-notice", true},
		{"true", "check-license", true},
		{"true", "lib/notice", true},
		{`. "$PLUGIN_ROOT/NOTICE"`, "NOTICE", true},
		{"sh README.md", "README.md", true},
		{"for rule in rules/*; do . $rule; done", "rules/first.md", true},
	} {
		files := fixture.Script("p", c.script)
		maps.Copy(files, fixture.Files{c.changed: "before"})
		if got := changeOf(t, files, fixture.Files{c.changed: "after"}); got.CodeChanged != c.isCode || len(got.AsksForMore) > 0 {
			t.Errorf("with the script %q, changing %s gave %+v; want CodeChanged %t and nothing asked", c.script, c.changed, got, c.isCode)
		}
	}
}

func TestEveryChangeOfADeclarationIsNamed(t *testing.T) {
	const option = "\n[[option]]\nid = \"mode\"\ndescription = \"d\"\ndefault = \"strict\"\n"
	approved := fixture.Script("p", "true", `matcher = "Bash"`)
	approved["tenter.toml"] += option
	for _, c := range []struct{ old, new, asked, declared string }{
		{`"PreToolUse"`, `"PostToolUse"`, "After the agent uses Bash", ""},
		{`"Bash"`, `"Bash|Read"`, "Bash or Read", ""},
		{`matcher`, "async = true\nmatcher", "in the background", ""},
		{`matcher`, "permissions = { env = [\"KEY\"] }\nmatcher", "Gets your variable KEY", ""},
		{`matcher`, "on_failure = \"continue\"\nmatcher", "", "on_failure is continue instead of the default"},
		{`"strict"`, `"off"`, "", "The option mode becomes off instead of strict"},
		{`id = "hook"`, `id = "other"`, "new hook other: ", "hook hook is removed"},
	} {
		got := changeOf(t, approved, fixture.Files{"tenter.toml": strings.Replace(approved["tenter.toml"], c.old, c.new, 1)})
		asked, declared := fmt.Sprint(got.AsksForMore), fmt.Sprint(got.Declared)
		if !strings.Contains(asked, c.asked) || !strings.Contains(declared, c.declared) || (c.asked == "") != (asked == "[]") {
			t.Errorf("turning %s into %s asks for %s and declares %s; want %q and %q", c.old, c.new, asked, declared, c.asked, c.declared)
		}
	}
}
