package powershell

import (
	"strings"
	"unicode"
)

// statement is one command, with its words quoted for bash.
type statement struct {
	words []word
	// outputs are the targets of its redirections.
	outputs []word
	// piped is whether it reads what the statement before it prints.
	piped bool
}

// word has its text with no quotes, and the same spelled for bash.
type word struct{ text, bash string }

type scanner struct {
	rest       string
	statements []statement
	// embedded are the texts in double quotes that hold commands.
	embedded []string
}

// PowerShell takes typographic quotes and dashes for plain ones.
var plainMarks = strings.NewReplacer(
	"‘", "'", "’", "'", "‚", "'", "‛", "'", "“", `"`, "”", `"`, "„", `"`, "–", "-", "—", "-",
	"`\r\n", " ", "`\n", " ", // A backtick joins two lines.
)

const separators = ";|&(){}\r\n"

func (s *scanner) scan() {
	var current statement
	for s.skipBlanks(); s.rest != ""; s.skipBlanks() {
		switch redirection, redirects := strings.CutPrefix(strings.TrimLeft(s.rest, "123456*"), ">"); {
		case strings.HasPrefix(s.rest, "<#"):
			_, s.rest, _ = strings.Cut(s.rest, "#>")
		case s.rest[0] == '#':
			s.rest = strings.TrimLeftFunc(s.rest, func(r rune) bool { return r != '\n' && r != '\r' })
		case redirects && strings.HasPrefix(redirection, "&1"):
			s.rest = redirection[2:]
		case redirects:
			s.rest = strings.TrimPrefix(redirection, ">")
			s.skipBlanks()
			current.outputs = append(current.outputs, s.word())
		case strings.IndexByte(separators, s.rest[0]) >= 0:
			s.statements = append(s.statements, current)
			current = statement{piped: s.rest[0] == '|' && len(current.words) > 0}
			s.rest = s.rest[1:]
		default:
			current.words = append(current.words, s.word())
		}
	}
	s.statements = append(s.statements, current)
}

// skipBlanks also skips the commas of a list, whose items then count as words.
func (s *scanner) skipBlanks() { s.rest = strings.TrimLeftFunc(s.rest, isBlank) }

func isBlank(r rune) bool { return r == ',' || unicode.IsSpace(r) && r != '\n' && r != '\r' }

func endsWord(r rune) bool { return isBlank(r) || r == '>' || strings.ContainsRune(separators, r) }

func (s *scanner) word() word {
	var text, bash strings.Builder
	for s.rest != "" && strings.IndexFunc(s.rest[:min(len(s.rest), 4)], endsWord) != 0 {
		piece, expands := s.piece()
		piece = strings.ReplaceAll(piece, `\`, "/")
		if expands && text.Len() == 0 && (piece == "~" || strings.HasPrefix(piece, "~/")) {
			piece = "$HOME" + piece[1:]
		}
		text.WriteString(piece)
		if expands {
			bash.WriteString(withVariables(piece))
		} else {
			bash.WriteString(quoted(piece))
		}
	}
	if bash.Len() == 0 {
		return word{bash: "''"}
	}
	return word{text.String(), bash.String()}
}

// piece takes a quoted or an unquoted part of a word, and says whether variables expand in it.
func (s *scanner) piece() (text string, expands bool) {
	for _, quotes := range [][2]string{{"@'", "\n'@"}, {`@"`, "\n\"@"}, {"'", "'"}, {`"`, `"`}} {
		if inside, opens := strings.CutPrefix(s.rest, quotes[0]); opens {
			expands = strings.HasSuffix(quotes[0], `"`)
			text, s.rest = until(inside, quotes[1], expands)
			if _, command, embeds := strings.Cut(text, "$("); embeds && expands {
				s.embedded = append(s.embedded, command)
			}
			return text, expands
		}
	}
	if s.rest[0] == '`' {
		end := min(2, len(s.rest))
		text, s.rest = s.rest[1:end], s.rest[end:]
		return text, false
	}
	end := strings.IndexFunc(s.rest, func(r rune) bool { return endsWord(r) || strings.ContainsRune("'\"`", r) })
	if end < 0 {
		end = len(s.rest)
	}
	text, s.rest = s.rest[:end], s.rest[end:]
	return text, true
}

// until cuts text at its closing quote, before which a backtick may stand as an escape.
func until(text, quote string, escapes bool) (inside, rest string) {
	for i := 0; i < len(text); i++ {
		if strings.HasPrefix(text[i:], quote) {
			return text[:i], text[i+len(quote):]
		}
		if escapes && text[i] == '`' {
			i++
		}
	}
	return text, ""
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// withVariables quotes text for bash, all but its variables.
func withVariables(text string) string {
	var bash strings.Builder
	for i, part := range strings.Split(text, "$") {
		if i == 0 {
			bash.WriteString(quoted(part))
			continue
		}
		after := strings.TrimLeftFunc(part, func(r rune) bool { return r == '_' || r == ':' || unicode.IsLetter(r) || unicode.IsDigit(r) })
		switch strings.ToLower(strings.TrimSuffix(part, after)) {
		case "home", "env:home", "env:userprofile":
			bash.WriteString(`"$HOME"`)
		case "pwd":
			bash.WriteString(".")
		case "null":
			bash.WriteString("/dev/null")
		default:
			bash.WriteString(`"$(unknown)"`)
		}
		bash.WriteString(quoted(after))
	}
	return bash.String()
}
