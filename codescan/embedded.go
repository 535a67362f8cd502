package codescan

import (
	"slices"
	"strings"
)

// embedded places code that another language holds as a string. That may have been
// written elsewhere or in pieces, so each of its lines is looked for in the file.
func (s *scan) embedded(text string, at Position) code {
	c := code{text: text, start: at}
	file := s.sources[at.File]
	if file == nil || !strings.Contains(text, "\n") {
		return c
	}
	const enoughToFollow, enoughToJump = 6, 8
	last := at.Line
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		known, _, _ := strings.Cut(line, Unknown)
		start := known[:min(len(known), enoughToFollow)]
		switch numbers := file.linesLike(line); {
		case len(c.lines) == 0 && strings.Contains(file.line(last), start):
		case strings.HasPrefix(strings.TrimSpace(file.line(last+1)), start) && (start != "" || last > at.Line || file.line(last+1) == ""):
			last++
		case len(line) >= enoughToJump && len(numbers) > 0:
			next, _ := slices.BinarySearch(numbers, last)
			last = numbers[min(next, len(numbers)-1)]
		}
		c.lines = append(c.lines, last)
	}
	return c
}

// line gives one line of the file, or "".
func (f *source) line(number int) string {
	if f.lines == nil {
		f.lines = strings.Split(f.text, "\n")
	}
	if number < 1 || number > len(f.lines) {
		return ""
	}
	return f.lines[number-1]
}

// linesLike gives the numbers of the lines that, once trimmed, are this text.
func (f *source) linesLike(text string) []int {
	if f.numbers == nil {
		f.numbers = map[string][]int{}
		for i, line := range strings.Split(f.text, "\n") {
			line = strings.TrimSpace(line)
			f.numbers[line] = append(f.numbers[line], i+1)
		}
	}
	return f.numbers[text]
}
