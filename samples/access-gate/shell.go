package main

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// readers maps a command that only reads to the options with which it would
// write, or run something else.
var readers = map[string]string{
	"ls": "", "cat": "", "head": "", "tail": "", "wc": "", "grep": "", "egrep": "", "cut": "", "tr": "", "nl": "", "diff": "", "cmp": "", "jq": "",
	"pwd": "", "cd": "", "echo": "", "true": "", "false": "", "which": "", "stat": "", "du": "", "df": "", "whoami": "", "uname": "",
	"basename": "", "dirname": "", "realpath": "", "readlink": "", "sha256sum": "",
	"sort": "-o --output --compress-program", "tree": "-o -R", "file": "-C --compile", "rg": "--pre --hostname-bin",
	"find": "-delete -exec -execdir -ok -okdir -fls -fprint -fprint0 -fprintf",
	"git":  "--output --ext-diff -O --open-files-in-pager",
}

const (
	gitReaders = "status log diff show blame grep ls-files ls-tree rev-parse rev-list describe shortlog merge-base"
	// gitListers read only as long as they are given nothing but gitListOptions.
	gitListers, gitListOptions = "branch tag remote", "-a -r -v -vv --list --all --show-current"
	devices                    = "/dev/null /dev/stdout /dev/stderr /dev/tty"
	// Each of writers changes all its operands, and each of copiers its last.
	writers, copiers = "rm rmdir mv touch mkdir tee truncate shred chmod chown unlink", "cp ln install rsync"
	wrappers         = "sudo env command nohup time"
	maxNesting       = 8
)

func parse(command string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(command), "")
}

// plain gives a word's text, or false if that depends on more than HOME.
func plain(word *syntax.Word, home string) (text string, known bool) {
	known = true
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.Word, *syntax.SglQuoted, *syntax.DblQuoted, *syntax.Lit:
		case *syntax.ParamExp:
			known = known && home != "" && node.Param != nil && node.Param.Value == "HOME"
		default:
			known = false
		}
		return known
	})
	// Braces make many words of one.
	if !known || syntax.SplitBraces(&syntax.Word{Parts: word.Parts}) {
		return "", false
	}
	fields, err := expand.Fields(&expand.Config{Env: expand.ListEnviron("HOME=" + home + "/")}, word)
	return strings.Join(fields, " "), err == nil
}

func writesFile(r *syntax.Redirect, target string) bool {
	switch r.Op {
	case syntax.RdrIn, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return false
	case syntax.DplOut:
		return strings.Trim(target, "0123456789-") != ""
	}
	return !oneOf(target, devices)
}

// onlyReads holds for a command line made of nothing but readers.
func onlyReads(command string) bool {
	file, err := parse(command)
	if err != nil {
		return false
	}
	reads := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Block, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.Redirect:
			target, known := plain(node.Word, "")
			reads = reads && known && !writesFile(node, target)
		case *syntax.CallExpr:
			words, known := wordsOf(node, "")
			reads = reads && known && len(words) > 0 && isReader(words[0], words[1:])
		default:
			reads = false
		}
		return reads
	})
	return reads
}

// wordsOf leaves a word empty where it is not known.
func wordsOf(call *syntax.CallExpr, home string) (words []string, allKnown bool) {
	allKnown = true
	for _, word := range call.Args {
		text, known := plain(word, home)
		words, allKnown = append(words, text), allKnown && known
	}
	return words, allKnown
}

func isReader(program string, args []string) bool {
	switch program {
	case "sed": // Only as in sed -n 10,20p file.
		return len(args) > 1 && args[0] == "-n" && strings.Trim(args[1], "0123456789,$") == "p" && !slices.ContainsFunc(args[2:], isOption)
	case "uniq": // Its second operand is a file to write.
		return !slices.ContainsFunc(args, func(arg string) bool { return !isOption(arg) || arg == "-" || arg == "--" })
	case "git":
		if len(args) > 0 && args[0] == "--no-pager" {
			args = args[1:]
		}
		lists := len(args) > 0 && oneOf(args[0], gitListers) && !slices.ContainsFunc(args[1:], func(arg string) bool { return !oneOf(arg, gitListOptions) })
		if !lists && (len(args) == 0 || !oneOf(args[0], gitReaders)) {
			return false
		}
	}
	refused, known := readers[program]
	return known && !slices.ContainsFunc(strings.Fields(refused), func(option string) bool { return hasOption(args, option) })
}

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") }

// hasOption also finds a letter in a cluster, and a long option that is cut short.
func hasOption(args []string, option string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		if strings.HasPrefix(arg, "--") {
			return len(name) > 2 && strings.HasPrefix(option, name)
		}
		return arg == option || isOption(arg) && len(option) == 2 && strings.Contains(arg, option[1:])
	})
}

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

func (s *script) call(words []string, depth int) {
	for len(words) > 0 && (oneOf(words[0], wrappers) || isOption(words[0]) || strings.Contains(words[0], "=")) {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	program, args := path.Base(words[0]), words[1:]
	operands := slices.DeleteFunc(slices.Clone(args), isOption)
	switch {
	case oneOf(program, "cd pushd popd"):
		s.dir = s.resolve(append(operands, "")[0])
	case len(operands) == 0:
	case oneOf(program, "sh bash zsh") && hasOption(args, "-c"):
		dir := s.dir
		s.run(operands[0], depth+1)
		s.dir = dir
	case oneOf(program, writers):
		s.write(operands...)
	case oneOf(program, copiers) && program != "rsync" && hasOption(args, "-t"):
		s.write(operands[0])
	case oneOf(program, copiers) && len(operands) > 1, program == "sed" && (hasOption(args, "-i") || hasOption(args, "--in-place")):
		s.write(operands[len(operands)-1])
	}
}
