package codescan

import (
	"path/filepath"
	"strings"
)

// interpreter is one Python or JavaScript process, which its modules share.
type interpreter struct {
	*scan
	process
	language Language
	// args are the main file and its arguments.
	args []value
	// searchPath is Python's sys.path, as far as it is known.
	searchPath []string
	// unfound are Python's imports that a later addition to searchPath may yet supply.
	unfound []pythonImport
	// queue holds the modules that wait to be read, so that a long chain of imports needs no deep stack.
	queue []code
}

// module is one file of Python or JavaScript. Its tokens are searched for the
// few forms that matter, and expressions are worked out only where they give a path or a name.
type module struct {
	*interpreter
	code   code
	tokens []token
	// closers gives the index of the bracket that closes each opening one.
	closers map[int]int
	// names holds what has been assigned to each name, in any scope.
	names map[string]value
	// lists gives the index of the bracket of the list that was last assigned to each name.
	lists map[string]int
	// environments are the names that stand for the whole environment.
	environments map[string]bool
	// getters are the functions that read the variable that their first argument names.
	getters map[string]bool
}

func (in *interpreter) readAll(main code) {
	in.queue = append(in.queue, main)
	for len(in.queue) > 0 && in.spend(1) {
		next := in.queue[0]
		in.queue = in.queue[1:]
		in.readModule(next)
	}
	for _, imported := range in.unfound {
		name, _, _ := strings.Cut(imported.name, ".")
		in.library(name, imported.at)
	}
}

// load queues a module that is imported.
func (in *interpreter) load(path string, from Position) {
	text, read := in.reach(path, in.language, nil, from)
	if read {
		in.queue = append(in.queue, code{text: text, start: Position{File: path, Line: 1}, path: path})
	}
}

func (in *interpreter) readModule(c code) {
	m := &module{
		interpreter: in, code: c, tokens: tokenize(c.text, in.language), closers: map[int]int{},
		names: map[string]value{}, lists: map[string]int{}, environments: map[string]bool{}, getters: map[string]bool{},
	}
	m.pairBrackets()
	m.findGetters()
	for i, t := range m.tokens {
		if t.kind != identifier {
			continue
		}
		m.assignment(i)
		m.environmentRead(i)
		m.startedProgram(i)
		if in.language == Python {
			m.pythonStatement(i)
		} else {
			m.javaScriptImport(i)
		}
	}
}

func (m *module) pairBrackets() {
	var open []int
	for i, t := range m.tokens {
		switch {
		case t.kind != symbol:
		case has("( [ {", t.text):
			open = append(open, i)
		case has(") ] }", t.text) && len(open) > 0:
			m.closers[open[len(open)-1]] = i
			open = open[:len(open)-1]
		}
	}
}

func (m *module) token(i int) token {
	if i < 0 || i >= len(m.tokens) {
		return token{}
	}
	return m.tokens[i]
}

// is reports whether the tokens from i on are these names and symbols.
func (m *module) is(i int, texts ...string) bool {
	for offset, text := range texts {
		if t := m.token(i + offset); t.kind == literal || t.text != text {
			return false
		}
	}
	return true
}

func (m *module) at(i int) Position { return m.code.at(int(m.token(i).line)) }

// after is the index that follows token i or, if that opens a bracket, its closer.
func (m *module) after(i int) int { return max(i, m.closers[i]) + 1 }

// items gives the index of each item between the bracket at i and its closer.
func (m *module) items(open int) (starts []int) {
	startsItem := true
	for i := open + 1; i < m.closers[open] && m.spend(1); i = m.after(i) {
		if startsItem {
			starts = append(starts, i)
		}
		startsItem = m.is(i, ",")
	}
	return starts
}

func (m *module) evaluateItems(open int) (values []value) {
	for _, start := range m.items(open) {
		values = append(values, m.evaluate(start))
	}
	return values
}

func (m *module) assignment(i int) {
	equals := i + 1
	if m.is(i+1, ":") && m.token(i+2).kind == identifier && m.token(i+2).line == m.token(i).line {
		equals = i + 3 // Past a type.
	}
	if !m.is(equals, "=") || m.is(i-1, ".") {
		return
	}
	name := m.tokens[i].text
	if end, found := m.environment(equals + 1); found && !m.is(end, ".") && !m.is(end, "[") {
		m.environments[name] = true
	}
	if m.is(equals+1, "[") {
		m.lists[name] = equals + 1
	}
	if v := m.evaluate(equals + 1); len(v) > 1 || v.best() != Unknown {
		m.names[name] = v.or(m.names[name])
	}
}

// startedProgram follows a call that starts a process.
func (m *module) startedProgram(i int) {
	if !m.is(i+1, "(") || !m.startsProcess(i) {
		return
	}
	arguments := m.items(i + 1)
	if len(arguments) == 0 {
		return
	}
	argv, isList := m.list(arguments[0])
	if !isList {
		argv = []value{m.evaluate(arguments[0])}
	}
	if !isList && len(arguments) > 1 {
		var rest []value
		rest, isList = m.list(arguments[1])
		argv = append(argv, rest...)
	}
	switch called := m.tokens[i].text; {
	case len(argv) == 0:
	case called == "fork":
		m.run(append([]value{{"node"}}, argv...), m.child(), m.at(i))
	case isList || strings.HasPrefix(called, "execFile") || len(m.existing(argv[0])) > 0:
		m.run(argv, m.child(), m.at(i))
	default:
		m.runCode(Shell, argv[0].best(), nil, m.child(), m.at(i))
	}
}

func (m *module) startsProcess(i int) bool {
	called, owner := m.tokens[i].text, ""
	if m.is(i-1, ".") {
		owner = m.token(i - 2).text
	}
	if m.is(i-1, "def") || m.is(i-1, "function") {
		return false
	}
	if m.language == Python {
		return has("Popen check_output check_call", called) || owner == "subprocess" && has("run call getoutput", called) ||
			owner == "os" && has("system popen", called)
	}
	// A regular expression has an exec too.
	return has("spawn spawnSync execSync execFile execFileSync execa", called) ||
		has("exec fork", called) && (!m.is(i-1, ".") || has("child_process childProcess cp", owner))
}

// list gives the items of the list at i, or of the one that the name at i holds.
func (m *module) list(i int) (items []value, isList bool) {
	if open, named := m.lists[m.token(i).text]; named && m.token(i).kind == identifier {
		i = open
	}
	if !m.is(i, "[") {
		return nil, false
	}
	for _, start := range m.items(i) {
		if spread, named := m.lists[m.token(start+1).text]; named && (m.is(start, "*") || m.is(start, "...")) {
			items = append(items, m.evaluateItems(spread)...)
		} else {
			items = append(items, m.evaluate(start))
		}
	}
	return items, true
}

// ownPath is the module's file, and ownFolder the real folder that it is in.
func (m *module) ownPath() value { return knownOrNot(m.code.path) }

func (m *module) ownFolder() value {
	if m.code.path == "" {
		return m.dir
	}
	return value{filepath.Dir(m.realPath(m.code.path))}
}
