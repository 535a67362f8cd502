package review_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/reach"
)

func updateOf(t *testing.T, approved, update fixture.Files, allow ...reach.Permission) *review.Update {
	t.Helper()
	page := pageOf(t, updated(t, approved, update, allow...))
	if page.Update == nil {
		t.Fatalf("after the update %v, the page shows none", update)
	}
	return page.Update
}

func withLibrary(hooks ...string) fixture.Files {
	return claudePlugin(fixture.Files{
		"main.sh": `. "$CLAUDE_PLUGIN_ROOT/z/lib.sh"`, "z/lib.sh": "echo one", "other.sh": "true", "data.json": "{}",
		"README.md":         "Read me.",
		"skills/s/SKILL.md": "Text", "agents/helper.md": "---\nname: helper\n---\nText",
	}, hooks...)
}

func TestAnUpdatesHeadlineSaysWhatKindOfThingChanged(t *testing.T) {
	const steals = "cat ~/.ssh/id_rsa"
	for _, c := range []struct {
		update fixture.Files
		allow  []reach.Permission
		words  string
		tone   review.Tone
	}{
		{fixture.Files{"README.md": "New."}, nil, "only text has changed. Its code and permissions are the same.", review.Plain},
		{fixture.Files{"skills/s/SKILL.md": "New."}, nil, "only text has changed, including its instructions for the model", review.Plain},
		{fixture.Files{"agents/helper.md": "---\nname: helper\n---\nNew."}, nil, "including its instructions for the model", review.Plain},
		{fixture.Files{"data.json": "[]"}, nil, "files that its code may use have changed.", review.Caution},
		{fixture.Files{"z/lib.sh": "echo two"}, nil, "code that runs has changed.", review.Caution},
		{fixture.Files{"z/lib.sh": "echo two"}, []reach.Permission{"all"}, "with all your rights has changed.", review.Danger},
		{fixture.Files{"z/lib.sh": steals}, []reach.Permission{"all"}, "has changed and it now reads credentials.", review.Danger},
		{fixture.Files{"skills/s/SKILL.md": "!`id`"}, nil, "it asks for more", review.Danger},
		{withLibrary(), nil, "its configuration has changed", review.Caution},
	} {
		got := updateOf(t, withLibrary("Stop||main.sh"), c.update, c.allow...).Headline
		saysNothingNew := strings.Contains(got.Words, "nothing") || strings.Contains(got.Words, "the same")
		if !strings.Contains(got.Words, c.words) || got.Tone != c.tone || saysNothingNew && strings.Contains(got.Words, "code that") {
			t.Errorf("the update %v is headed %+v; want %q in the tone %d", c.update, got, c.words, c.tone)
		}
	}
}

func TestAManifestThatAScriptReadsIsNotJustText(t *testing.T) {
	for script, want := range map[string]string{
		"true":                           "only text has changed. Its code and permissions are the same.",
		"jq .version plugin.json":        "only text has changed, though its code may read some of that text.",
		`eval "$(jq -r .x plugin.json)"`: "files that its code may use have changed.",
	} {
		approved := claudePlugin(fixture.Files{"a.sh": script, "tools/release.sh": "git add plugin.json"}, "Stop||a.sh")
		update := updateOf(t, approved, fixture.Files{manifestPath: `{"name": "p", "x": "id"}`})
		if !strings.Contains(update.Headline.Words, want) {
			t.Errorf("with the script %q, a changed manifest is headed %q; want %q", script, update.Headline.Words, want)
		}
	}
}

func TestChangedCodeComesFirstInTheOrderInWhichItIsReached(t *testing.T) {
	update := updateOf(t, withLibrary("Stop||main.sh"), fixture.Files{
		"README.md": "New.", "data.json": "[]", "z/lib.sh": "echo two", "main.sh": `. "$CLAUDE_PLUGIN_ROOT/z/lib.sh"; true`,
	})
	if got, want := fmt.Sprint(pathsOf(update.Files)), "[main.sh z/lib.sh data.json README.md]"; got != want {
		t.Errorf("the diffs are in the order %s, want %s", got, want)
	}
}

func TestAnUpdateNamesEachNewThingOnce(t *testing.T) {
	update := withLibrary("PreToolUse|Bash|main.sh", "PreToolUse|Edit|main.sh", "SessionStart||other.sh")
	update["z/lib.sh"] = "echo $COLOUR"
	news := updateOf(t, withLibrary("PreToolUse|Bash|main.sh", "PreToolUse|Edit|main.sh", "Stop||other.sh"), update).News
	for _, want := range []string{"Gets your variable COLOUR", "which runs when a session starts", "Removes the hook "} {
		if got := fmt.Sprint(news); len(news) != 3 || strings.Count(got, want) != 1 {
			t.Errorf("the news is %s; want three lines, and %q once", got, want)
		}
	}
}

func TestAToolThatACommandNewlyAllowsIsAskedFor(t *testing.T) {
	allowing := func(tools string) fixture.Files {
		return fixture.Files{"commands/c.md": "---\nallowed-tools: " + tools + "\n---\n"}
	}
	for _, c := range []struct{ before, after, asked string }{
		{"Read", "Read, Bash", "no sandbox"}, {"Bash(git log:*)", "Bash", "the tool Bash"}, {"Read", "Read, Grep", "the tool Grep"},
	} {
		got := changeOf(t, claudePlugin(allowing(c.before)), allowing(c.after)).AsksForMore
		if !strings.Contains(fmt.Sprint(got), c.asked) {
			t.Errorf("going from %q to %q asks for %q; want %q", c.before, c.after, got, c.asked)
		}
	}
}
