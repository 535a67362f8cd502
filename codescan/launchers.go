package codescan

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// launcher is a program that runs the code or the command that follows its options.
// Each list is a string of words.
type launcher struct {
	// language is that of the file that it runs. Without one, what follows is a command.
	language Language
	// verbs may come before what it runs. With needsVerb, it runs nothing without one.
	verbs     string
	needsVerb bool
	// ownVerbs do a job of the program's own.
	ownVerbs string
	// These options take a value: one of no interest, code, a file of code to load first, or a working directory.
	valued, inline, preload, chdir string
	// checks are options with which it runs nothing.
	checks string
	// title names a language that is not read.
	title string
	// runsPackages is whether a word with a slash in it may be a package's name.
	runsPackages bool
	// skips is the number of operands before the command.
	skips int
}

var (
	shellLauncher = launcher{language: Shell, valued: "-o +o -O +O --rcfile", inline: "-c", checks: "-n --version"}
	nodeLauncher  = launcher{
		language: JavaScript, valued: "--env-file --tsconfig --conditions -C --input-type --title", inline: "-e --eval -p --print",
		preload: "-r --require --import --loader", checks: "-v --version -c --check",
	}
	packageRunner = launcher{runsPackages: true, valued: "-p --package --from --with --python"}
	pythonProject = launcher{
		verbs: "run", needsVerb: true, chdir: "--directory",
		valued: "--with --with-requirements --python -p --project --extra --group --env-file --package --index",
	}
	nodeProject = launcher{runsPackages: true, verbs: "exec dlx", needsVerb: true, valued: "--package"}
)

var launchers = map[string]launcher{
	"sh": shellLauncher, "bash": shellLauncher, "zsh": shellLauncher, "dash": shellLauncher, "ksh": shellLauncher,
	"python": {language: Python, valued: "-W -X", inline: "-c", checks: "-V --version"},
	"node":   nodeLauncher, "nodejs": nodeLauncher, "tsx": nodeLauncher, "ts-node": nodeLauncher,
	"bun": {
		language: JavaScript, verbs: "run", ownVerbs: "install i add remove update upgrade pm x build test",
		inline: "-e --eval -p --print", preload: "-r --preload", chdir: "--cwd", checks: "-v --version",
	},
	"deno": {language: JavaScript, verbs: "run", needsVerb: true, inline: "eval", valued: "-c --config"},
	"ruby": {language: Other, title: "Ruby", valued: "-I -r", inline: "-e"},
	"perl": {language: Other, title: "Perl", valued: "-I", inline: "-e -E"},
	"php":  {language: Other, title: "PHP", valued: "-d", inline: "-r"}, "lua": {language: Other, title: "Lua", inline: "-e"},
	"pwsh": powerShell, "powershell": powerShell,

	"env": {valued: "-u --unset", chdir: "-C --chdir"}, "exec": {valued: "-a"}, "command": {checks: "-v -V"},
	"doas": {valued: "-u"}, "busybox": {}, "builtin": {},
	"nohup": {}, "setsid": {}, "time": {}, "nice": {valued: "-n"}, "stdbuf": {valued: "-i -o -e"}, "caffeinate": {valued: "-t -w"},
	"sudo": {valued: "-u -g"}, "xargs": {valued: "-I -n -P -d -L"}, "flock": {valued: "-w -E", skips: 1},
	"timeout": {valued: "-k -s", skips: 1}, "gtimeout": {valued: "-k -s", skips: 1},
	"npx": packageRunner, "bunx": packageRunner, "uvx": packageRunner, "npm": nodeProject, "pnpm": nodeProject, "yarn": nodeProject,
	"uv": pythonProject, "poetry": pythonProject, "pipenv": pythonProject, "pdm": pythonProject, "pipx": pythonProject,
}

const encodedCommand = "-EncodedCommand"

var powerShell = launcher{
	language: Other, title: "PowerShell", valued: "-ExecutionPolicy -WindowStyle", checks: encodedCommand, inline: "-Command -c",
}

var languageOfExtension = map[string]Language{
	".sh": Shell, ".bash": Shell, ".zsh": Shell, ".py": Python,
	".js": JavaScript, ".mjs": JavaScript, ".cjs": JavaScript, ".jsx": JavaScript,
	".ts": JavaScript, ".mts": JavaScript, ".cts": JavaScript, ".tsx": JavaScript,
	".rb": Other, ".pl": Other, ".ps1": Other, ".php": Other, ".lua": Other,
}

// systemFolders hold the machine's own programs.
var systemFolders = []string{
	"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin", "/snap/bin", "/run/current-system/sw/bin",
}

// has reports whether a string of words holds this one.
func has(list, word string) bool {
	for from := 0; word != ""; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
		from = start + 1
	}
	return false
}

// programName drops a program's folder, ending and version: /usr/bin/python3.12 is python.
func programName(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), ".exe")
	if strings.TrimRight(name, "0123456789.") == "python" || name == "py" {
		return "python"
	}
	if strings.TrimRight(name, "0123456789.") == "pip" {
		return "pip"
	}
	if versionless, _, found := strings.Cut(name, "@"); found && versionless != "" {
		return versionless
	}
	return name
}

// run follows a command that is started with the state p, which it may change.
func (s *scan) run(argv []value, p process, at Position) { s.runWithInput(argv, nil, p, at) }

// runWithInput is run for a command whose standard input is redirected.
func (s *scan) runWithInput(argv []value, input *stream, p process, at Position) {
	if len(argv) == 0 || !s.descend() {
		return
	}
	defer s.ascend()
	word, args := argv[0].withoutEmpty().best(), argv[1:]
	name := programName(word)
	s.checkAlternatives(argv, p, at)
	if known, launches := launchers[name]; launches {
		s.program(name, args, at)
		if name == "uv" {
			p.export(uvVariable, value{name})
		}
		s.launch(known, args, input, p, at)
		return
	}
	switch {
	case word == "":
	case isKnown(word) && !strings.ContainsAny(word, "/"+string(filepath.Separator)):
		s.runByName(word, args, p, at)
	case slices.Contains(systemFolders, filepath.Dir(word)):
		s.program(name, args, at)
	default:
		s.runByPath(argv, p, at)
	}
}

// uvVariable is the one that uv sets for what it runs.
const uvVariable = "UV"

// checkAlternatives looks for findings in each installed program that a command may be.
func (s *scan) checkAlternatives(argv []value, p process, at Position) {
	if !s.inspecting {
		return
	}
	if at.File == "" && len(s.Arguments) < maxListed {
		s.Arguments = append(s.Arguments, bestOfEach(argv[1:])...)
	}
	if isKnown(argv[0].best()) {
		s.checkOrigin(argv[0], at)
	}
	for _, word := range argv[0] {
		if name := programName(word); word != "" && isKnown(name) && (word == name || len(s.existing(p.dir.resolve(value{word}))) == 0) {
			s.checkCommand(name, argv[1:], p, at)
		}
	}
}

func (s *scan) runByName(name string, args []value, p process, at Position) {
	s.program(name, args, at)
	switch name {
	case "printenv":
		for _, arg := range args {
			s.getenv(arg.best(), p, at)
		}
	case "find":
		if i := slices.IndexFunc(args, func(arg value) bool { return has("-exec -execdir", arg.best()) }); i >= 0 {
			s.run(withFound(args[i+1:], args[:i]), p, at)
		}
	case "jq", "awk", "gawk":
		s.readOther(code{text: strings.Join(bestOfEach(args), " "), start: at}, p)
	}
	for _, folder := range filepath.SplitList(p.valueOf("PATH").best()) {
		if slices.Contains(systemFolders, folder) {
			continue
		}
		for _, path := range s.existing(p.dir.resolve(value{folder + "/" + name})) {
			if len(s.open(path).interpreter()) > 0 {
				s.execute(path, args, p, at)
				return
			}
		}
	}
}

// withFound puts, for the {} in a command that find runs, the files that its search describes.
func withFound(command, search []value) []value {
	found := unknown
	if i := slices.IndexFunc(search, func(arg value) bool { return has("-name -iname", arg.best()) }); i > 0 && i+1 < len(search) {
		found = search[0].plus(value{"/" + Unknown + "/"}).plus(search[i+1])
	}
	command = slices.Clone(command)
	for i, word := range command {
		if word.best() == "{}" {
			command[i] = found
		}
	}
	return command
}

func (s *scan) runByPath(argv []value, p process, at Position) {
	paths := p.dir.resolve(argv[0].withoutEmpty())
	found := s.existing(paths)
	for _, path := range append(s.fitting(paths), found...) {
		s.execute(path, argv[1:], p, at)
	}
	if len(found) > 0 {
		return
	}
	s.notFound(paths, at)
	name := programName(paths.best())
	if isKnown(name) {
		s.program(name, argv[1:], at)
	}
	if isKnown(name) && len(rulesByProgram()[name]) == 0 || !isKnown(name) && !s.runAsInterpreter(argv[1:], p, at) {
		s.unreadPath(paths, at)
	}
}

// runAsInterpreter takes a program that is found at run time for an interpreter, if it is given a script or a module.
func (s *scan) runAsInterpreter(args []value, p process, at Position) (followed bool) {
	if len(args) > 1 && args[0].best() == "-m" && isKnown(args[1].best()) {
		s.runPythonModule(args[1].best(), args[2:], p, at)
		return true
	}
	if len(args) > 1 && args[0].best() == "-c" && strings.Contains(args[1].best(), "import ") {
		s.runCode(Python, args[1], args[2:], p, at)
		return true
	}
	for i, arg := range args {
		if language, isScript := languageOfExtension[filepath.Ext(arg.best())]; isScript {
			found := s.existing(p.dir.resolve(arg))
			for _, path := range found {
				s.runFile(path, language, args[i+1:], p, at)
			}
			return len(found) > 0
		}
	}
	return false
}

// execute reads a file that is started as a program, in the language of its #! line or else its name.
func (s *scan) execute(path string, args []value, p process, at Position) {
	language, named := languageOfExtension[filepath.Ext(path)]
	file := s.open(path)
	if file == nil {
		return
	}
	interpreter := file.interpreter()
	switch {
	case !named && len(interpreter) > 0:
		language = Other
	case !named:
		language = Shell
	}
	for _, word := range interpreter {
		name := programName(word)
		if name == "uv" {
			name = "python"
			p.export(uvVariable, value{"uv"})
		} else if strings.HasSuffix(name, "sh") && launchers[name].language == "" {
			name = "sh"
		}
		if known := launchers[name]; known.language != "" {
			language = known.language
			break
		}
	}
	s.runFile(path, language, args, p, at)
}

// decidingOption picks, from options that are run together, the one that takes the next word.
func (l launcher) decidingOption(word string) string {
	isShellOption := l.language == Shell && strings.HasPrefix(word, "-")
	switch {
	case isShellOption && !strings.HasPrefix(word, "--") && strings.Contains(word, "c"):
		return "-c" // As in -lc.
	case isShellOption && strings.HasSuffix(word, "o"):
		return "-o" // As in -euo pipefail.
	case l.language == Python && has("-uc -Ic -Bc -Sc -Ec -sc", word):
		return "-c"
	case l.language == Other && has("-pe -ne -le -lne -ane", word):
		return "-e"
	}
	return word
}

// launch reads a launcher's options, and follows what comes after them.
func (s *scan) launch(l launcher, args []value, input *stream, p process, at Position) {
	hasVerb := false
	for ; len(args) > 0 && args[0].best() != "-"; args = args[1:] {
		word := l.decidingOption(args[0].best())
		name, assigned, assigns := strings.Cut(word, "=")
		switch {
		case has(l.checks, word), has(l.ownVerbs, word), l.language == Shell && word == "-s" && input == nil:
			return
		case l.language == Shell && word == "-s":
			args = args[len(args)-1:] // The rest is for the script that it is fed.
		case has(l.inline, name) && assigns:
			s.runCode(l.language, value{assigned}, args[1:], p, at)
			return
		case l.language == Python && strings.HasPrefix(word, "-c") && len(word) > len("-c"):
			s.runCode(l.language, value{word[len("-c"):]}, args[1:], p, at)
			return
		case has(l.inline, word) && len(args) > 1:
			s.checkForeign(l.title, args[1], at)
			if l.title != "" && s.start.Package != "" && args[1].holds("exec") {
				s.runScriptsAmong(args[2:], p, at) // Perl often stands in for timeout.
			}
			s.runCode(l.language, args[1], args[2:], p, at)
			return
		case word == "-m" && len(args) > 1 && (l.language == Python || l.verbs == "run"):
			s.runPythonModule(args[1].best(), args[2:], p, at)
			return
		case has(l.preload, word) && len(args) > 1:
			args = args[1:]
			for _, path := range s.existing(p.dir.resolve(args[0]), javaScriptEndings...) {
				s.runFile(path, l.language, nil, p, at)
			}
		case has(l.chdir, word) && len(args) > 1:
			args = args[1:]
			p.dir = p.dir.resolve(args[0])
		case has(l.chdir, name) && assigns:
			p.dir = p.dir.resolve(value{assigned})
		case has(l.valued, word) && len(args) > 1:
			args = args[1:]
		case strings.HasPrefix(word, "-"):
		case l.language == "" && assigns && isVariableName(name):
			p.export(name, value{assigned})
		case !hasVerb && has(l.verbs, word):
			hasVerb = true
		case l.needsVerb && !hasVerb:
			return
		case l.skips > 0:
			l.skips--
		default:
			s.launchOperand(l, args, input, p, at)
			return
		}
	}
	switch {
	case input == nil || l.language == "":
	case input.file != nil:
		s.launchOperand(l, []value{input.file}, nil, p, at)
	default:
		s.checkForeign(l.title, input.text, at)
		s.runCode(l.language, input.text, args, p, cmp.Or(input.start, at))
	}
}

func (s *scan) launchOperand(l launcher, args []value, input *stream, p process, at Position) {
	if l.language == "" && l.verbs == "run" && filepath.Ext(args[0].best()) == ".py" {
		l.language = Python
	}
	if word := args[0].best(); l.runsPackages && strings.Contains(word, "/") && !strings.ContainsAny(word[:1], "./"+Unknown) {
		return
	}
	if l.language == "" {
		s.runWithInput(args, input, p, at)
		return
	}
	if s.checkRemoteCode(args[0].best(), at) {
		return
	}
	endings := map[Language][]string{JavaScript: javaScriptEndings, Python: {"", "/__main__.py"}}
	for _, path := range s.require(p.dir.resolve(args[0].withoutEmpty()), l.language, at, endings[l.language]...) {
		s.runFile(path, l.language, args[1:], p, at)
	}
}
