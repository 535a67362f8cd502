package codescan

import (
	"path/filepath"
	"strings"
)

// javaScriptEndings are tried in turn on the path of a module.
var javaScriptEndings = []string{
	"", ".js", ".ts", ".mjs", ".cjs", ".mts", ".cts", ".tsx", ".jsx", "/index.js", "/index.ts", "/index.mjs", "/index.cjs",
}

func (s *scan) readJavaScript(c code, args []value, p process) {
	in := &interpreter{scan: s, process: p, language: JavaScript, args: args}
	in.readAll(c)
}

func (m *module) javaScriptImport(i int) {
	switch {
	case m.is(i-1, "."), m.is(i-1, "function"):
	case m.is(i, "require", "("), m.is(i, "import", "("):
		m.importPath(m.evaluate(i+2), m.at(i))
	case (m.is(i, "from") || m.is(i, "import")) && m.token(i+1).kind == literal:
		m.importPath(value{m.token(i + 1).text}, m.at(i))
	}
}

// importPath loads a module that is named by its path. A package's name is left to the machine.
func (m *module) importPath(specifiers value, at Position) {
	var paths value
	for _, specifier := range specifiers {
		specifier = strings.TrimPrefix(specifier, "file://")
		isPath := strings.HasPrefix(specifier, ".") || strings.HasPrefix(specifier, Unknown) || filepath.IsAbs(specifier)
		if !isPath {
			m.library(specifier, at)
		} else if filepath.Ext(specifier) != ".json" {
			paths = paths.or(m.ownFolder().resolve(value{specifier}))
		}
	}
	if len(paths) == 0 {
		return
	}
	if len(m.existing(paths, javaScriptEndings...)) == 0 {
		paths = paths.or(paths.each(typeScriptSource))
	}
	for _, path := range m.require(paths, at, javaScriptEndings...) {
		if filepath.Ext(path) != ".json" {
			m.load(path, at)
		}
	}
}

// typeScriptSource is the file that TypeScript means by an import of x.js.
func typeScriptSource(path string) string {
	extension := filepath.Ext(path)
	return strings.TrimSuffix(path, extension) + strings.Replace(extension, "js", "ts", 1)
}
