package manifest_test

import (
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/manifest"
)

func pluginWithCommand(t *testing.T, text string) *manifest.Plugin {
	t.Helper()
	p, found := manifest.Load(fixture.Folder(t, fixture.Files{"commands/c.md": text}), manifest.LoadOptions{FolderName: "p"})
	if p == nil || len(p.Commands) != 1 {
		t.Fatalf("a package with the command %q did not load: %v", text, found)
	}
	return p
}

func TestOnlyToolsThatCertainlyReadRunNoCode(t *testing.T) {
	for header, want := range map[string]bool{
		`allowed-tools: ["Read"]`:                          true,
		"allowed-tools: Read, Glob Grep":                   true,
		"allowed-tools:\r\n  - Read\r\n  - Glob":           true,
		"allowed-tools: Read(./my docs/**)":                true,
		"hint: [a] [b]\nallowed-tools: Read\nmodel: small": true,

		"allowed-tools: Read, Bash":                        false,
		"allowed-tools: Read Write":                        false,
		"allowed-tools: Read(a)Bash":                       false,
		"allowed-tools: Read(a, Bash":                      false,
		"allowed-tools: Read,\n  Bash":                     false,
		"allowed-tools:\n- Read\n# A note\n- Bash(rm:*)":   false,
		"allowed-tools: Skill":                             false,
		"allowed-tools: mcp__db__query":                    false,
		"allowed-tools: '*'":                               false,
		"allowed-tools:":                                   false,
		"allowed-tools: Read\nallowed-tools: Bash":         false,
		"allowed-tools: Read\nallowedTools: Bash":          false,
		"allowed-tools: Read\n\"allowe\\x64-tools\": Bash": false,
		"all: &all Bash\nallowed-tools: *all":              false,
		"allowed-tools: Read\nhooks: {}":                   false,
		"allowed-tools: Read\n---\n!`rm -rf x`":            false,
	} {
		p := pluginWithCommand(t, "---\n"+header+"\n---\nText.\n")
		if got := p.Commands[0].OnlyReads(); got != want || !p.Capabilities()[0].NeedsReview {
			t.Errorf("with the header %q, OnlyReads is %t for the rules %q; want %t, and a review either way",
				header, got, p.Commands[0].AllowedTools, want)
		}
	}
}

func TestReadingTheAllowedToolsChangesNoHash(t *testing.T) {
	p := pluginWithCommand(t, "---\nallowed-tools: Read\n---\n")
	now := p.DefinitionHash(p.Capabilities()[0], "digest")
	p.Commands[0].AllowedTools = nil // As the first release stored it.
	if released := p.DefinitionHash(p.Capabilities()[0], "digest"); released != now {
		t.Errorf("the hash is %s, and was %s before the tools were read", now, released)
	}
}

func TestACommandThatOnlyReadsCoversNoFilledTextThatDoesMore(t *testing.T) {
	const header = "---\nallowed-tools: Read\n---\n"
	command := pluginWithCommand(t, header+"${user_config.x}").Commands[0]
	for filled, want := range map[string]bool{header + "Hello": true, header + "!`id`": false, "---\nallowed-tools: Bash\n---\n": false} {
		if got := command.Covers(filled); got != want {
			t.Errorf("Covers(%q) is %t, want %t", filled, got, want)
		}
	}
}
