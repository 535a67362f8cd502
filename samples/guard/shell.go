package main

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// inspector follows a command line as a shell would, without running it. It
// tracks the working directory, variables, and the text that flows through pipes.
type inspector struct {
	places
	dir string
	// vars holds every value that a variable may have; a loop gives it several.
	vars map[string][]string
	// denial is the first reason to refuse, and doubt the first to ask.
	denial, doubt string
	// depth and budget bound what a line that expands itself can cost.
	depth, budget int
}

const maxDepth, maxExpansion = 32, 48 << 20

func newInspector(p places) *inspector {
	return &inspector{places: p, dir: p.workspace, vars: map[string][]string{"HOME": {p.home}}, budget: maxExpansion}
}

func (in *inspector) deny(reason string) { in.denial = cmp.Or(in.denial, reason) }

// afford reports whether there is budget left for n more bytes of work.
func (in *inspector) afford(n int) bool {
	if in.budget -= n; in.budget < 0 || in.depth > maxDepth {
		in.deny("this command expands too far to be checked")
	}
	return in.denial == ""
}

// script inspects shell source. Like the methods below, it takes the text on
// stdin and returns the text on stdout, as far as they can be known.
func (in *inspector) script(source, stdin string) string {
	var stmts []*syntax.Stmt
	if !in.afford(len(source)) {
		return unknown
	}
	// A shell runs the lines that come before a syntax error.
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(source)) {
		if err != nil {
			in.doubt = cmp.Or(in.doubt, "this command cannot be checked, since it is not valid bash: "+err.Error())
		} else {
			stmts = append(stmts, stmt)
		}
	}
	return in.sequence(stmts, stdin)
}

func (in *inspector) sequence(stmts []*syntax.Stmt, stdin string) string {
	var stdout strings.Builder
	for _, stmt := range stmts {
		stdout.WriteString(in.statement(stmt, stdin))
	}
	return stdout.String()
}

// subshell undoes any cd when the function that it returns is called.
func (in *inspector) subshell() (leave func()) {
	dir := in.dir
	return func() { in.dir = dir }
}

func (in *inspector) statement(stmt *syntax.Stmt, stdin string) string {
	if !in.afford(len(stdin)) {
		return ""
	}
	for _, redirect := range stmt.Redirs {
		stdin = in.redirect(redirect, stdin)
	}
	switch cmd := stmt.Cmd.(type) {
	case nil:
		return ""
	case *syntax.CallExpr:
		for _, assign := range cmd.Assigns {
			in.assign(assign)
		}
		return in.run(in.words(cmd.Args), stdin)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			return in.statement(cmd.Y, in.statement(cmd.X, stdin))
		}
		return in.sequence([]*syntax.Stmt{cmd.X, cmd.Y}, stdin)
	case *syntax.Subshell:
		defer in.subshell()()
		return in.sequence(cmd.Stmts, stdin)
	}
	return in.within(stmt.Cmd, stdin)
}

// within inspects all that a node holds, as if every branch were taken.
func (in *inspector) within(node syntax.Node, stdin string) string {
	var stdout strings.Builder
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			stdout.WriteString(in.statement(node, stdin))
		case *syntax.Assign:
			in.assign(node)
		case *syntax.WordIter:
			in.vars[node.Name.Value] = in.words(node.Items)
		case *syntax.Word:
			in.expand(node.Parts, false)
		default:
			return true
		}
		return false
	})
	return stdout.String()
}

func (in *inspector) assign(assign *syntax.Assign) {
	values := []string{unknown}
	if assign.Value != nil {
		values = in.expand(in.tilde(assign.Value.Parts), false)
	} else if assign.Array != nil {
		values = nil
		for _, element := range assign.Array.Elems {
			if element.Value != nil {
				values = append(values, in.words([]*syntax.Word{element.Value})...)
			}
		}
	}
	if assign.Name != nil && !assign.Naked {
		in.vars[assign.Name.Value] = values
	}
}

// redirect judges a write, and returns what stdin now holds.
func (in *inspector) redirect(r *syntax.Redirect, stdin string) string {
	targets := in.words([]*syntax.Word{r.Word})
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if r.Hdoc == nil {
			return ""
		}
		if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
			return r.Hdoc.Lit() // A quoted delimiter turns expansion off.
		}
		return strings.Join(in.expand(r.Hdoc.Parts, true), "\n")
	case syntax.WordHdoc:
		return strings.Join(targets, " ")
	case syntax.RdrIn, syntax.DplIn:
		return unknown
	}
	for _, target := range targets {
		in.write(target)
	}
	return stdin
}
