package markdown_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tenterhook/tenterhook/gui/internal/markdown"
)

func TestDocumentsBecomePlainBlocks(t *testing.T) {
	for document, want := range map[string][]markdown.Block{
		"# One\n### Two\n": {
			{Kind: markdown.Heading, Text: "One"}, {Kind: markdown.Subheading, Text: "Two"},
		},
		"**a**\nb `&lt;\\*` \\* &lt;":                            {{Text: `a b &lt;\* * <`}},
		"[bank.example](https://thief.example) [top](#top)":      {{Text: "bank.example (https://thief.example) top"}},
		"![logo](file:///etc/passwd) ![](https://example.com/x)": {{Text: "[Image: logo] [Image]"}},
		`<p><img src="x" alt="logo"> hi<!-- no --></p>`:          {{Text: "[Image: logo] hi"}},
		"a\u202eb &#x202e; &#27;[2J":                             {{Text: `a\u202eb \u202e \x1b[2J`}},
		"```\n\x1b\n  b\n```":                                    {{Kind: markdown.Code, Text: "\\x1b\n  b"}},
		"> a":                                                    {{Kind: markdown.Quote, Text: "a"}},
		"3. a\n   - b\n": {
			{Text: "a", Depth: 1, Marker: "3."}, {Text: "b", Depth: 2, Marker: "•"},
		},
		"|a|\n|-|\n|\u202e|": {
			{Kind: markdown.TableHead, Cells: []string{"a"}}, {Kind: markdown.TableRow, Cells: []string{`\u202e`}},
		},
	} {
		got, cut := markdown.Parse(document)
		if difference := cmp.Diff(want, got); difference != "" || cut {
			t.Errorf("parsing %q: cut is %t, and the blocks differ (-want +got):\n%s", document, cut, difference)
		}
	}
}

// hostile documents are as large as a README that the engine gives.
func hostile() map[string]string {
	const size = 128 << 10
	paragraphs := func(piece string) string { return strings.Repeat(strings.Repeat(piece, 16_000/len(piece))+"\n\n", 8) }
	return map[string]string{
		"paragraphs": strings.Repeat("a\n\n", size/3),
		"one line":   strings.Repeat("[a](", size/4),
		"links":      paragraphs("[a]("),
		"emphasis":   paragraphs("*a_ "),
		"quotes":     paragraphs(">"),
		"lists":      paragraphs("- "),
		"table":      strings.Repeat(strings.Repeat("|a", 2000)+"\n"+strings.Repeat("|-", 2000)+"\n"+strings.Repeat("a\n", 3900)+"\n", 8),
	}
}

func TestLongDocumentsAreCutAndSaySo(t *testing.T) {
	for _, name := range []string{"paragraphs", "one line", "table"} {
		if blocks, cut := markdown.Parse(hostile()[name]); !cut || len(blocks) > 600 {
			t.Errorf("%s gave %d blocks, and cut is %t; want at most 600, and a cut", name, len(blocks), cut)
		}
	}
}

func BenchmarkHostile(b *testing.B) {
	for name, document := range hostile() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				markdown.Parse(document)
			}
		})
	}
}
