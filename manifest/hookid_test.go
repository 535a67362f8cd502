package manifest_test

import (
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/manifest"
)

func TestAHookIDNamesItsEventOnceAndEndsInAWholeWord(t *testing.T) {
	for script, want := range map[string]string{
		"pretooluse.py":                           "pre-tool-use",
		"on_pre_tool_use.sh":                      "pre-tool-use",
		"PreToolUse-lint.sh":                      "pre-tool-use-lint",
		"keep-secrets-out-of-the-conversation.sh": "pre-tool-use-keep-secrets-out-of-the",
	} {
		p := valid(t, claudePackage(hooksOn("PreToolUse", group("", "~/"+script))))
		if got := p.Hooks[0].ID; got != want {
			t.Errorf("a hook that runs %s is called %s; want %s", script, got, want)
		}
	}
}

func TestHooksThatLookAlikeAreNumbered(t *testing.T) {
	p := valid(t, claudePackage(hooksOn("Stop", group("", "jq '.a[0]'"), group("", "jq '.b[0]'"))))
	equal(t, []string{p.Hooks[0].ID, p.Hooks[1].ID}, []string{"stop-jq", "stop-jq-2"})
}

func TestTheIDsOfAnEarlierReleaseStay(t *testing.T) {
	repeated := group("", "python3 ~/pretooluse.py")
	source := claudePackage(hooksOn("PreToolUse", repeated, repeated))
	installed := valid(t, source)
	installed.Hooks[0].ID, installed.Hooks[1].ID = "pre-tool-use-pretooluse", "pre-tool-use-pretooluse-2"
	updated, _ := manifest.Load(fixture.Folder(t, source), manifest.LoadOptions{Previous: installed})
	equal(t, []string{updated.Hooks[0].ID, updated.Hooks[1].ID}, []string{"pre-tool-use-pretooluse", "pre-tool-use-pretooluse-2"})
	equal(t, manifest.PlainHookID(&updated.Hooks[0]), "pre-tool-use")
}
