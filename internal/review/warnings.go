package review

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/nativehost"
)

var (
	// fetches finds programs that download code and run it.
	fetches = pattern(`(?m)^[^#\n]*?\b(npx|bunx|uvx|pnpx|pipx run|(?:pnpm|yarn) dlx|(?:npm|pnpm|bun|pip3?|uv pip|uv tool) install|uv run|deno run|docker run|go run|(?:curl|wget)[^|\n]*\|\s*(?:ba|z)?sh)\b`)
	// outside finds paths that are absolute, in the user's home, or in the project.
	outside = pattern(`(?:^|[\s"'=])((?:/|~/|\$\{?(?:HOME|CLAUDE_PROJECT_DIR)\}?"?/)[^\s"';|&)]+)`)
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// scriptExtensions end the names of files of code.
var scriptExtensions = strings.Fields(".sh .bash .zsh .py .js .mjs .cjs .ts .rb .pl .ps1 .go .rs")

// systemPlaces hold what every process uses, and is not worth a warning.
var systemPlaces = []string{"/dev/", "/bin/", "/usr/bin/"}

// processWarnings says what approving a process does not cover.
func (r *Reviewer) processWarnings(c engine.Capability) []string {
	process := c.Process()
	warnings := []string{"Approval does not cover what it adds to its own folder, such as dependencies."}
	if c.Reach.Unconfined {
		warnings[0] = allRights + " " + warnings[0]
	}
	warn := func(text string) {
		if text = safetext.Line(text); text != "" && !slices.Contains(warnings, text) {
			warnings = append(warnings, text)
		}
	}
	command := process.ShellCommand + strings.Join(process.Command, " ")
	uncovered := outsidePackage(process, command)
	if c.Hook != nil && c.Package.RunsInPlace {
		uncovered = pinnedAndNot(c)
	}
	for _, text := range uncovered {
		warn(text)
	}
	script := scriptOf(c.Package, process)
	if warn(lookAlikes("command", command)); !isBinary(script) {
		warn(lookAlikes("script", string(script)))
	}
	lacksNetwork := ""
	if !c.Reach.UsesNetwork() {
		lacksNetwork = ", which it cannot do unless you let it use the network"
	}
	for _, text := range []string{command, string(script[:min(len(script), maxScript)])} {
		if found := fetches().FindStringSubmatch(text); found != nil {
			warn("It fetches code when it runs (" + found[1] + ")" + lacksNetwork + ". Approval does not cover what is fetched.")
		}
	}
	for _, missing := range MissingPrograms(c.Package, process, r.env) {
		warn("It may not start: " + missing)
	}
	for _, diagnostic := range r.plugin.Diagnostics {
		if diagnostic.Code == engine.CodeMissingDependencies {
			warn("It cannot start: " + diagnostic.Message)
		}
		if diagnostic.Code == engine.CodeMissingFiles {
			warn("Its package is not whole: " + diagnostic.Message)
		}
	}
	return warnings
}

// outsidePackage warns of each file that a command names and its package does not hold.
func outsidePackage(process manifest.Process, command string) (warnings []string) {
	for _, found := range outside().FindAllStringSubmatch(command, 5) {
		if !slices.ContainsFunc(systemPlaces, func(place string) bool { return strings.HasPrefix(found[1], place) }) {
			warnings = append(warnings,
				"It uses "+strings.ReplaceAll(found[1], `"`, "")+", outside the package. That can change without a new review.")
		}
	}
	for _, name := range soughtInProject(process, command) {
		warnings = append(warnings,
			"It names "+name+", which is looked for in the agent's project and not in the package. Any repository can supply it.")
	}
	return warnings
}

// soughtInProject finds scripts and Python modules that a command names without
// a place. A hook's working directory is the project.
func soughtInProject(process manifest.Process, command string) (names []string) {
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;|&()", r) })
	if slices.Contains(words, "cd") {
		return nil
	}
	// Of an argv, one element is given the package's path.
	rewritten := slices.IndexFunc(process.Command, func(element string) bool { return path.Clean(element) == process.Source })
	for i, word := range words {
		word = strings.Trim(word, `"'`)
		extension := path.Ext(word)
		script := strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../") || slices.Contains(scriptExtensions, extension)
		switch {
		case rewritten >= 0 && word == process.Command[rewritten]:
			rewritten = -1
		case i > 1 && words[i-1] == "-m" && strings.HasPrefix(path.Base(words[i-2]), "python"):
			names = append(names, "the Python module "+word)
		case script && !strings.ContainsAny(word, "$:=") && !strings.ContainsAny(word[:1], "/~-"):
			names = append(names, word)
		}
	}
	return names
}

// maxScript bounds how much of a script is searched with a pattern.
const maxScript = 256 << 10

func scriptOf(pkg *engine.Package, process manifest.Process) []byte {
	if process.Source == "" {
		return nil
	}
	script, _ := pkg.ReadFile(process.Source)
	return script
}

// MissingPrograms explains each program or interpreter that a process needs and
// that is not on the PATH in env.
func MissingPrograms(pkg *engine.Package, process manifest.Process, env []string) (missing []string) {
	programs := process.Programs()
	runsSource := slices.ContainsFunc(programs, func(program string) bool { return process.Source != "" && strings.HasSuffix(program, process.Source) })
	if interpreter := interpreterOf(scriptOf(pkg, process)); interpreter != "" && (runsSource || len(programs) == 0) {
		programs = append(programs, interpreter)
	}
	slices.Sort(programs)
	for _, program := range slices.Compact(programs) {
		packaged := strings.Contains(program, "$") || strings.Contains(program, "/") && !path.IsAbs(program) || program == process.Source
		if _, err := nativehost.LookPath(program, env); err != nil && !packaged {
			missing = append(missing, safetext.Line(err.Error()))
		}
	}
	if process.ShellCommand != "" {
		if _, err := nativehost.Shell(env); err != nil {
			missing = append(missing, safetext.Line(err.Error()))
		}
	}
	return missing
}

// interpreterOf reads a #! line, looking through env and its options.
func interpreterOf(script []byte) string {
	first, _, _ := bytes.Cut(script[:min(len(script), maxScript)], []byte("\n"))
	line, has := bytes.CutPrefix(bytes.TrimPrefix(first, []byte("\ufeff")), []byte("#!"))
	for _, word := range strings.Fields(string(line)) {
		if has && path.Base(word) != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}
