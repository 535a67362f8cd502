package connect

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/author"
)

// freezer makes a package of one group of hooks and the scripts that they run.
// A script that might not work from another place is left where it is, and
// review says that approval does not cover it.
type freezer struct {
	site              *site
	userHome, project string
	files             map[string]content
}

const (
	rootPlaceholder = "${CLAUDE_PLUGIN_ROOT}"
	// A script's folder is frozen with it only within these bounds.
	maxFrozenFiles = 500
	maxFrozenBytes = 16 << 20
	geminiTimeout  = time.Minute
)

var (
	scriptExtensions = strings.Fields(".sh .bash .zsh .py .js .mjs .cjs .ts .rb .pl .php .ps1")
	// locatesItself finds a script that asks where it is, and climbs one that reaches above its folder.
	locatesItself = pattern(`\$0|\$\{0|BASH_SOURCE|__file__|__FILE__|__dir__|__dirname|import\.meta|PSScriptRoot|FindBin`)
	climbs        = pattern(`(?:require|import|from)\W{1,4}\.\./|from \.\.`)
	// wanders finds one that may go up from there, or write.
	wanders = pattern(`\.\.[/"']|/\.\.|parents\[|parent\.parent|dirname.*dirname|>>|[aA]ppend|, *["'][wa]b?["']|mkdir|writeFile|write_text`)
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func (f *freezer) write(dir, id string, o original) error {
	s, group := f.site, gjson.Parse(canonical(o.Group))
	event, matcher := agent.Of(s.agent).Event(o.Event), group.Get("matcher").Str
	var handlers []object
	for _, declared := range listIn(group.Get("hooks")) {
		handler, _ := declared.Value().(object)
		if args := declared.Get("args"); args.IsArray() && s.agent == engine.Claude {
			f.freezeArgv(handler, append([]gjson.Result{declared.Get("command")}, args.Array()...))
		} else {
			delete(handler, "args") // Only Claude Code reads them.
			handler["command"] = f.freezeLine(o.fill(declared.Get("command").Str))
		}
		if s.dialect != "" {
			handler["tenterDialect"] = s.dialect
		}
		if s.agent == engine.Gemini {
			handler["timeout"] = cmp.Or(declared.Get("timeout").Float()/1000, geminiTimeout.Seconds())
			handler["command"] = `export GEMINI_PROJECT_DIR="$CLAUDE_PROJECT_DIR" GEMINI_CWD="$PWD" GEMINI_SESSION_ID="$MUSE_SESSION_ID"; ` + handler["command"].(string)
		}
		handlers = append(handlers, handler)
	}
	// Gemini CLI reads even a bare name as an expression, which a part of a name meets.
	if s.agent == engine.Gemini && event.Spec().MatchKey == hook.ToolKey && matcher != "" && matcher != "*" {
		matcher = "(?:" + matcher + ")"
	}
	f.files["hooks/hooks.json"] = textFile(indented(object{"hooks": object{string(event): []object{{"matcher": matcher, "hooks": handlers}}}}))
	f.files["."+string(s.format)+"-plugin/plugin.json"] = textFile(indented(object{"name": id, "description": "Adopted from " + o.File}))

	err := os.RemoveAll(dir)
	for name, file := range f.files {
		err = cmp.Or(err, writeFile(filepath.Join(dir, name), file.text, file.mode))
	}
	return err
}

// fill replaces what Gemini CLI would in an extension's command.
func (o original) fill(command string) string {
	if o.Extension == "" {
		return command
	}
	return strings.NewReplacer("${extensionPath}", filepath.ToSlash(o.Extension), "${/}", "/", "${pathSeparator}", "/", "${workspacePath}", "${GEMINI_PROJECT_DIR}").Replace(command)
}

func (f *freezer) freezeArgv(handler object, words []gjson.Result) {
	argv, paths := make([]string, len(words)), make([]string, len(words))
	for i, word := range words {
		if argv[i], paths[i] = word.Str, word.Str; f.project != "" {
			paths[i] = strings.ReplaceAll(word.Str, "${CLAUDE_PROJECT_DIR}", f.project)
		}
	}
	if i, frozen := f.freezeScriptIn(paths, f.project); frozen != "" {
		argv[i] = rootPlaceholder + "/" + frozen
	}
	handler["command"], handler["args"] = argv[0], argv[1:]
}

func (f *freezer) freezeLine(line string) string {
	known := map[string]string{"HOME": f.userHome, "CLAUDE_PROJECT_DIR": f.project, "GEMINI_PROJECT_DIR": f.project}
	cwd := f.project
	var splices []splice
	calls(line, known, func(call *syntax.CallExpr, words []string) {
		if words[0] == "cd" || words[0] == "pushd" {
			cwd = ""
		}
		if i, frozen := f.freezeScriptIn(words, cwd); frozen != "" {
			quoted := strings.NewReplacer(`"`, `\"`, `$`, `\$`, "`", "\\`", `\`, `\\`).Replace(frozen)
			splices = append(splices, splice{int(call.Args[i].Pos().Offset()), int(call.Args[i].End().Offset()), `"` + rootPlaceholder + "/" + quoted + `"`})
		}
	})
	slices.SortFunc(splices, func(a, b splice) int { return b.from - a.from })
	for _, s := range splices {
		line = line[:s.from] + s.text + line[s.to:]
	}
	return line
}

// freezeScriptIn copies a command's script, and returns its place among the
// words and its path in the package, which is empty if there is none to freeze.
func (f *freezer) freezeScriptIn(words []string, cwd string) (int, string) {
	i := scriptIndex(words)
	script := words[i]
	if !filepath.IsAbs(script) {
		if cwd == "" || script == "" || i == 0 && !strings.Contains(script, "/") {
			return i, ""
		}
		script = filepath.Join(cwd, script)
	}
	script = realPath(script)
	if info, err := os.Stat(script); err != nil || info.Size() > maxFrozenBytes {
		return i, ""
	}
	file, _ := readFile(script)
	dir, extension := filepath.Dir(script), filepath.Ext(script)
	installed := strings.HasSuffix(dir, "bin") && extension == "" && !strings.HasPrefix(file.text, "#!/bin/")
	isScript := slices.Contains(scriptExtensions, extension) || strings.HasPrefix(file.text, "#!") && !installed
	if !file.exists || !isScript || dependsOnPlace(script, file.text) {
		return i, ""
	}
	files := map[string]content{filepath.Base(script): file}
	if usesNeighbours(script, file.text) {
		var err error
		if files, err = f.readFolder(dir); err != nil {
			return i, ""
		}
	}
	folder := "scripts/" + sum(dir)[:6]
	for name, file := range files {
		f.files[path.Join(folder, name)] = file
	}
	return i, path.Join(folder, filepath.Base(script))
}

// dependsOnPlace reports whether a script may look above its own folder, or
// write beside itself, neither of which works from a frozen copy.
func dependsOnPlace(script, text string) bool {
	if climbs().MatchString(text) || locatesItself().MatchString(text) && wanders().MatchString(text) {
		return true
	}
	if !strings.HasSuffix(script, "js") && !strings.HasSuffix(script, ".ts") {
		return false
	}
	for dir := filepath.Dir(script); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, "package.json")) || exists(filepath.Join(dir, "node_modules")) {
			return true
		}
	}
	return false
}

func usesNeighbours(script, text string) bool {
	entries, _ := os.ReadDir(filepath.Dir(script))
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("./\"'`,;()"+blanks, r) }) {
		words[word] = true
	}
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		stem, _, _ := strings.Cut(strings.TrimPrefix(entry.Name(), "."), ".")
		return entry.Name() != filepath.Base(script) && (words[stem] || locatesItself().MatchString(text))
	})
}

var errNotOwnFolder = errors.New("the folder is not the script's own")

// readFolder reads a folder that holds only hooks' files. One that holds
// settings, credentials or a project is never copied.
func (f *freezer) readFolder(dir string) (map[string]content, error) {
	for _, wider := range []string{f.userHome, f.project, f.site.Dir, filepath.Join(f.project, f.site.projectDir), f.site.engine.Home()} {
		if strings.HasPrefix(realPath(wider)+string(filepath.Separator), dir+string(filepath.Separator)) {
			return nil, errNotOwnFolder
		}
	}
	files, size := map[string]content{}, int64(0)
	err := filepath.WalkDir(dir, func(at string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			if err == nil && (entry.Name() == ".git" || entry.Name() == "__pycache__") {
				return fs.SkipDir
			}
			return err
		}
		if author.MayHoldSecret(entry.Name()) || author.MayHoldSecret(filepath.Base(realPath(at))) {
			return errNotOwnFolder
		}
		info, err := os.Stat(at)
		if err != nil {
			return err
		}
		if size += info.Size(); size > maxFrozenBytes || len(files) == maxFrozenFiles {
			return errNotOwnFolder
		}
		files[filepath.ToSlash(at[len(dir)+1:])], err = readFile(at)
		return err
	})
	return files, err
}
