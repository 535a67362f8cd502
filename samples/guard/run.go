package main

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// wrappers run the command that follows their options. Each lists the options
// that take a value.
var wrappers = map[string]string{
	"sudo":    "-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir",
	"doas":    "-u -C",
	"env":     "-u -C -S --unset --chdir --split-string",
	"timeout": "-s -k --signal --kill-after",
	"nice":    "-n --adjustment",
	"ionice":  "-c -n",
	"stdbuf":  "-i -o -e",
	"time":    "-f -o",
	"exec":    "-a",
	"npx":     "-p --package",
	"bunx":    "-p --package",
	"command": "", "builtin": "", "nohup": "", "setsid": "", "busybox": "", "caffeinate": "",
}

// run inspects one simple command.
func (in *inspector) run(argv []string, stdin string) string {
	in.depth++
	defer func() { in.depth-- }()
	if len(argv) == 0 || !in.afford(len(argv)) {
		return ""
	}
	name, args := strings.TrimSuffix(strings.ToLower(path.Base(argv[0])), ".exe"), argv[1:]
	if valued, wraps := wrappers[name]; wraps {
		return in.unwrap(name, parseLeading(args, valued), stdin)
	}
	switch name {
	case "sh", "bash", "zsh", "dash", "ksh", "ash":
		return in.shell(parseLeading(args, "-o -O --rcfile"), stdin)
	case "su", "runuser", "flock":
		return in.script(parse(args, "-c --command").value("-c --command"), stdin)
	case "eval":
		return in.script(strings.Join(args, " "), stdin)
	case "trap":
		return in.script(parse(args, "").operand(0), "")
	case "watch":
		return in.script(strings.Join(parseLeading(args, "-n --interval").operands, " "), "")
	case "xargs":
		return in.xargs(parseLeading(args, "-I -J -n -P -L -s -d -E -a --max-args --max-procs --delimiter"), stdin)
	case "find":
		return in.find(args)
	case "cd", "pushd":
		in.dir = in.resolve(cmp.Or(parse(args, "").operand(0), in.home))
		return ""
	case "read":
		for _, variable := range parse(args, "-d -p -t -u -n").operands {
			in.vars[variable] = strings.Split(cmp.Or(strings.TrimSpace(stdin), unknown), "\n")
		}
		return ""
	}
	in.applyRules(name, args)
	return in.output(name, args, stdin)
}

func (in *inspector) unwrap(name string, a arguments, stdin string) string {
	command := a.operands
	switch {
	case name == "command" && a.has("-v -V"):
		return a.operand(0)
	case name == "timeout" && len(command) > 0:
		command = command[1:]
	case name == "env" || name == "sudo":
		command = slices.Concat(strings.Fields(a.value("-S --split-string")), command)
		for len(command) > 0 && (command[0] == "-" || strings.Contains(command[0], "=")) {
			command = command[1:]
		}
		if dir := a.value("-C -D --chdir"); dir != "" {
			defer in.subshell()()
			in.dir = in.resolve(dir)
		}
		if len(command) == 0 && name == "sudo" && a.has("-s -i") {
			command = []string{"sh"}
		}
	}
	return in.run(command, stdin)
}

func (in *inspector) shell(a arguments, stdin string) string {
	defer in.subshell()()
	switch {
	case a.has("-n"):
		return ""
	case a.has("-c") && len(a.operands) > 0:
		for i, value := range a.operands[1:] {
			in.vars[strconv.Itoa(i)] = []string{value}
		}
		in.vars["@"] = a.operands[min(2, len(a.operands)):]
		return in.script(a.operand(0), stdin)
	case len(a.operands) == 0 || a.has("-s") || oneOf(a.operand(0), "- /dev/stdin"):
		return in.script(stdin, "")
	}
	return unknown
}

func (in *inspector) xargs(a arguments, stdin string) string {
	items := strings.Fields(cmp.Or(stdin, unknown))
	if a.has("-I -J -i --replace") {
		return in.runForEach(a.operands, cmp.Or(a.value("-I -J --replace"), "{}"), items)
	}
	if len(a.operands) == 0 {
		return stdin
	}
	return in.run(slices.Concat(a.operands, items), "")
}

// runForEach inspects a command once for each item put in for its placeholder.
func (in *inspector) runForEach(command []string, placeholder string, items []string) string {
	for _, item := range items {
		argv := make([]string, len(command))
		for i, arg := range command {
			if !in.afford(len(arg) + strings.Count(arg, placeholder)*len(item)) {
				return unknown
			}
			argv[i] = strings.ReplaceAll(arg, placeholder, item)
		}
		in.run(argv, "")
	}
	return unknown
}

// narrowing are the tests with which find picks out some files.
const narrowing = "-name -iname -path -ipath -regex -iregex -mtime -mmin -atime -ctime -newer -size -empty -xtype -prune"

// find treats a search with no test on names, ages or sizes as all of its roots.
func (in *inspector) find(args []string) string {
	for len(args) > 0 && oneOf(args[0], "-H -L -P") {
		args = args[1:]
	}
	var found []string
	for len(args) > 0 && !strings.HasPrefix(args[0], "-") && !oneOf(args[0], "( !") {
		found, args = append(found, args[0]), args[1:]
	}
	if found == nil {
		found = []string{"."}
	}
	for i := range found {
		found[i] += "/" + everything
	}
	for ; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case oneOf(arg, "-name -iname") && len(args) > 1 && args[1] == "*":
		case oneOf(arg, "-name -iname") && len(args) > 1 && args[1] == ".git":
			found = []string{".git"}
		case oneOf(arg, "! -not") && len(args) > 2 && oneOf(args[1], "-name -iname -path -ipath"):
			args = args[2:] // All but a few files is nearly all.
		case oneOf(arg, narrowing), arg == "-type" && len(args) > 1 && !oneOf(args[1], "f d"):
			found = []string{unknown}
		case arg == "-delete":
			in.removeAll(found, true)
		case oneOf(arg, "-exec -execdir -ok -okdir"):
			end := slices.IndexFunc(args, func(arg string) bool { return oneOf(arg, "; +") })
			if end < 0 {
				end = len(args) - 1
			}
			in.runForEach(args[1:max(1, end)], "{}", found)
			args = args[end:]
		}
	}
	return strings.Join(found, "\n") + "\n"
}

// output is what a command prints, for the few whose output feeds another.
func (in *inspector) output(name string, args []string, stdin string) string {
	a := parseLeading(args, "")
	switch name {
	case "echo":
		if a.has("-e") {
			return decodeEscapes(strings.Join(a.operands, " ")) + "\n"
		}
		return strings.Join(a.operands, " ") + "\n"
	case "printf":
		if len(args) > 1 && strings.HasPrefix(args[0], "%s") {
			return strings.Join(args[1:], "\n") + "\n"
		}
		return decodeEscapes(a.operand(0))
	case "pwd":
		return in.dir + "\n"
	case "which":
		return "/bin/" + a.operand(0) + "\n"
	case "realpath", "readlink":
		return in.resolve(cmp.Or(a.operand(0), unknown)) + "\n"
	case "dirname":
		if strings.HasPrefix(a.operand(0), "/") {
			return path.Dir(a.operand(0)) + "\n"
		}
	case "ls":
		return cmp.Or(a.operand(0), ".") + "/*\n"
	case "git":
		if slices.Contains(args, "--show-toplevel") {
			return in.workspace + "\n"
		}
	case "tee":
		return stdin
	case "cat", "sort", "uniq":
		if len(a.operands) == 0 {
			return stdin
		}
	}
	return unknown
}
