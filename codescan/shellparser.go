package codescan

import (
	"errors"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (sh *shell) read(c code) {
	const costOfParser = 200
	if !sh.spend(costOfParser) {
		return
	}
	c.lineStarts = []int{0}
	for line := range strings.Lines(c.text) {
		c.lineStarts = append(c.lineStarts, c.lineStarts[len(c.lineStarts)-1]+len(line))
	}
	outer := sh.code
	sh.code = c
	defer func() { sh.code = outer }()
	text := &shallowReader{text: strings.NewReader(strings.ReplaceAll(withoutOrigins(c.text), Unknown, unknownInShell))}
	dialect := syntax.LangBash
	if firstLine, _, _ := strings.Cut(c.text, "\n"); strings.HasSuffix(firstLine, "zsh") || strings.HasSuffix(c.path, ".zsh") {
		dialect = syntax.LangZsh
	}
	// The parser may yield again after an error, so leaving this loop early could panic.
	failed := false
	for statement, err := range syntax.NewParser(syntax.Variant(dialect)).StmtsSeq(text) {
		switch {
		case failed:
		case err != nil:
			failed = true
			sh.malformed(err)
		default:
			sh.walk(statement)
		}
	}
}

func (sh *shell) malformed(err error) {
	line := 1
	if parseError, found := errors.AsType[syntax.ParseError](err); found {
		line = int(parseError.Pos.Line())
	}
	sh.malformedAt(sh.code, sh.code.at(line, 0))
}

// shallowReader ends a text that nests without end. The parser recurses, has no
// limit of its own, and reads as it goes, so the depth of the stack here is its depth.
type shallowReader struct {
	text io.Reader
	// unchecked counts the bytes since the last look at the stack, which is slow.
	unchecked int
}

func (r *shallowReader) Read(buffer []byte) (int, error) {
	const maxFrames, checkEvery = 10_000, 8 << 10
	if r.unchecked >= checkEvery {
		r.unchecked = 0
		if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
			return 0, errors.New("nested too deeply")
		}
	}
	count, err := r.text.Read(buffer)
	r.unchecked += count
	return count, err
}
