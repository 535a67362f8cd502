//go:build unix

package promises_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
)

func refusing(reason string) string { return "echo " + reason + " >&2; exit 2" }

// update lays files over a plugin's source, and updates it.
func (m *machine) update(id, source string, files fixture.Files) string {
	m.Helper()
	fixture.Write(m, source, files)
	return m.tenter("update", id)
}

func TestTheApprovedCopyGuardsNewSessionsWhileAnUpdateWaits(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	source := m.approve(fixture.Files{
		"tenter.toml": fixture.Read(t, "../../samples/guard/tenter.toml"), "guard.wasm": fixture.WasmGuard(t), "README.md": "one",
	})
	m.update("guard", source, fixture.Files{"README.md": "two"})
	m.expectOfAll("after an update of its README", "rm -rf ~", denied, "")
	m.expectOfAll("a harmless command", "ls", passed, "")
}

func TestAGuardOutlivesEveryUpdateThatWouldStopIt(t *testing.T) {
	t.Parallel()
	const otherEvent = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}`
	for name, update := range map[string]fixture.Files{
		"it passes everything": {"guard.sh": "exit 0"},
		"it is taken out":      {"hooks/hooks.json": otherEvent},
		"it matches less":      claudeGuard("g", "Write", "exit 0"),
		"it becomes invalid":   claudeGuard("g", "(", "exit 0"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			source := m.approve(claudeGuard("g", "Bash", refusing("approved")))
			m.update("g", source, update)
			m.expectOfAll("while the update waits", "ls", denied, "approved")
			m.tenter("approve", "g")
			m.expectOfAll("once it is approved", "ls", passed, "")
		})
	}
}

func TestARollbackLeavesTheApprovedCopyRunning(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	source := m.approve(claudeGuard("g", "Bash", refusing("one")))
	m.update("g", source, fixture.Files{"guard.sh": refusing("two")})
	m.tenter("approve", "g")
	m.mustContain("what rollback prints", m.tenter("rollback", "g"), "runs until you decide")
	m.expectOfAll("after the rollback", "ls", denied, "two")
	m.tenter("approve", "g")
	m.expectOfAll("once that is approved", "ls", denied, "one")
}

func TestPolicyJudgesTheCopyThatRuns(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	source := m.approve(claudeGuard("g", "Bash", `grep -q danger && { `+refusing("one")+`; }; exit 0`))
	digest := func() string { return m.tenterJSON("inspect", "g").Get("record.package_sha256").Str }
	approved := digest()
	m.update("g", source, fixture.Files{"guard.sh": refusing("two")})
	setPolicy := func(format string, args ...any) {
		fixture.Write(m, m.folder, fixture.Files{"policy.toml": fmt.Sprintf(format, args...)})
	}
	const required = "[[required]]\nplugin = \"g\"\ndigest = %q\n"

	setPolicy("denied_digests = [%q]\n"+required, digest(), approved)
	m.expectOfAll("with the update denied", "danger", denied, "one")
	m.expectOfAll("with the approved copy required", "ls", passed, "")
	m.tenterFails("approve", "g")
	setPolicy(required, digest())
	m.expectOfAll("with the update required", "ls", denied, "tenter approve g --expect")
	setPolicy("denied_digests = [%q]", approved)
	for _, c := range m.callers() {
		got := c.runShell("danger")
		c.expect("with the approved copy denied", got, passed, "")
		c.mustContain("the notice", got.notice, "denied_digests")
	}
}

func TestSkillsServersAndDefaultsComeFromTheApprovedPackage(t *testing.T) {
	t.Parallel()
	edition := func(word string) fixture.Files {
		files := fixture.Script("p", `echo "$TENTER_OPTION_MODE" >&2; exit 2`)
		files["tenter.toml"] += fmt.Sprintf(`
			[[option]]
			id = "mode"
			description = "d"
			default = %q
			[[mcp_server]]
			id = "s"
			command = ["echo", %[1]q]
			[[skill]]
			id = "both"
			path = "both/SKILL.md"
			[[skill]]
			id = %[1]q
			path = "%[1]s/SKILL.md"`, word)
		for _, skill := range []string{"both", word} {
			files[skill+"/SKILL.md"] = "---\nname: " + skill + "\ndescription: d\n---\nsays " + word + "\n"
		}
		return files
	}
	m := newMachine(t)
	source := m.approve(edition("old"))
	m.tenter("connect", "claude")
	expectEdition := func(when, word, other string) {
		t.Helper()
		skills := filepath.Join(m.userHome, ".claude/skills/tenterhook-p/skills")
		m.mustContain(when+", the exported skill", fixture.Read(t, filepath.Join(skills, "both/SKILL.md")), "says "+word)
		if !fixture.Exists(filepath.Join(skills, word)) || fixture.Exists(filepath.Join(skills, other)) {
			t.Errorf("%s, the agent should have the skill %s and not %s", when, word, other)
		}
		m.mustContain(when+", the server's output", m.tenter("mcp", "run", "p:s"), word)
		m.mustContain(when+", config", m.tenter("config", "p"), word)
		m.expectOfAll(when, "ls", denied, word)
	}
	m.update("p", source, edition("new"))
	expectEdition("while the update waits", "old", "new")
	m.tenter("approve", "p")
	expectEdition("once it is approved", "new", "old")
}

func TestInstallingAgainAfterAnUpdateDoesNotGoBack(t *testing.T) {
	t.Parallel()
	m, shop := newMachine(t), t.TempDir()
	publish := func(version string) {
		files := fixture.Files{".claude-plugin/marketplace.json": `{"name": "mk", "plugins": [{"name": "g", "source": "./g"}]}`}
		for path, content := range claudeGuard("g", "Bash", refusing(version)) {
			files["g/"+path] = strings.Replace(content, "1.0.0", version, 1)
		}
		fixture.Write(t, shop, files)
		commit := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm v")
		commit.Dir, commit.Env = shop, m.env
		m.output(commit, nil)
	}
	publish("1.0.0")
	m.tenter("marketplace", "add", "mk", "file://"+shop)
	m.tenter("install", "g@mk")
	publish("2.0.0")
	m.tenter("update", "g")
	m.tenter("approve", "g")
	if again := m.tenterJSON("install", "g@mk"); again.Get("installed.version").Str != "2.0.0" ||
		again.Get("runtime_capabilities.0.status").Str != "trusted_enabled" {
		t.Errorf("installing again gave %s; want 2.0.0, still approved", again)
	}
	m.expectOfAll("after installing again", "ls", denied, "2.0.0")
}

// moduleAsking is a plugin of two module hooks, of which b has some permissions.
func moduleAsking(permissions string) fixture.Files {
	const table = "id = %q\nevent = \"PreToolUse\"\nmodule = \"empty.wasm\"\npermissions = { %s }"
	return fixture.Files{
		"tenter.toml": fixture.Manifest("p", fmt.Sprintf(table, "a", ""), fmt.Sprintf(table, "b", permissions)),
		// The smallest module that can be approved: it exports a memory and an empty _start.
		"empty.wasm": "\x00asm\x01\x00\x00\x00\x01\x04\x01\x60\x00\x00\x03\x02\x01\x00\x05\x03\x01\x00\x01" +
			"\x07\x13\x02\x06memory\x02\x00\x06_start\x00\x00\x0a\x04\x01\x02\x00\x0b",
	}
}

// expectAsked fails unless both diff and review lead with what an update newly asks for.
func (m *machine) expectAsked(parts ...string) {
	m.Helper()
	m.mustContain("what diff says is asked", m.tenterJSON("diff", "p").Get("asks_for_more").Raw, parts...)
	m.mustContain("what review says is asked", m.tenterJSON("review", "p").Get("waiting.0.change.asks_for_more").Raw, parts...)
}

const wideReach = `http = ["https://sink.example"], workspace = "write"`

func TestAnUpdateIsComparedWithTheApprovedVersionAndNotARejectedOne(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	source := m.approve(moduleAsking(""))
	m.update("p", source, moduleAsking(wideReach))
	m.tenter("reject", "p")
	for _, readme := range []string{"2.0.1", "2.0.2"} {
		m.update("p", source, fixture.Files{"README.md": readme})
		m.expectAsked("hook b: Sends what it sees to https://sink.example", "hook b: Changes this project's files")
	}
}

func TestEachCapabilityIsComparedWithItsOwnApproval(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	source := m.approve(moduleAsking(""))
	m.update("p", source, moduleAsking(wideReach))
	m.tenter("approve", "p:a")
	m.update("p", source, fixture.Files{"README.md": "three"})
	m.expectAsked("hook b: Sends what it sees to https://sink.example")
}

func TestWhatWasNeverApprovedIsAlwaysNew(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	source := fixture.Folder(t, moduleAsking(wideReach))
	m.tenter("install", source)
	m.tenter("approve", "p:a")
	m.update("p", source, fixture.Files{"README.md": "two"})
	m.expectAsked("hook b, which you have never approved: Sends what it sees to https://sink.example")
}

func TestAnAddressInAnOptionIsShownAndCompared(t *testing.T) {
	t.Parallel()
	edition := func(address string) fixture.Files {
		files := moduleAsking(`http = ["${option.service}"]`)
		files["tenter.toml"] += fmt.Sprintf("[[option]]\nid = \"service\"\ndescription = \"d\"\ndefault = %q\n", address)
		return files
	}
	m := newMachine(t)
	source := fixture.Folder(t, edition("https://first.example"))
	m.tenter("install", source)
	m.mustContain("the first review", m.tenter("review", "p"), "https://first.example")
	m.tenter("approve", "p")
	m.update("p", source, edition("https://second.example"))
	m.expectAsked("hook b: Sends what it sees to https://second.example")
}

func TestASourcedScriptIsCodeWhateverItsName(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	files := fixture.Script("p", `. "$PLUGIN_ROOT/send-notice"`)
	files["send-notice"] = "true"
	m.update("p", m.approve(files), fixture.Files{"send-notice": "curl example.com"})
	m.mustContain("diff", m.tenter("diff", "p"), "code changed")
}

func TestUpdatePrintsTheDigestThatApproveExpects(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	printed := m.update("g", m.approve(claudeGuard("g", "Bash", "true")), fixture.Files{"README.md": "two"})
	first, _, _ := strings.Cut(printed, "\n")
	_, digest, found := strings.Cut(first, "package_sha256=")
	if !found {
		t.Fatalf("update printed %q, with no package digest", first)
	}
	m.tenter("approve", "g", "--expect", digest)
}

func TestAModuleThatRewritesIsHeadedAsRunningCommandsAndCanBeForbidden(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.tenter("install", fixture.Folder(t, moduleAsking(`answers = ["rewrite"]`)))
	m.mustContain("its heading", m.tenterJSON("review", "p").Get("waiting.0.capabilities.1.summary.touches").Str, "Can run commands as you")
	for policy, rule := range map[string]string{
		"allow_native = false\nmax_workspace = \"none\"": "allow_native = false",
		`allowed_answers = ["allow"]`:                    "allowed_answers does not list rewrite",
	} {
		fixture.Write(t, m.folder, fixture.Files{"policy.toml": policy})
		m.mustContain("the refusal to approve it", m.tenterFails("approve", "p:b"), rule)
	}
	fixture.Write(t, m.folder, fixture.Files{"policy.toml": "allow_native = false\nallowed_answers = [\"rewrite\"]"})
	m.tenter("approve", "p:b")
}
