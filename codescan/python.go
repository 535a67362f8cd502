package codescan

import (
	"path/filepath"
	"slices"
	"strings"
)

// pythonImport is an import by a module's full name.
type pythonImport struct {
	name string
	at   Position
}

func (s *scan) newPython(firstFolder value, args []value, p process) *interpreter {
	in := &interpreter{scan: s, process: p, language: Python, args: args}
	in.search(firstFolder)
	for _, folder := range filepath.SplitList(p.valueOf("PYTHONPATH").best()) {
		if folder != Unknown {
			in.search(value{folder})
		}
	}
	return in
}

func (s *scan) readPython(c code, args []value, p process) {
	folder := p.dir
	if c.path != "" {
		folder = value{filepath.Dir(s.realPath(c.path))}
	}
	s.newPython(folder, args, p).readAll(c)
}

// runPythonModule follows `python -m name`.
func (s *scan) runPythonModule(name string, args []value, p process, at Position) {
	in := s.newPython(p.dir, append([]value{unknown}, args...), p)
	in.importModule(name+".__main__", at)
	in.readAll(code{start: at})
}

// search adds folders to sys.path.
func (in *interpreter) search(folders value) {
	const mostFolders = 64
	for _, folder := range in.dir.resolve(folders).each(in.inPackage) {
		if !isKnown(folder) || slices.Contains(in.searchPath, folder) || len(in.searchPath) >= mostFolders {
			continue
		}
		in.searchPath = append(in.searchPath, folder)
		in.unfound = slices.DeleteFunc(in.unfound, func(i pythonImport) bool { return in.importFrom(folder, i.name, i.at) })
	}
}

// importModule loads a module from every folder of sys.path that has it, since their order is not
// known. One that none has is taken to be installed on the machine.
func (in *interpreter) importModule(name string, at Position) {
	found := false
	for _, folder := range in.searchPath {
		found = in.importFrom(folder, name, at) || found
	}
	if !found && len(in.unfound) < maxListed {
		in.unfound = append(in.unfound, pythonImport{name, at})
	}
}

// importFrom loads a dotted name below a folder, with the packages on the way to it.
func (in *interpreter) importFrom(folder, name string, at Position) (found bool) {
	for part := range strings.SplitSeq(name, ".") {
		if !in.spend(1) {
			break
		}
		folder = filepath.Join(folder, part)
		for _, path := range in.existing(value{folder}, "/__init__.py", ".py") {
			in.load(path, at)
			found = true
		}
	}
	return found
}

func (m *module) pythonStatement(i int) {
	startsStatement := m.token(i-1).line != m.token(i).line || m.is(i-1, ";") || m.is(i-1, ":")
	switch {
	case m.is(i, "import") && startsStatement:
		for _, name := range m.importedNames(i + 1) {
			m.importModule(name, m.at(i))
		}
	case m.is(i, "from") && startsStatement:
		m.fromImport(i)
	case m.is(i, "sys", ".", "path", ".", "insert", "("), m.is(i, "sys", ".", "path", ".", "append", "("):
		m.extendSearchPath(m.lastArgument(i+5), i)
	case m.is(i, "addsitedir", "("):
		m.extendSearchPath(m.evaluate(i+2), i)
	case m.is(i, "import_module", "("), m.is(i, "__import__", "("):
		if name := m.evaluate(i + 2).best(); isKnown(name) {
			m.importModule(name, m.at(i))
		} else {
			m.unresolved(Computed, name, m.at(i))
		}
	case m.is(i, "spec_from_file_location", "("), m.is(i, "SourceFileLoader", "("):
		m.loadByPath(m.lastArgument(i+1), i)
	case m.is(i, "run_path", "("):
		m.loadByPath(m.evaluate(i+2), i)
	case m.is(i, "exec", "(", "open", "("):
		m.loadByPath(m.evaluate(i+4), i)
	}
}

func (m *module) lastArgument(open int) value {
	arguments := m.items(open)
	if len(arguments) == 0 {
		return unknown
	}
	return m.evaluate(arguments[len(arguments)-1])
}

func (m *module) extendSearchPath(folders value, i int) {
	if folder := m.dir.resolve(folders).best(); !isKnown(folder) {
		m.unresolved(Computed, folder, m.at(i))
	}
	m.search(folders)
}

func (m *module) loadByPath(paths value, i int) {
	for _, path := range m.require(m.dir.resolve(paths), m.at(i)) {
		m.load(path, m.at(i))
	}
}

// importedNames reads a list such as `a.b as c, d`.
func (m *module) importedNames(i int) (names []string) {
	if m.is(i, "(") {
		i++
	}
	for m.token(i).kind == identifier && m.spend(1) {
		name, next := m.dottedName(i)
		names = append(names, name)
		if m.is(next, "as") {
			next += 2
		}
		if !m.is(next, ",") {
			break
		}
		i = next + 1
	}
	return names
}

func (m *module) fromImport(from int) {
	i, dots := from+1, 0
	for ; m.is(i, ".") || m.is(i, "..."); i++ {
		dots += len(m.tokens[i].text)
	}
	parent := ""
	if !m.is(i, "import") {
		parent, i = m.dottedName(i)
	}
	if !m.is(i, "import") {
		return
	}
	folder := m.ownFolder().best()
	for range min(dots, maxDepth) - 1 {
		folder = parentOf(folder)
	}
	// What is imported from a package may be a module of it.
	for _, member := range append(m.importedNames(i+1), "__init__") {
		name := strings.TrimPrefix(parent+"."+member, ".")
		if dots > 0 {
			m.importFrom(folder, name, m.at(from))
		} else {
			m.importModule(name, m.at(from))
		}
	}
}
