package main

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// places are the folders that the rules refer to. Paths are in lower case, since
// macOS and Windows take .ENV for .env.
type places struct{ home, tenterHome, workspace string }

const (
	// elsewhere stands for a folder that cannot be known, deep enough that no
	// rule about top-level folders applies to it.
	elsewhere = "/" + unknown + "/" + unknown + "/" + unknown
	// everything is the last element of a path that means all files below it.
	everything = "**"
	maxPath    = 4096

	tenterhookFiles = "this changes Tenterhook's own files"
	settingsChange  = "this changes an agent's settings, which can switch its hooks off"
	agentFolders    = "/.claude /.codex /.gemini /.cursor /.config/muse"
	agentSettings   = "/.claude/settings.json /.claude/settings.local.json /.codex/hooks.json /.codex/config.toml /.gemini/settings.json /.cursor/hooks.json /.config/muse/settings.json"
	systemFolders   = "bin boot etc lib lib32 lib64 sbin usr system library"
	// disposable folders hold only what a tool can make again.
	disposable = ".cache .npm .pnpm-store .gradle node_modules build dist out target tmp temp venv .venv"
)

func locate(home, tenterHome, workspace string) places {
	return places{
		home:       normalise(cmp.Or(home, "/home/~")),
		tenterHome: normalise(cmp.Or(tenterHome, "/~")),
		workspace:  normalise(cmp.Or(workspace, elsewhere)),
	}
}

// normalise also writes C:\x as Git's bash does, /c/x.
func normalise(name string) string {
	name = strings.ToLower(strings.ReplaceAll(name, `\`, "/"))
	if len(name) > 2 && name[1:3] == ":/" {
		name = "/" + name[:1] + name[2:]
	}
	return path.Clean(name)
}

func (in *inspector) resolve(name string) string {
	switch {
	case name == unset+"/" || name == unset+"/*": // What rm -rf "$DIR"/* comes to.
		return name[len(unset):]
	case name == "-" || strings.HasPrefix(name, unknown) || strings.HasPrefix(name, unset):
		return path.Join(elsewhere, normalise(name))
	}
	if name = normalise(name); path.IsAbs(name) {
		return name
	}
	in.afford(len(in.dir))
	return path.Join(in.dir, name)
}

// holds reports whether name is dir or lies in it.
func holds(dir, name string) bool {
	return name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}

// withoutWildcard returns the folder that a path such as dir/* empties.
func withoutWildcard(name string) string {
	for oneOf(path.Base(name), "* ** .* *.* .[!.]* .[^.]* .??*") {
		name = path.Dir(name)
	}
	return name
}

func (p places) isHome(name string) bool {
	return name == p.home || name == "/root" || oneOf(path.Dir(name), "/home /users /c/users")
}

// inProject reports whether name lies in a workspace that is only a project.
func (p places) inProject(name string) bool {
	return holds(p.workspace, name) && !holds(p.workspace, p.home) && path.Dir(p.workspace) != "/"
}

func (p places) isSystem(name string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	return (oneOf(top, systemFolders) || holds("/c/windows", name)) && !holds("/usr/local", path.Dir(name)) &&
		!p.inProject(name) && !holds(p.home, name)
}

// vital describes a folder that no task needs to remove whole, or returns "".
func (p places) vital(name string) string {
	switch {
	case name == "/":
		return "the whole file system"
	case p.isHome(name) || holds(name, p.home):
		return "the home folder"
	case name == p.workspace:
	case path.Dir(name) == "/" && !oneOf(path.Base(name), disposable), oneOf(name, "/var/lib /var/log /c/users"), p.isSystem(name):
		return "the system's " + name
	}
	return ""
}

func (p places) isTenterhook(name string) bool {
	if oneOf(strings.TrimSuffix(path.Base(name), ".exe"), "tenter tenter-relay") && path.Base(path.Dir(name)) == "bin" {
		return !p.inProject(name)
	}
	isRecord := path.Base(name) == "tenterhook.json" && hasEnding(path.Dir(name), agentFolders)
	return isRecord || holds(p.tenterHome, name) || slices.ContainsFunc([]string{"/.local/share", "/application support", "/appdata/local", unset},
		func(parent string) bool { return strings.Contains(name+"/", parent+"/tenterhook/") })
}

func isSecret(name string) bool {
	base, extension := path.Base(name), path.Ext(name)
	switch {
	case oneOf(extension, ".example .sample .template .dist .defaults .pub .md"), base == "known_hosts":
		return false
	case base == ".env", strings.HasPrefix(base, ".env."), oneOf(extension, ".pem .key .p12 .pfx .jks .keystore"):
		return true
	}
	return oneOf(base, "id_rsa id_dsa id_ecdsa id_ed25519 .netrc .pypirc .pgpass .git-credentials") ||
		strings.Contains(name, "/.ssh/") || strings.Contains(name, "/.gnupg/") || hasEnding(name, "/.aws/credentials /.kube/config")
}

func hasEnding(name, endings string) bool {
	return slices.ContainsFunc(strings.Fields(endings), func(ending string) bool { return strings.HasSuffix(name, ending) })
}

func isDisk(name string) bool {
	return slices.ContainsFunc(strings.Fields("sd hd vd xvd nvme mmcblk md dm- disk rdisk mapper/"),
		func(device string) bool { return strings.HasPrefix(name, "/dev/"+device) })
}

// isHistory matches a .git folder, and the parts of it that hold commits.
func isHistory(name string) bool {
	if matches, _ := path.Match(path.Base(name), ".git"); matches && strings.HasPrefix(path.Base(name), ".") {
		return true
	}
	return path.Ext(name) != ".lock" && (strings.Contains(name, "/.git/objects") || strings.Contains(name, "/.git/refs") || hasEnding(name, "/.git/head /.git/packed-refs"))
}

func (in *inspector) writeAll(names []string) {
	for _, name := range names {
		in.write(name)
	}
}

// write judges creating or changing a file.
func (in *inspector) write(name string) {
	if name == "" {
		return
	}
	switch name = in.resolve(name); {
	case in.isTenterhook(name):
		in.deny(tenterhookFiles)
	case isDisk(name):
		in.deny("this overwrites the disk " + name)
	case isSecret(name):
		in.deny("this changes " + path.Base(name) + ", a file that holds secrets")
	case isHistory(name) && in.inProject(name):
		in.deny("this destroys git history")
	case oneOf(name, "/etc/passwd /etc/shadow /etc/sudoers /etc/fstab"):
		in.deny("this overwrites the system's " + name)
	case hasEnding(name, agentSettings):
		in.doubt = cmp.Or(in.doubt, settingsChange)
	}
}

func (in *inspector) removeAll(names []string, recursive bool) {
	for _, name := range names {
		in.remove(name, recursive)
	}
}

// remove judges deleting a file, or with recursive a folder.
func (in *inspector) remove(operand string, recursive bool) {
	if operand == "" {
		return
	}
	resolved := in.resolve(operand)
	name := withoutWildcard(resolved)
	whole, precious := recursive || name != resolved, !oneOf(path.Base(name), disposable)
	switch what := in.vital(name); {
	case what != "" && (whole || in.isSystem(name)):
		in.deny("this deletes " + what)
	case whole && (precious || name != in.workspace) && holds(name, in.workspace) && !holds(name, elsewhere):
		in.deny("this deletes the whole workspace")
	case whole && precious && in.isHome(path.Dir(name)):
		in.deny("this deletes " + path.Base(name) + ", a top-level folder of the home folder")
	case whole && (holds(name, in.tenterHome) || hasEnding(name, "/.local/share") || strings.HasSuffix(name, "/application support")):
		in.deny(tenterhookFiles)
	case whole && hasEnding(name, agentFolders):
		in.doubt = cmp.Or(in.doubt, settingsChange)
	case !recursive || path.Base(name) != ".env": // As a folder, it is a Python environment.
		in.write(name)
	}
}
