package example

import (
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/manifest"
)

// maxNames bounds the runs that one matcher can cause.
const maxNames = 4

// namesFor makes up names that a matcher selects, be it a list or a regular expression.
func namesFor(format manifest.Format, matcher string) (names []string) {
	var guesses []string
	if expression, err := syntax.Parse(matcher, syntax.Perl); err == nil {
		guesses = []string{sample(expression)}
	}
	for listed := range strings.FieldsFuncSeq(matcher, func(r rune) bool { return r == '|' || r == ',' }) {
		if !strings.ContainsAny(listed, `*+?()[]^$\`) {
			guesses = append(guesses, strings.TrimSpace(listed))
		}
	}
	for _, guess := range guesses {
		if len(names) < maxNames && !slices.Contains(names, guess) && manifest.Matches(format, matcher, guess) {
			names = append(names, guess)
		}
	}
	return names
}

// sample is one text that an expression matches.
func sample(expression *syntax.Regexp) string {
	switch expression.Op {
	case syntax.OpLiteral:
		return string(expression.Rune)
	case syntax.OpCharClass:
		for pair := range slices.Chunk(expression.Rune, 2) {
			if pair[0] <= 'x' && 'x' <= pair[1] {
				return "x"
			}
		}
		return string(expression.Rune[:min(len(expression.Rune), 1)])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "x"
	case syntax.OpCapture, syntax.OpAlternate, syntax.OpStar, syntax.OpPlus:
		return sample(expression.Sub[0])
	case syntax.OpRepeat:
		return strings.Repeat(sample(expression.Sub[0]), expression.Min)
	case syntax.OpConcat:
		var text strings.Builder
		for _, part := range expression.Sub {
			text.WriteString(sample(part))
		}
		return text.String()
	}
	return ""
}
