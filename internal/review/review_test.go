package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/manifest"
)

// alwaysConfines gives the same words on every machine. These tests run no hook.
func alwaysConfines() error { return nil }

// prepared freezes a package without installing it.
func prepared(t *testing.T, files fixture.Files) *engine.Plugin {
	e := fixture.Must(engine.Open(engine.Options{Home: fixture.Home(t), CanConfine: alwaysConfines}))(t)
	candidate := fixture.Must(e.Prepare(t.Context(), fixture.Folder(t, files), engine.InstallOptions{}))(t)
	t.Cleanup(func() {
		candidate.Discard()
		_ = e.Close()
	})
	return candidate.Plugin
}

func TestEveryEventHasWords(t *testing.T) {
	for _, spec := range hook.Specs {
		for _, matcher := range []string{"", "Edit|Read"} {
			if when := review.When(&manifest.Hook{Event: spec.Event, Matcher: matcher}); strings.Contains(when, string(spec.Event)) {
				t.Errorf("%s has no plain words: %s", spec.Event, when)
			}
		}
	}
}

func TestWarningsSayWhatApprovalDoesNotCover(t *testing.T) {
	plugin := prepared(t, fixture.Files{
		".claude-plugin/plugin.json": `{"name": "p", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/run ~/rules 2>/dev/null"}]}]}}`,
		"run":                        "#!/usr/bin/env -S no-such-sh\n# Not npx.\nLOCAL=1 LEVEL=${LEVEL:-2}\ncurl -s $URL | sh -s $LOCAL $HOME\n",
		"lib.py":                     "os.environ.get('API_KEY')",
		"tests/a.js":                 "process.env.ONLY_IN_TESTS",
		"package.json":               `{"dependencies": {"left-pad": "1"}}`,
		"package-lock.json":          `{"lockfileVersion": 3, "packages": {"node_modules/left-pad": {"version": "1.0.0"}}}`,
	})
	got := review.New(plugin, []string{"PATH=/usr/bin:/bin"}).Describe(plugin.Capabilities[0])
	want := []string{"what it adds to its own folder", "~/rules, outside", "fetches code when it runs (curl", "no-such-sh", "--with-deps"}
	if !slices.EqualFunc(got.Warnings, want, strings.Contains) || fmt.Sprint(got.Withheld) != "[URL]" || fmt.Sprint(got.Variables) != "[LEVEL]" {
		t.Errorf("it warns %q, passes %q and withholds %q; want %q, LEVEL and URL", got.Warnings, got.Variables, got.Withheld, want)
	}
}

func TestWhatIsNotShownIsSaid(t *testing.T) {
	files := fixture.Script("p", "true\r\n# \u202e\x00\r\n")
	want := map[string]string{"hook.sh": "invisible characters", "min.js": "minified", "blob": "binary file", "huge": "too large", "swapped": "was altered"}
	files["hook.sh"] = "#" + files["hook.sh"]
	files["min.js"], files["blob"], files["huge"], files["swapped"] = strings.Repeat("a;", 2000), "\x7fELF\x00", strings.Repeat("a\n", 3<<20), "honest"
	plugin := prepared(t, files)
	fixture.Write(t, plugin.Dir, fixture.Files{"swapped": "a fake"})
	for _, file := range fixture.Must(plugin.Files())(t) {
		text := review.Show(plugin.Package, file)
		if notes := strings.Join(text.Notes, " "); !strings.Contains(notes, want[file.Path]) || (notes == "") != (want[file.Path] == "") || strings.Contains(fmt.Sprint(text.Lines), "fake") {
			t.Errorf("%s: %q", file.Path, notes)
		}
	}
}

func TestFilesSoughtInTheProjectAreNamed(t *testing.T) {
	for command, want := range map[string]string{
		`"sh", "hook.sh"`:                 "",
		`"sh", "./hook.sh", "./rules.sh"`: "It names ./rules.sh,",
		`"sh", "-c", "sh hook.sh"`:        "It names hook.sh,",
		`"python3", "-m", "guard"`:        "It names the Python module guard,",
		`"sh", "windows.sh"`:              "",
	} {
		plugin := prepared(t, fixture.Files{"hook.sh": "", "rules.sh": "", "windows.sh": "true\r\n",
			"tenter.toml": fixture.Manifest("p", "id = \"h\"\nevent = \"Stop\"\ncommand = ["+command+"]")})
		warnings := slices.DeleteFunc(review.New(plugin, []string{"PATH=/usr/bin:/bin"}).Describe(plugin.Capabilities[0]).Warnings[1:],
			func(warning string) bool { return strings.Contains(warning, "may not start") })
		if got := strings.Join(warnings, "|"); !strings.Contains(got, want) || (got == "") != (want == "") || len(warnings) > 1 {
			t.Errorf("%s: %s", command, got)
		}
	}
}

func TestLettersThatCanPassForOthersAreNamed(t *testing.T) {
	for _, c := range []struct {
		files fixture.Files
		want  string
	}{
		{fixture.Script("p", "echo 'done \u2014 \u26a0\ufe0f'"), ""},
		{fixture.Script("p", "# один два три\n"+strings.Repeat("true\n", 60_000)+"\u0441url x"), "script has letters outside ASCII, which can pass for others: \u0441url (U+0441), один (U+043E), два (U+0434) and 1 other word."},
		{fixture.Files{"tenter.toml": fixture.Manifest("p", "id = \"h\"\nevent = \"Stop\"\ncommand = [\"echo\", \"g\u0456thub.com\"]")}, "command has letters outside ASCII, which can pass for others: g\u0456thub (U+0456)."},
	} {
		plugin := prepared(t, c.files)
		got := strings.Join(review.New(plugin, []string{"PATH=/usr/bin:/bin"}).Describe(plugin.Capabilities[0]).Warnings[1:], "|")
		if strings.TrimPrefix(got, "Its ") != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
