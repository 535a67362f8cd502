package codescan

import "strings"

// token is a piece of Python or JavaScript. Comments make none.
type token struct {
	text string
	line int32
	kind tokenKind
}

type tokenKind uint8

const (
	nothing    tokenKind = iota // Past either end of the code.
	identifier                  // Also a keyword or a number.
	literal                     // A string. Its text has no quotes.
	symbol
)

// lexer splits Python or JavaScript into tokens. A string with expressions in it
// comes out as the sum that it stands for: `a${b}` as ("a" + (b) + "").
type lexer struct {
	text     string
	python   bool
	position int
	line     int32
	depth    int
	tokens   []token
	// noPatternBefore is the end of a line on which a slash was found to start no regular expression.
	noPatternBefore int
}

func tokenize(text string, language Language) []token {
	l := &lexer{text: text, python: language == Python, line: 1}
	l.code(false)
	return l.tokens
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isNameByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func (l *lexer) emit(kind tokenKind, text string) {
	l.tokens = append(l.tokens, token{text: text, line: l.line, kind: kind})
}

func (l *lexer) rest() string { return l.text[l.position:] }

func (l *lexer) skip(count int) {
	end := min(l.position+count, len(l.text))
	l.line += int32(strings.Count(l.text[l.position:end], "\n"))
	l.position = end
}

func (l *lexer) skipPast(end string) {
	before, _, _ := strings.Cut(l.rest(), end)
	l.skip(len(before) + len(end))
}

// code reads to the end of the text or, inside a string, to the brace that closes the expression.
func (l *lexer) code(insideString bool) {
	braces := 0
	for l.position < len(l.text) {
		rest := l.rest()
		switch c := rest[0]; {
		case c <= ' ' && c != 0, c == '\\':
			l.skip(1)
		case l.python && c == '#' && !insideString, !l.python && (strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "#!")):
			l.skipPast("\n")
		case !l.python && strings.HasPrefix(rest, "/*"):
			l.skip(2)
			l.skipPast("*/")
		case c == '"', c == '\'', c == '`' && !l.python:
			l.string(c == '`')
		case isNameByte(c):
			l.word()
		case c == '/' && !l.python && l.skipPattern():
			l.emit(literal, Unknown)
		case c == '}' && insideString && braces == 0:
			l.skip(1)
			return
		default:
			switch c {
			case '{':
				braces++
			case '}':
				braces--
			}
			l.symbol()
		}
	}
}

var longSymbols = []string{"===", "!==", "...", "==", "!=", "=>", "<=", ">=", "||", "&&", "??", "+="}

func (l *lexer) symbol() {
	rest := l.rest()
	// Optional chaining comes out as the plain kind.
	if strings.HasPrefix(rest, "?.[") || strings.HasPrefix(rest, "?.(") {
		l.skip(2)
		return
	}
	if strings.HasPrefix(rest, "?.") {
		l.skip(1)
		return
	}
	text := rest[:1]
	for _, long := range longSymbols {
		if strings.HasPrefix(rest, long) {
			text = long
			break
		}
	}
	l.emit(symbol, text)
	l.skip(len(text))
}

func (l *lexer) word() {
	rest := l.rest()
	length := 0
	for length < len(rest) && isNameByte(rest[length]) {
		length++
	}
	text := rest[:length]
	l.skip(length)
	startsString := length < len(rest) && (rest[length] == '"' || rest[length] == '\'')
	if l.python && startsString && length <= 2 && strings.Trim(text, "rRbBuUfF") == "" {
		l.string(strings.ContainsAny(text, "fF"))
		return
	}
	l.emit(identifier, text)
}

func (l *lexer) string(hasExpressions bool) {
	quote := l.rest()[:1]
	if triple := strings.Repeat(quote, 3); l.python && strings.HasPrefix(l.rest(), triple) {
		quote = triple
	}
	opener := "${"
	if l.python {
		opener = "{"
	}
	l.skip(len(quote))
	if hasExpressions {
		l.emit(symbol, "(")
	}
	start, line := l.position, l.line
	flush := func() { l.tokens = append(l.tokens, token{text: l.text[start:l.position], line: line, kind: literal}) }
	for l.position < len(l.text) && !strings.HasPrefix(l.rest(), quote) {
		rest := l.rest()
		if rest[0] == '\n' && len(quote) == 1 && quote != "`" {
			break
		}
		switch {
		case rest[0] == '\\', hasExpressions && l.python && strings.HasPrefix(rest, "{{"):
			l.skip(2)
		case hasExpressions && l.depth < maxDepth && strings.HasPrefix(rest, opener):
			flush()
			l.skip(len(opener))
			l.expression()
			start, line = l.position, l.line
		default:
			l.skip(1)
		}
	}
	flush()
	l.skip(len(quote))
	if hasExpressions {
		l.emit(symbol, ")")
	}
}

func (l *lexer) expression() {
	l.emit(symbol, "+")
	l.emit(symbol, "(")
	l.depth++
	l.code(true)
	l.depth--
	l.emit(symbol, ")")
	l.emit(symbol, "+")
}

// skipPattern skips a regular expression, which may hold quotes, and reports whether the slash starts one.
func (l *lexer) skipPattern() bool {
	if l.position < l.noPatternBefore || len(l.tokens) > 0 && endsOperand(l.tokens[len(l.tokens)-1]) {
		return false
	}
	rest, inClass := l.rest(), false
	i := 1
	for ; i < len(rest) && rest[i] != '\n'; i++ {
		switch c := rest[i]; {
		case c == '\\':
			i++
		case c == '[', c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			l.skip(i + 1)
			return true
		}
	}
	l.noPatternBefore = l.position + i
	return false
}

func endsOperand(t token) bool {
	if t.kind == symbol {
		return t.text == ")" || t.text == "]"
	}
	return t.kind == literal || !has("return typeof case in of else void yield await throw", t.text)
}
