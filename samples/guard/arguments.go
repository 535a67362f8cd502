package main

import (
	"slices"
	"strings"
)

// arguments is a command line taken apart as getopt would.
type arguments struct {
	// options maps each option, as -r or --force, to its value.
	options  map[string]string
	operands []string
}

// oneOf reports whether word is in a list separated by spaces.
func oneOf(word, list string) bool {
	for candidate := range strings.FieldsSeq(list) {
		if candidate == word {
			return true
		}
	}
	return false
}

// parse reads options anywhere on the line. Those in valued take a value.
func parse(args []string, valued string) arguments {
	a := arguments{options: map[string]string{}}
	for len(args) > 0 {
		var ended bool
		if args, ended = a.readOptions(args, valued); ended {
			break
		}
		if len(args) > 0 {
			a.operands, args = append(a.operands, args[0]), args[1:]
		}
	}
	a.operands = append(a.operands, args...)
	return a
}

// parseLeading reads options up to the first operand, where a command begins.
func parseLeading(args []string, valued string) arguments {
	a := arguments{options: map[string]string{}}
	a.operands, _ = a.readOptions(args, valued)
	return a
}

// readOptions returns the arguments after the options, and whether -- ended them.
func (a arguments) readOptions(args []string, valued string) (rest []string, ended bool) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		arg := args[0]
		if args = args[1:]; arg == "--" {
			return args, true
		}
		name, value, attached := strings.Cut(arg, "=")
		for i := 1; arg[1] != '-' && i < len(arg); i++ { // A cluster such as -rf.
			name, value, attached = "-"+arg[i:i+1], arg[i+1:], i+1 < len(arg)
			if oneOf(name, valued) {
				break
			}
			a.options[name] = ""
		}
		if !attached && oneOf(name, valued) && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		a.options[name] = value
	}
	return args, false
}

// has reports whether any of the named options is present.
func (a arguments) has(names string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool {
		_, present := a.options[name]
		return present
	})
}

// value returns the value of the first named option that has one.
func (a arguments) value(names string) string {
	for name := range strings.FieldsSeq(names) {
		if value := a.options[name]; value != "" {
			return value
		}
	}
	return ""
}

// operand returns the operand at an index, or "".
func (a arguments) operand(i int) string {
	if i < 0 || i >= len(a.operands) {
		return ""
	}
	return a.operands[i]
}

func (a arguments) hasOperand(words string) bool {
	return slices.ContainsFunc(a.operands, func(operand string) bool { return oneOf(operand, words) })
}
