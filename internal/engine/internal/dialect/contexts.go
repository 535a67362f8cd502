package dialect

import "unicode/utf16"

// PackContexts shares contexts out, in order, among at most count answers, so that
// none passes the agent's cap through holding several. One that is too long by
// itself gets an answer of its own, and the agent treats it as it would alone.
// Rest are those for which there was no room.
func (e *Event) PackContexts(contexts []string, count int) (answers [][]string, rest []string) {
	if e.from == nil || e.from.Dialect.ContextCap == 0 || len(contexts) < 2 {
		return [][]string{contexts}, nil
	}
	used := 0
	for i, text := range contexts {
		size := utf16Length(text)
		if joined := used + len(e.separator()) + size; i > 0 && joined <= e.from.Dialect.ContextCap {
			answers[len(answers)-1], used = append(answers[len(answers)-1], text), joined
			continue
		}
		if len(answers) == count {
			return answers, contexts[i:]
		}
		answers, used = append(answers, []string{text}), size
	}
	return answers, nil
}

// utf16Length is the length that JavaScript sees.
func utf16Length(text string) (length int) {
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	return length
}
