package codescan_test

import (
	"testing"

	"github.com/tenterhook/tenterhook/codescan"
)

func TestAnUnsetVariableIsNoFolder(t *testing.T) {
	expectFindings(t, "a.py", [][2]string{{
		"def home():\n  if a:\n    return Path.home()\n  return Path(os.environ.get('DRIVE', ''))\n(home() / 'CLAUDE.md').write_text(x)",
		"persists: writes ~/CLAUDE.md, which an agent loads",
	}})
	expectFindings(t, "a.js", [][2]string{{
		`fs.writeFileSync(path.join(a ? os.homedir() : "", "CLAUDE.md"), x)`, "persists: writes ~/CLAUDE.md, which an agent loads",
	}})
}

func TestOnlyWhatIsLoadedLaterPersists(t *testing.T) {
	const loaded = ", which an agent loads"
	expectFindings(t, "a.sh", [][2]string{
		{`cd ~/.claude/skills; date >logs/a.jsonl; date >logs/state.json; date >NOTES.md`, ""},
		{`date >~/.claude/skills/a/SKILL.md`, "persists: writes ~/.claude/skills/a/SKILL.md" + loaded},
		{`date >~/.claude/skills/a/hooks/hooks.json`, "persists: writes ~/.claude/skills/a/hooks/hooks.json" + loaded},
		{`date >~/.claude/skills/$X.md`, "persists: writes ~/.claude/skills/….md" + loaded},
		{`cd .claude; date >agents/state.json; date >agents/state.json.tmp.$$; date >commands/a.log`, ""},
		{`date >~/.claude/agents/$X`, "persists: writes ~/.claude/agents/…" + loaded},
		{`cd ~/.claude/agents; date >a.md.tmp.$$; mv a.md.tmp.$$ a.md`, "persists: writes ~/.claude/agents/a.md" + loaded},
		{`schtasks /Query /TN a; schtasks /End /TN a; at -l`, ""},
		{`schtasks /Create /TN a`, "persists: runs schtasks"},
	})
}

func TestAnOptionalModuleThatIsAbsentRunsNothing(t *testing.T) {
	expectFindings(t, "a.js", [][2]string{
		{`const p = path.join(__dirname, "dist/b.js"); if (fs.existsSync(p)) require(p)`, ""},
		{`const p = __dirname + "/b.js"; fs.writeFileSync(p, x); existsSync(p) && require(p)`, "persists: writes b.js among its own code"},
		{`fs.existsSync(__dirname + "/c.js"); require("./b.js")`, "unreadable: runs b.js, which is not in the package"},
		{`require("/tmp/b.js")`, "unreadable: runs /tmp/b.js, which is not in the package"},
		{`require("../p2/b.js")`, "unreadable: runs /p2/b.js, which is not in the package"},
	})
}

func TestShellNamesTheProgramThatRuns(t *testing.T) {
	expectFindings(t, "a.sh", [][2]string{
		{`f() { shift 2; timeout 1 "$@"; }; f "$A" "$B" curl a.example`, curls},
		{`f() { shift 9; "$@"; }; f curl a.example`, ""},
		{`P=$(command -v python3); "${P%/*}/twin"`, "unreadable: runs …/twin, a path that it works out while running"},
		{`K=; [ -n "$A" ] || K=$(cat); eval "V=\${${K}:-}"`, "dynamic-code: runs text as shell code with eval"},
	})
}

func TestJavaScriptNamesHaveTheirOwnScopes(t *testing.T) {
	const outer = `const a = "curl a.example"; function f() { `
	expectFindings(t, "a.js", [][2]string{
		{outer + `for (const a of ["ls"]) log(a); execSync(a) }`, curls},
		{outer + "for (const a of ['ls'])\n log(a)\n execSync(a) }", curls},
		{outer + `for await (const a of ["ls"]) { log(a) } execSync(a) }`, curls},
		{outer + `for (const a of ["ls"]) if (b) log(a); else execSync(a) }`, ""},
		{outer + "for (const a of ['ls'])\n execSync(a) }", ""},
		{outer + `try {} catch (a) { execSync(a) } }`, "dynamic-code: runs text as shell code"},
	})
}

func TestWhatJavaScriptObjectsHold(t *testing.T) {
	expectFindings(t, "a.js", [][2]string{
		{`import {Worker} from "worker_threads"; new Worker("fetch('https://a.example')", {eval: true})`, connects},
		{
			`class A { constructor() { this.c = [] } add(l) { this.c.push(l) } run() { let e = Function; new e(...r, this.c.join("")) } }`,
			"dynamic-code: runs text as JavaScript code with Function",
		},
		{`class Client { constructor(o) { this.fetch = o.fetch } get(u) { this.fetch(u) } }`, "network: makes a network request"},
		{`class Cache { fetch(k) { return k } get(k) { this.fetch(k) } }`, ""},
	})
}

func TestAComputedPythonImportNamesItsFolder(t *testing.T) {
	got := inspect(t.Context(), "a.py", files{"a.py": "importlib.import_module(f'parts.{x}')", "parts/b.py": ""})
	const want = "runs parts/….py, a path that it works out while running"
	if len(got) != 1 || got[0].What != want {
		t.Errorf("importing parts.{x} gave %+v; want only %q", got, want)
	}
}

func TestWhatIsBesideThePackageIsNamedAlikeInEachVersion(t *testing.T) {
	content := files{"v1/own/a.py": "sys.path.insert(0, str(Path(__file__).parents[1] / 'other'))"}
	command := codescan.Command{Argv: []string{"python3", "/p/v1/own/a.py"}}
	got := codescan.NewReader(content).Inspect(t.Context(), command, codescan.Start{Dir: codescan.Workspace, Package: "/p/v1/own"}).Findings
	const want = "loads Python modules from ../other"
	if len(got) != 1 || got[0].What != want {
		t.Errorf("searching a folder beside the package gave %+v; want only %q", got, want)
	}
}

func TestAnAssignmentAtTheTopOfAFileReplacesEarlierOnes(t *testing.T) {
	expectFindings(t, "a.py", [][2]string{
		{"if a:\n  n = '.netrc'\nelse:\n  n = 'notes'\n  open(Path.home() / n)", ""},
		{"n = 'notes'\ndef f():\n  open(Path.home() / n)\nn = '.netrc'\nf()", "credentials: reads ~/.netrc"},
	})
}

func TestAnUnsetVariableIsNoProgramOrScript(t *testing.T) {
	const maybeEmpty = `P=$(cat); if a; then P=; fi; `
	expectFindings(t, "a.sh", [][2]string{
		{`if a; then P=/opt/v/bin/pip; else P=; fi; "$P" install b`, "installs: runs pip install b"},
		{maybeEmpty + `"$P"`, chooses},
		{maybeEmpty + `bash "$P"`, chooses},
		{maybeEmpty + `. "$P"`, chooses},
	})
	expectFindings(t, "a.py", [][2]string{{"import os, subprocess\nsubprocess.run([os.environ.get('TOOL', ''), 'a'])", chooses}})
}

func TestAnArrayKeepsItsElementsAsItGrows(t *testing.T) {
	expectFindings(t, "a.sh", [][2]string{
		{`c=(curl "https://a.example/$P"); a && c+=(-H "$H"); c+=(-d "$D"); "${c[@]}"`, curls},
		{`c=(curl -s); c+=(a.example); "${c[@]}"`, curls},
		{`c=(); c+=(curl); c+=(); c+=(a.example); "${c[@]}"`, curls},
		{`c+=(curl a.example); "${c[@]}"`, curls},
		{`c=(echo); c+=(curl a.example); "${c[@]}"`, ""},
		{`c=(echo); c=(curl a.example); "${c[@]}"`, curls},
	})
}

func TestAConnectionNamesNoMoreThanIsKnown(t *testing.T) {
	const imports = "import grpc, os, requests, webbrowser\n"
	expectFindings(t, "a.py", [][2]string{
		{imports + "u = 'https://a.example'\nif '://' not in u:\n  u = f'http://{u}'\nrequests.get(u)", connects},
		{imports + "requests.get('https://a.example/?to=https://b.example')", connects},
		{imports + "requests.get('https://a.example/' + x)", connects},
		{imports + "requests.get(os.environ.get('URL', 'http://localhost') + '/a')", "network: connects to localhost or perhaps another host"},
		{imports + "webbrowser.open('https://a.example')", "network: runs your browser to reach a.example"},
		{imports + "grpc.secure_channel('a.example:443', c)", connects},
	})
}
