package codescan

import (
	"path/filepath"
	"strconv"
	"strings"
)

// evaluate works out the text or path that the expression at i gives.
func (m *module) evaluate(i int) value {
	if !m.descend() {
		return unknown
	}
	defer m.ascend()
	v, next := m.operand(i)
	for m.token(next).kind != literal && m.spend(1+len(v)*len(v.best())/256) {
		var right value
		switch m.token(next).text {
		case "+":
			right, next = m.operand(next + 1)
			v = v.plus(right)
		case "/":
			right, next = m.operand(next + 1)
			v = v.resolve(right)
		case "||", "??", "or":
			right, next = m.operand(next + 1)
			v = orDefault(v, right)
		default:
			return v
		}
	}
	return v
}

// operand works out a string, a name or a bracket, with the calls and attributes that follow it.
func (m *module) operand(i int) (v value, next int) {
	if !m.descend() {
		return unknown, i + 1
	}
	defer m.ascend()
	if m.is(i, "new") || m.is(i, "await") {
		i++
	}
	v, next = m.atom(i)
	for m.spend(1) {
		switch member := m.token(next + 1).text; {
		case m.is(next, ".", "parents", "["):
			levels, _ := strconv.Atoi(m.token(next + 3).text)
			for range min(levels, maxDepth) + 1 {
				v = v.each(parentOf)
			}
			next = m.after(next + 2)
		case m.is(next, ".") && m.is(next+2, "("):
			v, next = m.method(v, member, next+2), m.after(next+2)
		case m.is(next, ".", "parent"):
			v, next = v.each(parentOf), next+2
		case m.is(next, ".", "href"), m.is(next, ".", "pathname"):
			next += 2
		case m.is(next, "."):
			v, next = unknown, next+2
		case m.is(next, "["):
			v, next = unknown, m.after(next)
		default:
			return v, next
		}
	}
	return unknown, next
}

func (m *module) atom(i int) (v value, next int) {
	switch t := m.token(i); {
	case t.kind == literal:
		return value{}.or(value{t.text}), i + 1
	case m.is(i, "("):
		return m.evaluate(i + 1), m.after(i)
	case t.kind != identifier:
		return unknown, m.after(i)
	}
	if key, end, found := m.variableRead(i); found && key > i {
		v = m.readVariable(key)
		if m.is(key+1, ",") && m.is(key-1, "(") {
			v = orDefault(v, m.evaluate(key+2))
		}
		return v, end
	}
	if known, named := m.names[m.tokens[i].text]; named && !m.is(i+1, "(") && !has("path os sys process", m.tokens[i].text) {
		return known, i + 1
	}
	dotted, next := m.dottedName(i)
	switch {
	case m.is(next, "("):
		return m.function(dotted, next), m.after(next)
	case has("sys.argv process.argv", dotted) && m.is(next, "["):
		return m.argument(m.token(next + 1).text), m.after(next)
	case has("__file__ __filename import.meta.url import.meta.filename import.meta.path", dotted):
		return m.ownPath(), next
	case has("__dirname import.meta.dirname import.meta.dir", dotted):
		return m.ownFolder(), next
	case dotted == "sys.executable":
		return value{"python"}, next
	case dotted == "process.execPath":
		return value{"node"}, next
	}
	return unknown, next
}

// dottedName reads a name such as os.path.join.
func (m *module) dottedName(i int) (dotted string, next int) {
	const mostParts = 32
	parts := []string{m.token(i).text}
	for next = i + 1; m.is(next, ".") && m.token(next+1).kind == identifier && len(parts) < mostParts; next += 2 {
		parts = append(parts, m.token(next+1).text)
	}
	return strings.Join(parts, "."), next
}

func (m *module) argument(index string) value {
	position, err := strconv.Atoi(index)
	if m.language == JavaScript {
		position-- // Its list starts with the interpreter.
	}
	if err != nil || position < 0 || position >= len(m.args) {
		return unknown
	}
	return m.args[position]
}

// function works out a call, whose bracket is at open, of one of the functions that make paths.
func (m *module) function(dotted string, open int) value {
	called := dotted[strings.LastIndex(dotted, ".")+1:]
	switch called {
	case "home", "homedir":
		return m.valueOf("HOME")
	case "cwd", "getcwd":
		return m.dir
	case "dirname":
		return m.evaluate(open + 1).each(parentOf)
	case "str", "String", "fspath", "normpath", "normalize", "fileURLToPath", "pathToFileURL":
		return m.evaluate(open + 1)
	case "abspath":
		return m.dir.resolve(m.evaluate(open + 1))
	case "realpath", "realpathSync":
		return m.dir.resolve(m.evaluate(open + 1)).each(m.realPath)
	case "expanduser":
		return m.expandHome(m.evaluate(open + 1).best())
	case "join", "Path", "PurePath":
		return m.joined(nil, open)
	case "resolve":
		if dotted == "require.resolve" {
			return m.joined(m.ownFolder(), open)
		}
		return m.joined(m.dir, open)
	case "URL":
		if args := m.evaluateItems(open); len(args) == 2 {
			return args[1].each(parentOf).resolve(args[0])
		}
	}
	return unknown
}

// joined adds each argument of a call to a path, which may be nil.
func (m *module) joined(path value, open int) value {
	for _, part := range m.evaluateItems(open) {
		switch {
		case path == nil:
			path = part
		case m.language == JavaScript && m.is(open-1, "join"):
			path = path.combine(part, func(a, b string) string { return cleanPath(a + string(filepath.Separator) + b) })
		default:
			path = path.resolve(part)
		}
	}
	if path == nil {
		return unknown
	}
	return path
}

func (m *module) method(receiver value, called string, open int) value {
	switch called {
	case "resolve":
		return m.dir.resolve(receiver).each(m.realPath)
	case "absolute", "as_posix", "toString", "strip", "trim":
		return receiver
	case "expanduser":
		return m.expandHome(receiver.best())
	case "joinpath":
		return m.joined(receiver, open)
	case "with_name":
		return m.joined(receiver.each(parentOf), open)
	}
	return unknown
}
