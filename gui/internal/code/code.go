// Package code shows source and diffs: coloured, numbered, and wrapped into rows
// so that no character lies out of sight to the right.
package code

import (
	"fmt"
	"path"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"github.com/tenterhook/tenterhook/gui/internal/kit"
)

// Line is a line of a file, or one row of a wrapped line.
type Line struct {
	// number is 0 for a removed line, a hunk's heading and a wrapped row.
	number int
	// sign is +, - or @ in a diff. Wrapped rows keep it.
	sign  byte
	spans []span
}

type span struct {
	text string
	tone kit.Tone
}

// Colouring is slow, and pointless in what nobody can read.
const maxColoured, maxColouredLine = 128 << 10, 2000

// Parse numbers and colours escaped lines. It can take a while.
func Parse(name string, texts []string, diff bool) []Line {
	lines, number := make([]Line, len(texts)), 1
	for i, text := range texts {
		line, tone := &lines[i], kit.Plain
		if diff && text != "" {
			if line.sign = text[0]; line.sign == '@' || line.sign == '\\' {
				_, after, _ := strings.Cut(text, "+")
				_, _ = fmt.Sscanf(after, "%d", &number) // Only a hunk's heading has one.
				line.sign, tone = '@', kit.Muted
			} else {
				text = text[1:]
			}
		}
		if line.sign != '@' && line.sign != '-' {
			line.number, number = number, number+1
		}
		line.spans = []span{{strings.ReplaceAll(text, "\t", "    "), tone}}
	}
	colour(name, lines)
	return lines
}

func colour(name string, lines []Line) {
	var source strings.Builder
	for _, line := range lines {
		text := line.spans[0].text
		if len(text) > maxColouredLine || source.Len() > maxColoured {
			return
		}
		if line.sign != '@' {
			source.WriteString(text)
		}
		source.WriteByte('\n')
	}
	lexer := lexers.Match(path.Base(name))
	if lexer == nil && strings.HasPrefix(source.String(), "#!") {
		lexer = lexers.Analyse(source.String())
	}
	if lexer == nil {
		return
	}
	tokens, err := chroma.Tokenise(chroma.Coalesce(lexer), nil, source.String())
	if err != nil {
		return
	}
	for i, tokens := range chroma.SplitTokensIntoLines(tokens) {
		var spans []span
		var joined strings.Builder
		for _, token := range tokens {
			text := strings.TrimSuffix(token.Value, "\n")
			spans = append(spans, span{text, toneOf(token.Type)})
			joined.WriteString(text)
		}
		// A lexer may colour a line, and never change it.
		if i < len(lines) && joined.String() == lines[i].spans[0].text {
			lines[i].spans = spans
		}
	}
}

var tones = map[chroma.TokenType]kit.Tone{
	chroma.Comment: kit.Muted, chroma.Keyword: kit.Novel, chroma.LiteralString: kit.Accent, chroma.LiteralNumber: kit.Caution,
	chroma.NameBuiltin: kit.Novel, chroma.NameVariable: kit.Caution, chroma.NameFunction: kit.Good, chroma.NameTag: kit.Good,
	chroma.GenericHeading: kit.Novel, chroma.GenericSubheading: kit.Novel,
}

func toneOf(token chroma.TokenType) kit.Tone {
	for _, kind := range []chroma.TokenType{token, token.SubCategory(), token.Category()} {
		if tone, has := tones[kind]; has {
			return tone
		}
	}
	return kit.Plain
}

// cells is how many columns a character may need. Beyond Latin, Greek and
// Cyrillic it comes from another font, and is given room to spare.
func cells(r rune) int {
	if r < 0x530 {
		return 1
	}
	return 2
}

// wrap breaks lines into rows of so many columns. It stops at limit rows, and
// returns how many lines are then not shown in full.
func wrap(lines []Line, columns, limit int) (rows []Line, left int) {
	rows = make([]Line, 0, min(len(lines), limit))
	for i, line := range lines {
		row, used := Line{number: line.number, sign: line.sign}, 0
		if len(rows) == limit {
			return rows, len(lines) - i
		}
		if len(line.spans) == 1 && len(line.spans[0].text) <= columns {
			rows = append(rows, line)
			continue
		}
		for _, piece := range line.spans {
			start := 0
			for at, r := range piece.text {
				if used += cells(r); used <= columns {
					continue
				}
				row.spans = append(row.spans, span{piece.text[start:at], piece.tone})
				if rows = append(rows, row); len(rows) == limit {
					return rows, len(lines) - i
				}
				row, used, start = Line{sign: line.sign}, cells(r), at
			}
			row.spans = append(row.spans, span{piece.text[start:], piece.tone})
		}
		rows = append(rows, row)
	}
	return rows, 0
}
