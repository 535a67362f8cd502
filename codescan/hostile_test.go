package codescan_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/codescan"
)

// Each of these would overflow the stack, fill the memory or never end, if nothing bounded the reading.
func TestCodeThatNestsOrGrowsWithoutEndIsGivenUpOn(t *testing.T) {
	const many = 200_000
	for name, c := range map[string]struct{ command, script string }{
		"nested substitutions":      {"sh s", strings.Repeat("$(", many)},
		"a long chain":              {"sh s", strings.Repeat("a && ", many) + "a"},
		"a doubling variable":       {"sh s", "A=xxxxxxxx\n" + strings.Repeat("A=$A$A\n", 100) + `"$A"`},
		"a script that grows":       {"sh s", `sh s "$1a"; sh s "$1b"`},
		"an eval of itself":         {"sh s", `A='eval "$A"; eval "$A"'; eval "$A"`},
		"nested brackets":           {"python3 s", "x = " + strings.Repeat("(", many)},
		"nested templates":          {"node s", "x = " + strings.Repeat("`${", many) + strings.Repeat("(", many)},
		"a file that is very large": {"node s", strings.Repeat(" ", 9<<20)},
	} {
		t.Run(name, func(t *testing.T) {
			if reading, _ := read(t, c.command, files{"s": c.script}); len(reading.Unresolved) == 0 {
				t.Error("the reading does not say that it is incomplete")
			}
		})
	}
}

func TestAFolderHidesWhatALinkLeadsToOutside(t *testing.T) {
	outside, root := filepath.Join(t.TempDir(), "private.sh"), t.TempDir()
	if err := os.WriteFile(outside, []byte("echo $PRIVATE"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(outside, filepath.Join(root, "link.sh")); err != nil {
		t.Skipf("no links can be made here: %v", err)
	}
	command, start := codescan.Command{Shell: "sh link.sh"}, codescan.Start{Dir: root}
	inFolder := codescan.NewReader(codescan.Folder(root)).Read(command, start)
	onDisk := codescan.NewReader(codescan.Disk{}).Read(command, start)
	if len(inFolder.Variables) != 0 || len(onDisk.Variables) != 1 {
		t.Errorf("the folder shows %v and the disk %v; want PRIVATE from the disk alone", inFolder.Variables, onDisk.Variables)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("A=${B:-$(dirname \"$0\")}; for x in \"$@\"; do . \"${A%/*}/$x\"; done; ((C++)); cat <<E\n$D\nE")
	f.Add("from ..a import (b as c)\nsys.path.insert(0, str(Path(__file__).parents[1] / f'{os.environ[\"A\"]}'))")
	f.Add("const {A} = process.env; require(`${__dirname}/a`); spawn('sh', ['-c', /x/])")
	f.Fuzz(func(t *testing.T, text string) {
		for _, argv := range [][]string{{"sh", "-c", text}, {"python", "-c", text}, {"node", "-e", text}} {
			reading := codescan.NewReader(codescan.Folder("/nowhere")).Read(codescan.Command{Argv: argv}, codescan.Start{})
			for _, variable := range reading.Variables {
				if strings.ContainsAny(variable.Name, "= \n\x00") {
					t.Errorf("%s gave the variable %q, which is no name", argv[0], variable.Name)
				}
			}
		}
	})
}
