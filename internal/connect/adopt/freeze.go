package adopt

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

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/author"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
)

// freezer makes a package of one group of hooks and the scripts that they run.
// A script that might not work from another place is left where it is, and
// review says that approval does not cover it.
type freezer struct {
	config            *agentconfig.Config
	userHome, project string
	files             map[string]edit.Content
}

const (
	rootPlaceholder = "${CLAUDE_PLUGIN_ROOT}"
	// A script's folder is frozen with it only within these bounds.
	maxFrozenFiles = 500
	maxFrozenBytes = 16 << 20
)

var (
	scriptExtensions = strings.Fields(".sh .bash .zsh .py .js .mjs .cjs .ts .rb .pl .php .ps1")
	// locatesItself finds a script that asks where it is, and climbs one that reaches above its folder.
	locatesItself = pattern(`\$0|\$\{0|BASH_SOURCE|__file__|__FILE__|__dir__|__dirname|import\.meta|PSScriptRoot|FindBin`)
	climbs        = pattern(`(?:require|import|from)\W{1,4}\.\./|from \.\.`)
	// wanders finds one that may go up from there, or write.
	wanders = pattern(`\.\.[/"']|/\.\.|parents\[|parent\.parent|dirname.*dirname|>>|[aA]ppend|, *["'][wa]b?["']|mkdir|writeFile|write_text`)
)

func (f *freezer) write(dir, id string, o agentconfig.Original) error {
	config, group := f.config, gjson.Parse(edit.Canonical(o.Group))
	event, matcher := config.Agent.Event(o.Event), group.Get("matcher").Str
	settings := config.Agent.Settings
	var handlers []edit.Object
	for _, declared := range edit.ListIn(group.Get("hooks")) {
		handler, _ := declared.Value().(edit.Object)
		if args := declared.Get("args"); args.IsArray() && settings.TakesArgs {
			f.freezeArgv(handler, append([]gjson.Result{declared.Get("command")}, args.Array()...))
		} else {
			delete(handler, "args") // The agent did not read them.
			handler["command"] = f.freezeLine(fill(o, declared.Get("command").Str))
		}
		if config.Agent.Settings.AdoptedKeepDialect {
			handler["tenterDialect"] = config.Agent.Name
		}
		if settings.DefaultTimeout != 0 {
			seconds := declared.Get("timeout").Float() / float64(time.Second/settings.TimeoutUnit)
			handler["timeout"] = cmp.Or(seconds, settings.DefaultTimeout.Seconds())
		}
		handler["command"] = settings.AdoptedPrelude + handler["command"].(string)
		handlers = append(handlers, handler)
	}
	if settings.MatchesPartOfName && event.Spec().MatchKey == hook.ToolKey && matcher != "" && matcher != "*" {
		matcher = "(?:" + matcher + ")"
	}
	f.files["hooks/hooks.json"] = edit.TextFile(edit.Indented(edit.Object{"hooks": edit.Object{string(event): []edit.Object{{"matcher": matcher, "hooks": handlers}}}}))
	f.files["."+string(config.Agent.Settings.AdoptedFormat)+"-plugin/plugin.json"] = edit.TextFile(edit.Indented(edit.Object{"name": id, "description": "Adopted from " + o.File}))

	err := os.RemoveAll(dir)
	for name, file := range f.files {
		err = cmp.Or(err, edit.WriteFile(filepath.Join(dir, name), file.Text, file.Mode))
	}
	return err
}

// fill replaces what Gemini CLI would in an extension's command.
func fill(o agentconfig.Original, command string) string {
	if o.Extension == "" {
		return command
	}
	return strings.NewReplacer("${extensionPath}", filepath.ToSlash(o.Extension), "${/}", "/", "${pathSeparator}", "/", "${workspacePath}", "${GEMINI_PROJECT_DIR}").Replace(command)
}

func (f *freezer) freezeArgv(handler edit.Object, words []gjson.Result) {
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
	type splice struct {
		From, To int
		Text     string
	}
	var splices []splice
	calls(line, known, func(call *syntax.CallExpr, words []string) {
		if words[0] == "cd" || words[0] == "pushd" {
			cwd = ""
		}
		if i, frozen := f.freezeScriptIn(words, cwd); frozen != "" {
			quoted := strings.NewReplacer(`"`, `\"`, `$`, `\$`, "`", "\\`", `\`, `\\`).Replace(frozen)
			splices = append(splices, splice{From: int(call.Args[i].Pos().Offset()), To: int(call.Args[i].End().Offset()), Text: `"` + rootPlaceholder + "/" + quoted + `"`})
		}
	})
	slices.SortFunc(splices, func(a, b splice) int { return b.From - a.From })
	for _, s := range splices {
		line = line[:s.From] + s.Text + line[s.To:]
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
	script = edit.RealPath(script)
	if info, err := os.Stat(script); err != nil || info.Size() > maxFrozenBytes {
		return i, ""
	}
	file, _ := edit.ReadFile(script)
	dir, extension := filepath.Dir(script), filepath.Ext(script)
	installed := strings.HasSuffix(dir, "bin") && extension == "" && !strings.HasPrefix(file.Text, "#!/bin/")
	isScript := slices.Contains(scriptExtensions, extension) || strings.HasPrefix(file.Text, "#!") && !installed
	if !file.Exists || !isScript || dependsOnPlace(script, file.Text) {
		return i, ""
	}
	files := map[string]edit.Content{filepath.Base(script): file}
	if usesNeighbours(script, file.Text) {
		var err error
		if files, err = f.readFolder(dir); err != nil {
			return i, ""
		}
	}
	folder := "scripts/" + edit.Sum(dir)[:6]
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
		if edit.Exists(filepath.Join(dir, "package.json")) || edit.Exists(filepath.Join(dir, "node_modules")) {
			return true
		}
	}
	return false
}

func usesNeighbours(script, text string) bool {
	entries, _ := os.ReadDir(filepath.Dir(script))
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("./\"'`,;()"+edit.Blanks, r) }) {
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
func (f *freezer) readFolder(dir string) (map[string]edit.Content, error) {
	for _, wider := range []string{f.userHome, f.project, f.config.Dir, filepath.Join(f.project, f.config.Agent.Files.ProjectDir), f.config.Home} {
		if strings.HasPrefix(edit.RealPath(wider)+string(filepath.Separator), dir+string(filepath.Separator)) {
			return nil, errNotOwnFolder
		}
	}
	files, size := map[string]edit.Content{}, int64(0)
	err := filepath.WalkDir(dir, func(at string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			if err == nil && (entry.Name() == ".git" || entry.Name() == "__pycache__") {
				return fs.SkipDir
			}
			return err
		}
		if author.MayHoldSecret(entry.Name()) || author.MayHoldSecret(filepath.Base(edit.RealPath(at))) {
			return errNotOwnFolder
		}
		info, err := os.Stat(at)
		if err != nil {
			return err
		}
		if size += info.Size(); size > maxFrozenBytes || len(files) == maxFrozenFiles {
			return errNotOwnFolder
		}
		files[filepath.ToSlash(at[len(dir)+1:])], err = edit.ReadFile(at)
		return err
	})
	return files, err
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
