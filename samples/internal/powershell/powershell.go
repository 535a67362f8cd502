// Package powershell lets the samples' rules for bash judge a PowerShell command.
package powershell

import (
	"slices"
	"strings"
)

// cmdlets lists, for a program, the cmdlets and aliases that do the same to files.
var cmdlets = [][2]string{
	{"rm", "remove-item ri rm del erase rd rmdir"},
	{"tee", "set-content sc add-content ac clear-content clc out-file tee-object tee new-item ni export-csv"},
	{"cp", "copy-item cpi cp copy"},
	{"mv", "move-item mi mv move rename-item rni ren"},
	{"cd", "set-location sl cd chdir push-location pushd"},
	{"ls", "get-childitem gci ls dir get-item gi test-path"},
	{"cat", "get-content gc cat type select-string sls select-object measure-object"},
	{"echo", "write-output write-host echo"},
	{"pwd", "get-location gl pwd"},
	{"mkfs /dev/sda", "format-volume clear-disk"},
}

const (
	// valued are the parameters whose value is no path.
	valued = "-value -inputobject -encoding -itemtype -filter -include -exclude -erroraction -pattern -width"
	// runners run their arguments as a command.
	runners    = "invoke-expression iex pwsh pwsh.exe powershell powershell.exe"
	maxNesting = 8
)

// AsBash returns a bash script that would do the same to files as a PowerShell
// command, as far as its words show. It is for reading, never for running. Every
// block and bracket counts as run, and a variable other than the home is unknown.
func AsBash(command string) string { return translate(plainMarks.Replace(command), 0) }

func translate(command string, depth int) string {
	if depth > maxNesting {
		return "unknown\n"
	}
	s := scanner{rest: command}
	s.scan()
	var script strings.Builder
	for _, statement := range s.statements {
		if len(statement.words)+len(statement.outputs) == 0 {
			continue
		}
		if statement.piped {
			script.WriteString(" | ")
		} else {
			script.WriteString("\n")
		}
		script.WriteString(statement.asBash(depth))
		for _, output := range statement.outputs {
			script.WriteString(" >" + output.bash)
		}
	}
	for _, embedded := range s.embedded {
		script.WriteString("\n" + translate(embedded, depth+1))
	}
	return script.String()
}

func oneOf(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

func (s statement) asBash(depth int) string {
	words := s.words
	if len(words) > 2 && words[1].text == "=" {
		words = words[2:]
	}
	if len(words) == 0 {
		return "true"
	}
	name, args := strings.ToLower(words[0].text), words[1:]
	if oneOf(name, runners) {
		for len(args) > 0 && strings.HasPrefix(args[0].text, "-") {
			args = args[1:]
		}
		// It may run more than can be seen, so it never counts as a command that only reads.
		return "{ unknown\n" + translate(join(args, func(w word) string { return w.text }), depth+1) + "\n}"
	}
	i := slices.IndexFunc(cmdlets, func(row [2]string) bool { return oneOf(name, row[1]) })
	if i < 0 {
		return join(words, func(w word) string { return w.bash })
	}
	program := cmdlets[i][0]
	paths, recursive := pathsIn(args)
	switch {
	case program == "tee" && len(paths) > 1:
		paths = paths[:1] // The rest is what it writes.
	case program == "rm" && recursive:
		program = "rm -r"
	}
	if s.piped && len(paths) == 0 && cmdlets[i][0] == "rm" {
		program = "xargs " + program
	}
	return program + " " + join(paths, func(w word) string { return w.bash })
}

// pathsIn lists a cmdlet's paths: those that -Path names, then the unnamed, then any destination.
func pathsIn(args []word) (paths []word, recursive bool) {
	var named, destination []word
	for i := 0; i < len(args); i++ {
		parameter, attached, hasValue := strings.Cut(args[i].text, ":")
		// A parameter's name may be cut short, and has no letter case.
		is := func(names string) bool {
			begins := func(name string) bool { return strings.HasPrefix(name, strings.ToLower(parameter)) }
			return slices.ContainsFunc(strings.Fields(names), begins)
		}
		takeValue := func() []word {
			if hasValue {
				return []word{{attached, withVariables(attached)}}
			}
			i++
			return args[min(i, len(args)):min(i+1, len(args))]
		}
		switch {
		case !strings.HasPrefix(parameter, "-"):
			paths = append(paths, args[i])
		case is("-recurse -rf"):
			recursive = true
		case is("-force"):
		case is("-path -literalpath -filepath -name"):
			named = append(named, takeValue()...)
		case is("-destination -newname"):
			destination = takeValue()
		case is(valued):
			takeValue()
		}
	}
	return slices.Concat(named, paths, destination), recursive
}

func join(words []word, spelling func(word) string) string {
	spelled := make([]string, len(words))
	for i, w := range words {
		spelled[i] = spelling(w)
	}
	return strings.Join(spelled, " ")
}
