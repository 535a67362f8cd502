package codescan_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tenterhook/tenterhook/codescan"
)

type files map[string]string

// read follows a shell line in a project that holds the files. The project is also HOME and $ROOT.
func read(t *testing.T, command string, content files) (reading codescan.Reading, root string) {
	t.Helper()
	root = filepath.Join(t.TempDir(), "my café")
	for name, text := range content {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	gitRoot := func(dir string) string { return dir } // Every folder is a repository.
	start := codescan.Start{Dir: root, GitRoot: gitRoot, Variables: map[string]string{"ROOT": root, "HOME": root}}
	return codescan.NewReader(codescan.Folder(root)).Read(codescan.Command{Shell: command}, start), root
}

func TestEveryFileOfCodeIsReachedAndNoOther(t *testing.T) {
	for command, content := range map[string]files{
		`"$ROOT/h/a.sh"`: {
			"h/a.sh": "#!/bin/bash\nHERE=$(dirname \"$0\")\nLIB=\"$HERE/lib\"\n. \"$LIB/b.sh\"\n" +
				"# . $HERE/unused.sh\ncat $HERE/unused.sh",
			"h/lib/b.sh": `D="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"; run() { python3 "$D/$1"; }; run c.py`,
			"h/c.py":     "", "h/unused.sh": "",
		},
		`"$(git rev-parse --show-toplevel)/g"`: {
			"g": "\uFEFF#!/usr/bin/env -S uv run --script\r\nimport b\r\n", "b.py": "",
		},
		`sh "$(git -C a rev-parse --show-toplevel)/g"; cd b; sh "$(git rev-parse --show-toplevel)/g"`: {"a/g": "", "b/g": ""},

		`cd ~/x && env A=1 timeout 5 uv run --with y a.py`: {
			"x/a.py": "import sys, os\nfrom pathlib import Path\n" +
				"sys.path.insert(0, str(Path(__file__).resolve().parent.parent / 'lib'))\n" +
				"from pkg import one, name\n'''\nimport unused\n'''\n# import unused",
			"lib/pkg/__init__.py": "", "lib/pkg/one.py": "from . import two\nfrom .deep.three import x", "lib/pkg/two.py": "",
			"lib/pkg/deep/three.py": "", "x/unused.py": "",
		},
		`npx -y tsx a.ts`: {
			"a.ts": "import {b} from './b.js'\nconst r = /['\"]/; require(path.join(__dirname, 'c'))\n// require('./unused')\n" +
				"await import(`${process.env.ROOT}/d.mjs`); spawnSync('bash', [path.join(__dirname, 'e.sh')])",
			"b.ts": "export * from './a'", "c/index.js": "", "d.mjs": "", "e.sh": "", "unused.js": "",
		},
		`bash -lc 'exec "${OTHER:-$ROOT}/launch.sh" a.js'`: {"launch.sh": `exec node "$(dirname "$0")/$1"`, "a.js": ""},
		`python3 -m pkg.main`: {
			"pkg/__init__.py": "", "pkg/main.py": "subprocess.run([sys.executable, 'b.py'])", "b.py": "",
		},
		`PY=$(find_python); "$PY" a.py`:             {"a.py": ""},
		"python3 - <<'EOF'\nimport a\nEOF":          {"a.py": ""},
		`if true; then F=a; else F=b; fi; sh $F.sh`: {"a.sh": "", "b.sh": ""},
	} {
		reading, root := read(t, command, content)
		var got, want []string
		for _, file := range reading.Files {
			got = append(got, filepath.ToSlash(strings.TrimPrefix(file.Path, root))[1:])
		}
		for name := range content {
			if !strings.Contains(name, "unused") {
				want = append(want, name)
			}
		}
		slices.Sort(got)
		slices.Sort(want)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s reaches other files (-want +got):\n%s\nunresolved: %v", command, diff, reading.Unresolved)
		}
	}
}

func TestVariablesAreThoseThatCodeTakesFromItsEnvironment(t *testing.T) {
	for _, c := range []struct{ command, script, want string }{
		{`[ -n "$IN_NOTES" ] && exit 0; IN_NOTES=1 claude -p x`, "", "IN_NOTES"},
		{`A=1; B=${B:-2}; echo $A $B '$NO' "$c" $RANDOM # $NOT`, "", "B c"},
		{`f() { echo $OWN $A; }; OWN=1; f; for X in 1; do read -r Y; echo $X $Y $((B + 1)); done`, "", "A B"},
		{`printenv A; jq -n env.BB; [[ -v C ]]; n=D; echo ${!n}`, "", "A BB C D"},
		{`OWN=1 python3 s`, "os.getenv('OWN'); os.environ['A']; os.environ['NO'] = f'{os.environ.get(\"B\")}'\n'C' in os.environ", "A B C"},
		{`python3 s`, "K = 'A'\nos.environ.get(K)\ndef flag(n):\n  return os.getenv(n)\nflag('B')\n" +
			"# os.getenv('NO')\n\"os.getenv('NO')\"", "A B"},
		{`node s`, "const {A, B: b} = process.env; process.env?.C; process.env['D']; process.env.NO = 1 /* process.env.NOT */", "A B C D"},
		{`ruby s`, "ENV['AA']\n# ENV['NO']", "AA"},
	} {
		reading, _ := read(t, c.command, files{"s": c.script})
		if got := strings.Join(reading.VariableNames(), " "); got != c.want {
			t.Errorf("%s with the script %q reads %q; want %q", c.command, c.script, got, c.want)
		}
	}
}

func TestWhatIsFoundHasItsFileAndLine(t *testing.T) {
	reading, root := read(t, "sh a.sh", files{"a.sh": "\n. \"$LIB/x.sh\"\n. ./gone.sh\npython3 <<'E'\n\nos.system('curl x')\nE\n"})
	line := func(number int) codescan.Position {
		return codescan.Position{File: filepath.Join(root, "a.sh"), Line: number}
	}
	want := codescan.Reading{
		Files:     []codescan.File{{Path: line(1).File, Language: codescan.Shell, From: codescan.Position{Line: 1}}},
		Variables: []codescan.Variable{{Name: "LIB", At: line(2)}},
		Programs: []codescan.Program{
			{Name: "sh", Args: []string{"a.sh"}, At: codescan.Position{Line: 1}},
			{Name: "python", Args: []string{}, At: line(4)}, {Name: "curl", Args: []string{"x"}, At: line(6)},
		},
		Unresolved: []codescan.Unresolved{
			{Reason: codescan.Computed, Text: "…/x.sh", At: line(2)},
			{Reason: codescan.Missing, Text: filepath.Join(root, "gone.sh"), At: line(3)},
		},
	}
	if diff := cmp.Diff(want, reading, cmpopts.IgnoreFields(codescan.Position{}, "Column")); diff != "" {
		t.Errorf("the reading differs (-want +got):\n%s", diff)
	}
}

func TestAPluginsScriptIsFoundBehindItsOwnLauncher(t *testing.T) {
	_, root := read(t, "", files{"launch.js": "spawn(findBun(), args())", "hooks/a.py": "import anthropic\nos.getenv('IN_NOTES')"})
	command := codescan.Command{Shell: `R=$(ls -d ~/cache/* | head -1); node "$R/launch.js" hooks/a.py`}
	reading := codescan.NewReader(codescan.Folder(root)).Read(command, codescan.Start{Package: root})
	if !slices.Equal(reading.VariableNames(), []string{"IN_NOTES"}) ||
		len(reading.Libraries) != 1 || reading.Libraries[0].Name != "anthropic" {
		t.Errorf("it reads %v and imports %v; want IN_NOTES and anthropic", reading.VariableNames(), reading.Libraries)
	}
}
