package review

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/nativehost"
)

var (
	programReads = pattern(`(?:\.env\.|\.env\[["']|environ\[["']|environ\.get\(["']|[gG]etenv\(["']|env\.get\(["']|ENV\[["']|\$env:|env::var\(")([A-Z][A-Z0-9_]+)\b`)
	shellReads   = pattern(`\$\{?([A-Z][A-Z0-9_]+)\b`)
	shellSets    = pattern(`(?m)(?:^|[\s;(])([A-Z][A-Z0-9_]+)\+?=(\S*)|\b(?:for|read(?: -r)?) ([A-Z][A-Z0-9_]+)\b`)
)

var (
	shellExtensions   = []string{"", ".sh", ".bash", ".zsh"}
	programExtensions = []string{".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1", ".go", ".rs"}
	unsearchedFolders = []string{"node_modules", "test", "tests", "__tests__", "docs", "examples"}
	// suppliedPrefixes begin the variables that Tenterhook or the shell sets.
	suppliedPrefixes = []string{"TENTER_", "MUSE_PLUGIN_", "MUSE_SESSION_ID", "MUSE_THREAD_ID", "PLUGIN_ROOT", "PLUGIN_DATA", "CLAUDE_PLUGIN_", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "BASH"}
	shellsOwn        = strings.Fields("PWD OLDPWD IFS RANDOM LINENO SECONDS OSTYPE PPID UID EUID PIPESTATUS FUNCNAME OPTARG OPTIND REPLY HOSTNAME EPOCHREALTIME EPOCHSECONDS")
)

// maxSearched bounds the bytes of one package that are searched for variables.
const maxSearched = 4 << 20

// mentionedVariables finds the variables that a package's scripts read and do not set.
func mentionedVariables(pkg *engine.Package) []string {
	read, set := map[string]bool{}, map[string]bool{}
	search := func(text string, shell bool) {
		reads := programReads()
		if shell {
			reads = shellReads()
			for _, found := range shellSets().FindAllStringSubmatch(text, -1) {
				// NAME=${NAME:-default} still reads the caller's value.
				if name := found[1] + found[3]; !strings.Contains(found[2], name) {
					set[name] = true
				}
			}
		}
		for _, found := range reads.FindAllStringSubmatch(text, -1) {
			read[found[1]] = true
		}
	}
	started := map[string]bool{}
	for _, c := range pkg.Definition.Capabilities() {
		if started[c.File] = true; c.Hook != nil {
			search(c.Hook.ShellCommand, true)
		}
	}
	files, _ := pkg.Files()
	budget := int64(maxSearched)
	for _, file := range files {
		extension := path.Ext(file.Path)
		shell := slices.Contains(shellExtensions, extension) && (extension != "" || file.Executable || started[file.Path])
		aside := slices.ContainsFunc(strings.Split(file.Path, "/"), func(name string) bool { return slices.Contains(unsearchedFolders, name) })
		if !shell && !slices.Contains(programExtensions, extension) || !started[file.Path] && (aside || file.Size > budget) || file.Size > maxSearched {
			continue
		}
		budget -= file.Size
		content, _ := pkg.ReadFile(file.Path)
		if interpreter := interpreterOf(content); interpreter != "" {
			shell = strings.HasSuffix(interpreter, "sh")
		}
		search(string(content), shell)
	}
	maps.DeleteFunc(read, func(name string, _ bool) bool { return set[name] })
	return slices.Sorted(maps.Keys(read))
}

// withheld lists the mentioned variables that a process will not get.
func (r *Reviewer) withheld(c engine.Capability) []string {
	return slices.DeleteFunc(slices.Clone(r.mentioned()), func(name string) bool {
		return slices.Contains(shellsOwn, name) || len(nativehost.Environment([]string{name + "=x"}, c.Reach.Variables...)) > 0 ||
			slices.ContainsFunc(suppliedPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
}
