//go:build unix

package promises_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/internal/fixture"
)

// gitRepo is a repository that a test commits to.
type gitRepo struct {
	*machine
	dir string
}

// newRepo makes a repository. Those of one machine are in one folder, for relative addresses.
func (m *machine) newRepo(name string, files fixture.Files, initOptions ...string) gitRepo {
	r := gitRepo{machine: m, dir: filepath.Join(m.userHome, "my repos", name)}
	fixture.Write(m, r.dir, files)
	r.run(append([]string{"init", "-q"}, initOptions...)...)
	return r
}

func (r gitRepo) run(args ...string) string {
	r.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	command.Dir, command.Env = r.dir, r.env
	return strings.TrimSpace(r.output(command, nil))
}

// commit commits all that is in the folder, and returns the commit's hash.
func (r gitRepo) commit() string {
	r.run("add", ".")
	r.run("commit", "-qm", "change")
	return r.run("rev-parse", "HEAD")
}

func (r gitRepo) url() string { return "file://" + r.dir }

func (r gitRepo) addSubmodule(path, address, commit string) {
	_ = os.MkdirAll(filepath.Join(r.dir, path), 0o755)
	r.run("config", "-f", ".gitmodules", "submodule.name.of."+path+".path", path)
	r.run("config", "-f", ".gitmodules", "submodule.name.of."+path+".url", address)
	r.run("update-index", "--add", "--cacheinfo", "160000,"+commit+","+path)
}

func (r gitRepo) link(name, target string) {
	_ = os.MkdirAll(filepath.Dir(filepath.Join(r.dir, name)), 0o755)
	if err := os.Symlink(target, filepath.Join(r.dir, name)); err != nil {
		r.Fatal(err)
	}
}

// sourcingGuard is the plugin g in a folder, whose guard runs another file of its package.
func sourcingGuard(folder, script string) fixture.Files {
	files := fixture.Files{}
	for path, content := range claudeGuard("g", "Bash", `sh "$CLAUDE_PLUGIN_ROOT/`+script+`"`) {
		files[filepath.Join(folder, path)] = content
	}
	return files
}

// marketplaceOf lists plugins that are in folders of their own names under plugins/.
func marketplaceOf(files fixture.Files, names ...string) fixture.Files {
	var entries []string
	for _, name := range names {
		entries = append(entries, `{"name": "`+name+`", "source": "./plugins/`+name+`"}`)
	}
	files[".claude-plugin/marketplace.json"] = `{"name": "mk", "plugins": [` + strings.Join(entries, ", ") + `]}`
	return files
}

const deniesWhole = "echo it is whole >&2; exit 2"

// mustGuard installs the plugin g, which must have no warning and deny. It returns its digest.
func (m *machine) mustGuard(target string) string {
	m.Helper()
	installed := m.tenterJSON("install", target)
	if warnings := warningsIn(installed); warnings != "" {
		m.Errorf("installing %s warned: %s", target, warnings)
	}
	m.tenter("approve", "g")
	c := caller{machine: m, agent: "claude", program: "tenter", session: "s"}
	c.expect("installed from "+target, c.runShell("ls"), denied, "it is whole")
	m.tenter("remove", "g")
	return installed.Get("installed.package_sha256").Str
}

func warningsIn(installed gjson.Result) string {
	var messages []string
	for _, message := range installed.Get("diagnostics.#.message").Array() {
		messages = append(messages, message.Str)
	}
	return strings.Join(messages, "\n")
}

func TestSubmodulesArriveAtTheirPinnedCommits(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	inner := m.newRepo("inner", fixture.Files{"deny.sh": deniesWhole})
	pinned := inner.commit()
	fixture.Write(t, inner.dir, fixture.Files{"deny.sh": "exit 0"})
	inner.commit()
	lib := m.newRepo("lib", fixture.Files{"README": "lib"})
	lib.addSubmodule("deep/inner", "../inner", pinned)
	libCommit := lib.commit()

	alone := m.newRepo("alone", sourcingGuard("", "lib/deep/inner/deny.sh"))
	alone.addSubmodule("lib", lib.url(), libCommit)
	alone.run("config", "-f", ".gitmodules", "submodule.name.of.lib.update", "!touch '"+m.inProject("ran")+"'")
	aloneCommit := alone.commit()
	m.mustGuard(alone.url())
	if fixture.Exists(m.inProject("ran")) {
		t.Error("a command in .gitmodules was run")
	}

	market := m.newRepo("market", marketplaceOf(sourcingGuard("plugins/g", "lib/deep/inner/deny.sh"), "g"))
	market.addSubmodule("plugins/g/lib", "../lib", libCommit)
	market.addSubmodule("elsewhere", "../gone", libCommit)
	market.addSubmodule("vendor/g", "../alone", aloneCommit)
	market.commit()
	m.tenter("marketplace", "add", "mk", market.url())
	if listed, direct := m.mustGuard("g@mk"), m.mustGuard(market.url()+"#:plugins/g"); listed != direct || listed == "" {
		t.Errorf("the digest is %q from the marketplace and %q from its subfolder; want the same", listed, direct)
	}
	m.mustGuard(market.url() + "#:vendor/g")
}

func TestInstallSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	commit := m.newRepo("banned", fixture.Files{"secret": "text"}).commit()
	files := marketplaceOf(sourcingGuard("plugins/g", "deny.sh"), "g", "absent")
	files["plugins/g/model.bin"] = "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 12345\n"
	market := m.newRepo("market", files)
	market.addSubmodule("plugins/g/gone", "./gone", commit)
	market.addSubmodule("plugins/g/odd", "ext::false", commit)
	market.addSubmodule("plugins/g/banned", "../banned", commit)
	market.addSubmodule("plugins/absent", "./gone", commit)
	market.commit()
	fixture.Write(t, m.folder, fixture.Files{"policy.toml": `allowed_sources = ["` + market.dir + `"]`})
	m.tenter("marketplace", "add", "mk", market.url())

	const notFetched = " is missing: it is a submodule that could not be fetched: "
	for _, target := range []string{"g@mk", market.url() + "#:plugins/g"} {
		m.mustContain("what installing "+target+" printed", m.tenter("install", target),
			"gone"+notFetched+"git:", "odd"+notFetched+"its address", "banned"+notFetched+"the policy", "model.bin is missing")
		m.mustContain("its review", m.tenter("review", "g", "--json"), "gone"+notFetched)
		m.tenter("remove", "g")
	}
	for _, target := range []string{"absent@mk", market.url() + "#:plugins/absent"} {
		m.mustContain("the refusal of "+target, m.tenterFails("install", target), "in a submodule that could not be fetched")
	}
	m.tenter("marketplace", "add", "local", market.dir)
	m.mustContain("the warnings on a plain clone", warningsIn(m.tenterJSON("install", "g@local")),
		"gone is missing", "git submodule update")
}

func TestLinksLeadAnywhereInTheMarketplace(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	files := marketplaceOf(sourcingGuard("plugins/g", "lib/deny.sh"), "g")
	maps.Copy(files, fixture.Files{"shared/hooks.json": files["plugins/g/hooks/hooks.json"], "shared/lib/README": "lib"})
	delete(files, "plugins/g/hooks/hooks.json")
	market := m.newRepo("market", files)
	market.addSubmodule("vendor", "../vendor", m.newRepo("vendor", fixture.Files{"deny.sh": deniesWhole}).commit())
	market.link("common", "shared")
	market.link("plugins/g/hooks/hooks.json", "../../../shared/hooks.json")
	market.link("plugins/g/lib", "../../common/lib")
	market.link("shared/lib/deny.sh", "../../vendor/deny.sh")
	market.commit()
	fixture.Write(t, market.dir, fixture.Files{"vendor/deny.sh": deniesWhole})

	want := m.mustGuard(market.url() + "#:plugins/g")
	sources := map[string]string{"git": market.url(), "folder": market.dir, "file": market.dir + "/.claude-plugin/marketplace.json"}
	for name, source := range sources {
		m.tenter("marketplace", "add", name, source)
		if got := m.mustGuard("g@" + name); got != want {
			t.Errorf("from a marketplace that is a %s, the digest is %s; want %s", name, got, want)
		}
	}
	m.tenter("install", "g@git")
	m.tenter("marketplace", "remove", "git")
	m.mustContain("an update without the marketplace", m.tenter("update", "g", "--json"), want)
}

func TestLinksNeverLeadOutOfTheMarketplace(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	fixture.Write(t, m.userHome, fixture.Files{"key": "private"})
	market := m.newRepo("market", marketplaceOf(sourcingGuard("plugins/g", "deny.sh"), "g"))
	m.tenter("marketplace", "add", "mk", market.dir)
	for _, target := range []string{"../../../../key", m.userHome + "/key", "../../.git/config"} {
		market.link("plugins/g/out", target)
		m.mustContain("the refusal of a link to "+target, m.tenterFails("install", "g@mk"), "leads out")
		_ = os.Remove(market.dir + "/plugins/g/out")
	}

	personal := gitRepo{machine: m, dir: m.userHome}
	fixture.Write(t, personal.dir, marketplaceOf(sourcingGuard("plugins/g", "deny.sh"), "g"))
	personal.link("plugins/g/out", "../../key")
	m.tenter("marketplace", "add", "personal", personal.dir)
	m.mustContain("the refusal of a link into the home folder", m.tenterFails("install", "g@personal"), "leads out")
}

func TestARepositoryMayUseSHA256(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	repo := m.newRepo("g", sourcingGuard("", "lib/deny.sh"), "--object-format=sha256")
	repo.addSubmodule("lib", "../lib", m.newRepo("lib", fixture.Files{"deny.sh": deniesWhole}, "--object-format=sha256").commit())
	commit := repo.commit()
	for _, ref := range []string{"", "#" + commit, "#" + commit[:10]} {
		m.mustGuard(repo.url() + ref)
	}
	fixture.Write(t, m.userHome, fixture.Files{".gitconfig": "[protocol]\nversion = 0\n"})
	m.mustGuard(repo.url())
}
