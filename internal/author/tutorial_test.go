package author

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
)

// TestTutorial follows docs/authoring.md. A block with a title is a file to save.
// A console block has commands and their output, where … stands for any text and
// one space for any amount.
func TestTutorial(t *testing.T) {
	const end = "--end of a command--\n"
	script, commands, outputs := "set -e\n", []string{}, []string{}
	for _, block := range regexp.MustCompile("(?ms)^```(\\w+)(?: title=(\\S+))?\n(.*?)^```").FindAllStringSubmatch(fixture.Read(t, "../../docs/authoring.md"), -1) {
		if block[1] != "console" {
			script += fmt.Sprintf("cat >%s <<'END'\n%sEND\n", block[2], block[3])
			continue
		}
		for line := range strings.Lines(block[3]) {
			if command, is := strings.CutPrefix(line, "$ "); is {
				script, commands, outputs = script+command+"echo "+end, append(commands, command), append(outputs, "")
			} else {
				outputs[len(outputs)-1] += line
			}
		}
	}
	shell := exec.Command("sh", "-c", script)
	shell.Dir = t.TempDir()
	shell.Env = append(shell.Environ(), "GOPROXY=off", "TENTER_HOME="+fixture.Home(t), "PATH="+filepath.Dir(fixture.Program(t, "tenter"))+":"+os.Getenv("PATH"))
	printed, err := shell.CombinedOutput()
	if err != nil || len(commands) == 0 {
		t.Fatalf("%v\n%s", err, printed)
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for i, got := range strings.Split(string(printed), end)[:len(commands)] {
		if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(squeeze(outputs[i])), "…", ".*") + "$").MatchString(squeeze(got)) {
			t.Errorf("$ %sprinted:\n%sand the page has:\n%s", commands[i], got, outputs[i])
		}
	}
}
