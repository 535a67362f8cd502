package adopt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// runners take a script as their first argument that is not an option.
var runners = strings.Fields("sh bash zsh dash . source exec env python python3 node bun deno tsx uv ruby perl php pwsh")

// calls visits each simple command of a shell line, with its words as far as
// they can be known: one that depends on anything unknown is empty.
func calls(line string, known map[string]string, visit func(*syntax.CallExpr, []string)) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return
	}
	const unknown = "\x00"
	config := &expand.Config{Env: expand.FuncEnviron(func(name string) string {
		if name == "IFS" {
			return " "
		}
		return cmp.Or(known[name], unknown)
	})}
	syntax.Walk(parsed, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			words := make([]string, len(call.Args))
			for i, word := range call.Args {
				if hasSubstitution(word) {
					continue
				}
				if fields, err := expand.Fields(config, word); err == nil && len(fields) == 1 && !strings.Contains(fields[0], unknown) {
					words[i] = fields[0]
				}
			}
			visit(call, words)
		}
		return true
	})
}

func hasSubstitution(word *syntax.Word) (has bool) {
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			has = true
		}
		return !has
	})
	return has
}

// scriptIndex is the place of the word that names what a command really runs.
func scriptIndex(words []string) int {
	for i, word := range words {
		option := i > 0 && (strings.HasPrefix(word, "-") || word == "run" || strings.Contains(word, "="))
		if !option && !slices.Contains(runners, path.Base(word)) || word == "" {
			return i
		}
		if word == "-c" || word == "-e" || word == "-m" {
			break // What follows is code, or a module's name.
		}
	}
	return 0
}

// programOf names what a handler runs, without its folder or arguments.
func programOf(handler gjson.Result) string {
	words := []string{handler.Get("command").Str}
	for _, arg := range handler.Get("args").Array() {
		words = append(words, arg.Str)
	}
	if len(words) == 1 {
		line := words[0]
		words[0] = ""
		known := map[string]string{"HOME": "/", "CLAUDE_PROJECT_DIR": "/", "GEMINI_PROJECT_DIR": "/"}
		calls(line, known, func(_ *syntax.CallExpr, call []string) {
			if words[0] == "" {
				words = call
			}
		})
	}
	return path.Base(cmp.Or(words[scriptIndex(words)], handler.Get("type").Str))
}
