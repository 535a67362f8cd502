package main

import (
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
	"printf": "-v", "test": "-v", "[": "-v", "ps": "",
	"sort": "-o --output --compress-program", "tree": "-o -R", "file": "-C --compile", "rg": "--pre --hostname-bin",
	"find": "-delete -exec -execdir -ok -okdir -fls -fprint -fprint0 -fprintf",
	"git":  "--output --ext-diff -O --open-files-in-pager",
}

const (
	gitReaders = "status log diff show blame grep ls-files ls-tree rev-parse rev-list describe shortlog merge-base cat-file show-ref for-each-ref"
	// gitListers read only as long as they are given nothing but gitListOptions.
	gitListers, gitListOptions = "branch tag remote", "-a -r -v -vv --list --all --show-current"
	devices                    = "/dev/null /dev/stdout /dev/stderr /dev/tty /dev/fd/1 /dev/fd/2"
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
		for len(args) > 1 && oneOf(args[0], "--no-pager -C") {
			if args[0] == "-C" {
				args = args[1:]
			}
			args = args[1:]
		}
		if slices.Equal(args, []string{"stash", "list"}) || slices.Equal(args, []string{"reflog"}) {
			return true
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
