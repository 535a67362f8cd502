package code

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/gui/internal/kit"
)

func textOf(lines []Line) (text string) {
	for _, line := range lines {
		for _, piece := range line.spans {
			text += piece.text
		}
	}
	return text
}

func TestColouringAndWrappingChangeNoCharacter(t *testing.T) {
	source := []string{"#!/bin/sh", `if true; then echo "an unclosed 日本語 string`, "", strings.Repeat("long ", 50), "fi # done"}
	for _, name := range []string{"hook", "hook.sh", "hook.py", "hook.js", "hook.json", "hook.md", "hook.unknown"} {
		rows, left := wrap(Parse(name, source, false), 20, math.MaxInt)
		if got := textOf(rows); got != strings.Join(source, "") || left != 0 {
			t.Errorf("%s became %q, with %d lines left out", name, got, left)
		}
		for _, row := range rows {
			if text := textOf([]Line{row}); len([]rune(text)) > 20 {
				t.Errorf("in %s, the row %q is too long", name, text)
			}
		}
	}
	if line := Parse("hook.sh", source, false)[1]; !slices.Contains(line.spans, span{"if", kit.Novel}) {
		t.Errorf("the keyword is not coloured: %v", line.spans)
	}
}

func TestADiffIsNumberedByTheNewFile(t *testing.T) {
	var numbers []int
	for _, line := range Parse("a.txt", []string{"@@ -1,2 +7,2 @@", " same", "-old", "+new", `\ No newline at end of file`, "@@ -20 +31 @@", "+@@ +99"}, true) {
		numbers = append(numbers, line.number)
	}
	if want := []int{0, 7, 0, 8, 0, 0, 31}; !slices.Equal(numbers, want) {
		t.Errorf("got %v, want %v", numbers, want)
	}
}

func TestALineThatIsCutCountsAsLeftOut(t *testing.T) {
	if rows, left := wrap(Parse("a.txt", []string{"short", strings.Repeat("x", 100)}, false), 10, 3); len(rows) != 3 || left != 1 {
		t.Errorf("got %d rows, and %d lines left out", len(rows), left)
	}
}
