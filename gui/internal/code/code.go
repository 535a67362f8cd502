// Package code shows source and diffs: coloured, numbered, and wrapped into rows
// so that no character lies out of sight to the right.
package code

import (
	"regexp"
	"strconv"
	"strings"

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
	text   string
	tone   kit.Tone
	marked bool
}

func withoutTabs(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

func plain(text string) []span { return []span{{text: withoutTabs(text)}} }

func joined(spans []span) string {
	var text strings.Builder
	for _, piece := range spans {
		text.WriteString(piece.text)
	}
	return text.String()
}

// Parse numbers and colours the escaped lines of a file. It can take a while.
func Parse(name string, texts []string) []Line {
	lines := make([]Line, len(texts))
	for i, spans := range colour(name, texts) {
		lines[i] = Line{number: i + 1, spans: spans}
	}
	return lines
}

var hunkHeading = regexp.MustCompile(`^@@ -(\d+)\S* \+(\d+)`)

// ParseDiff is Parse for a unified diff. A hunk may start inside a string or a comment,
// so each line takes its colours from the whole file, as it was before or is after.
func ParseDiff(name string, diff, before, after []string) []Line {
	lines, oldNumbers := make([]Line, len(diff)), make([]int, len(diff))
	nextOld, nextNew := 1, 1
	for i, text := range diff {
		if text == "" || text[0] == '@' || text[0] == '\\' {
			if numbers := hunkHeading.FindStringSubmatch(text); numbers != nil {
				nextOld, _ = strconv.Atoi(numbers[1]) // They are digits.
				nextNew, _ = strconv.Atoi(numbers[2])
			}
			lines[i] = Line{sign: '@', spans: []span{{text: text, tone: kit.Muted}}}
			continue
		}
		lines[i] = Line{sign: text[0], spans: plain(text[1:])}
		if text[0] != '-' {
			lines[i].number, nextNew = nextNew, nextNew+1
		}
		if text[0] != '+' {
			oldNumbers[i], nextOld = nextOld, nextOld+1
		}
	}
	// What follows the last hunk cannot change its colours.
	was, is := colour(name, before[:min(len(before), nextOld)]), colour(name, after[:min(len(after), nextNew)])
	for i, line := range lines {
		file, number := is, line.number
		if line.sign == '-' {
			file, number = was, oldNumbers[i]
		}
		if number > 0 && number <= len(file) && joined(file[number-1]) == joined(line.spans) {
			lines[i].spans = file[number-1]
		}
	}
	return lines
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
				row.spans = append(row.spans, span{piece.text[start:at], piece.tone, piece.marked})
				if rows = append(rows, row); len(rows) == limit {
					return rows, len(lines) - i
				}
				row, used, start = Line{sign: line.sign}, cells(r), at
			}
			row.spans = append(row.spans, span{piece.text[start:], piece.tone, piece.marked})
		}
		rows = append(rows, row)
	}
	return rows, 0
}
