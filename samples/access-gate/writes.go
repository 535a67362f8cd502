package main

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// Each of writers changes all its operands, and each of copiers its last.
	writers, copiers = "rm rmdir mv touch mkdir tee truncate shred unlink", "cp ln install rsync"
	wrappers         = "sudo env command nohup time timeout nice"
	maxNesting       = 8
)

// valued lists each program's options that take the next word, and outputs
// those of them that name where it writes.
var (
	valued = map[string]string{
		"sudo": "-u -g", "env": "-u", "nice": "-n", "timeout": "-s -k", "touch": "-r -d -t", "truncate": "-s -r", "mkdir": "-m", "install": "-m -o -g",
		"rsync": "-e --exclude --include --exclude-from", "sed": "-e -f", "perl": "-e",
	}
	outputs = map[string]string{
		"cp": "-t --target-directory", "ln": "-t --target-directory", "install": "-t --target-directory", "mv": "-t --target-directory",
		"curl": "-o --output", "wget": "-O --output-document -P",
	}
)

// writtenBy lists the paths that a command line plainly writes to.
func writtenBy(command, home string) []string {
	s := &script{home: home, dir: "."}
	s.run(command, 0)
	return s.written
}

type script struct {
	// dir follows cd, and is empty once it cannot be known.
	home, dir string
	written   []string
}

func (s *script) resolve(name string) string {
	switch {
	case path.IsAbs(slashed(name)):
		return name
	case s.dir == "" || name == "" || len(s.dir) > maxPath:
		return ""
	}
	return strings.TrimPrefix(s.dir+"/"+name, "./")
}

func (s *script) write(names ...string) {
	for _, name := range names {
		if name = s.resolve(name); name != "" && !oneOf(name, devices) {
			s.written = append(s.written, name)
		}
	}
}

func (s *script) run(command string, depth int) {
	file, err := parse(command)
	if err != nil || depth > maxNesting {
		return
	}
	// after holds, for each open node, what to do when its children are done.
	var after []func()
	syntax.Walk(file, func(node syntax.Node) bool {
		done, dir := func() {}, s.dir
		switch node := node.(type) {
		case nil:
			after[len(after)-1]()
			after = after[:len(after)-1]
			return true
		case *syntax.Subshell, *syntax.CmdSubst:
			done = func() { s.dir = dir }
		case *syntax.Stmt:
			for _, redirect := range node.Redirs {
				if target, _ := plain(redirect.Word, s.home); writesFile(redirect, target) {
					s.write(target)
				}
			}
		case *syntax.CallExpr:
			words, _ := wordsOf(node, s.home)
			done = func() { s.call(words, depth) }
		}
		after = append(after, done)
		return true
	})
}

// sortOut parts a program's arguments into its operands and the values of its output options.
func sortOut(program string, args []string) (operands, written []string) {
	for ; len(args) > 0; args = args[1:] {
		option, value, attached := strings.Cut(args[0], "=")
		if !isOption(args[0]) {
			operands = append(operands, args[0])
			continue
		}
		if !strings.HasPrefix(option, "--") && strings.Trim(strings.ToLower(option[1:]), "abcdefghijklmnopqrstuvwxyz") == "" {
			option = "-" + option[len(option)-1:] // The last of a cluster takes the value.
		}
		isOutput := oneOf(option, outputs[program])
		if !attached && len(args) > 1 && (isOutput || oneOf(option, valued[program])) {
			args = args[1:]
			value = args[0]
		}
		if isOutput && value != "-" {
			written = append(written, value)
		}
	}
	return operands, written
}

// unwrapped is the command that sudo, env and their like would run.
func unwrapped(words []string) []string {
	for wrapper := ""; len(words) > 0; words = words[1:] {
		switch word := words[0]; {
		case oneOf(word, wrappers):
			wrapper = word
		case oneOf(word, valued[wrapper]) && len(words) > 1:
			words = words[1:]
		case isOption(word), strings.Contains(word, "="), wrapper == "timeout" && strings.IndexAny(word, "0123456789") == 0:
		default:
			return words
		}
	}
	return nil
}

func (s *script) call(words []string, depth int) {
	if words = unwrapped(words); len(words) == 0 {
		return
	}
	program, args := path.Base(words[0]), words[1:]
	operands, written := sortOut(program, args)
	s.write(written...)
	switch {
	case program == "cd" && len(args) == 0:
		s.dir = s.home
	case oneOf(program, "cd pushd popd"):
		s.dir = s.resolve(append(operands, "")[0])
	case len(operands) == 0:
	case oneOf(program, "sh bash zsh") && hasOption(args, "-c"):
		dir := s.dir
		s.run(operands[0], depth+1)
		s.dir = dir
	case oneOf(program, writers):
		s.write(operands...)
	case oneOf(program, "chmod chown"):
		s.write(operands[min(1, len(operands)-1):]...) // The first is a mode, unless that looks like an option.
	case oneOf(program, copiers) && len(written) == 0 && len(operands) > 1:
		s.write(operands[len(operands)-1])
	case oneOf(program, "sed perl") && (hasOption(args, "-i") || hasOption(args, "--in-place")):
		s.write(editedFiles(operands, args)...)
	case program == "dd":
		for _, operand := range operands {
			if file, isOutput := strings.CutPrefix(operand, "of="); isOutput {
				s.write(file)
			}
		}
	}
}

// editedFiles leaves out the script, and the empty suffix that BSD's sed takes before it.
func editedFiles(operands, args []string) []string {
	if len(operands) > 2 && operands[0] == "" && slices.Contains(args, "-i") {
		operands = operands[1:]
	}
	if hasOption(args, "-e") || hasOption(args, "-f") {
		return operands
	}
	return operands[min(1, len(operands)-1):]
}
