package manifest

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// quotePlaces edits a shell line so that every placeholder for a folder gives
// one word, whatever the folder is called. Claude Code pastes the path into the
// line; here the shell reads it from its environment, so it is never code.
func quotePlaces(line string, depth int) string {
	if !mentionsPlace(line) || depth > maxShellDepth {
		return line
	}
	file, ok := parseShell(line)
	if !ok {
		return line // The shell will say what is wrong with it.
	}
	q := &quoter{line: line, depth: depth, done: map[syntax.Node]bool{}}
	q.walk(file, false)
	// A here-document is visited with its redirection, ahead of its place in the line.
	slices.SortFunc(q.edits, func(a, b edit) int { return a.from - b.from })
	var edited strings.Builder
	copied := 0
	for _, e := range q.edits {
		if e.from >= copied {
			edited.WriteString(line[copied:e.from] + e.text)
			copied = e.to
		}
	}
	return edited.String() + line[copied:]
}

func mentionsPlace(text string) bool {
	return strings.Contains(text, "PLUGIN_") || strings.Contains(text, projectVariable)
}

type edit struct {
	from, to int
	text     string
}

type quoter struct {
	line  string
	depth int
	edits []edit
	// done holds words that are dealt with before the walk reaches them.
	done map[syntax.Node]bool
}

func (q *quoter) replace(node syntax.Node, text string) {
	from := min(int(node.Pos().Offset()), len(q.line))
	q.edits = append(q.edits, edit{from, from + len(sourceOf(q.line, node)), text})
}

// walk visits what is inside root, which is in double quotes if quoted is set.
func (q *quoter) walk(root syntax.Node, quoted bool) {
	syntax.Walk(root, func(node syntax.Node) bool {
		if node == root {
			return true
		}
		switch node := node.(type) {
		case *syntax.Word:
			return !q.done[node]
		case *syntax.CallExpr:
			q.innerScript(node)
		case *syntax.Redirect:
			if node.Hdoc != nil {
				q.walk(node.Hdoc, true)
				q.done[node.Hdoc] = true
			}
		case *syntax.DblQuoted:
			q.walk(node, true)
			return false
		case *syntax.CmdSubst:
			q.walk(node, false)
			return false
		case *syntax.SglQuoted:
			if text := sourceOf(q.line, node); !quoted && !node.Dollar {
				q.replace(node, replacePlaces(text, func(name string) string { return `'"${` + name + `}"'` }))
			}
		case *syntax.ParamExp:
			if !quoted && node.Param != nil && isPlace(node.Param.Value) {
				q.replace(node, `"`+sourceOf(q.line, node)+`"`)
				return false
			}
		}
		return true
	})
}

// innerScript handles sh -c CODE, where a path that the outer shell expanded
// would be code to the inner one. It leaves the placeholders to the inner shell.
func (q *quoter) innerScript(call *syntax.CallExpr) {
	const mark = "TENTERHOOKEXPANSION"
	i := scriptIndex(wordsOf(call))
	if i < 0 || !mentionsPlace(sourceOf(q.line, call.Args[i])) || strings.Contains(q.line, mark) {
		return
	}
	// Other expansions stay with the outer shell. A mark keeps the place of each.
	var restore []string
	script := unquote(call.Args[i].Parts, false, func(part syntax.WordPart) string {
		text := sourceOf(q.line, part)
		switch part := part.(type) {
		case *syntax.ParamExp:
			if part.Param != nil && isPlace(part.Param.Value) {
				if part.Short {
					return "${" + part.Param.Value + "}"
				}
				return text
			}
			text = `"` + text + `"`
		case *syntax.SglQuoted:
		default:
			text = quotePlaces(`"`+text+`"`, q.depth+1)
		}
		standIn := "%" + mark + strconv.Itoa(len(restore)) + "%"
		restore = append(restore, standIn, "'"+text+"'")
		return standIn
	})
	quoted := "'" + strings.ReplaceAll(quotePlaces(script, q.depth+1), "'", `'\''`) + "'"
	q.replace(call.Args[i], strings.NewReplacer(restore...).Replace(quoted))
	q.done[call.Args[i]] = true
}
