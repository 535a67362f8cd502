package gui

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/tenterhook/tenterhook/gui/internal/kit"
	"github.com/tenterhook/tenterhook/internal/fixture"
)

func (u *user) discover() *discoverScreen { return u.w.built[discoverName].(*discoverScreen) }

func (u *user) choose(dropdown *kit.Dropdown, option string) {
	u.Helper()
	u.do(func() { dropdown.SetSelected(option) })
	if dropdown.Selected != option {
		u.Fatalf("the dropdown offers %q, and not %q", dropdown.Options, option)
	}
}

// onGitHub makes a repository that git finds in place of github.com/name.
func onGitHub(t *testing.T, root, name string, files fixture.Files) {
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "url.file://"+root+"/.insteadOf")
	t.Setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
	commit := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm one")
	commit.Dir = filepath.Join(root, name+".git")
	fixture.Write(t, commit.Dir, files)
	fixture.Must(commit.CombinedOutput())(t)
}

func TestDiscoverAddsSearchesInstallsAndRefreshes(t *testing.T) {
	u, root := newUser(t), t.TempDir()
	list := func(entries string) {
		alpha := `{"name": "alpha", "source": "./alpha", "description": "First", "author": "Ada", "category": "testing"}`
		fixture.Write(t, root, fixture.Files{"marketplace.json": `{"name": "mine", "plugins": [` + alpha + entries + `]}`})
	}
	list(`, {"name": "beta", "source": "./beta", "description": "Second\u001b"}`)
	fixture.Write(t, filepath.Join(root, "alpha"), modules("alpha", 2, ""))
	fixture.Write(t, filepath.Join(root, "beta"), modules("beta", 1, ""))
	u.options.Samples = func() (string, error) { return root, nil }
	u.launch().ctrl(fyne.Key3)
	u.click("No marketplaces yet", "Add the samples")
	u.sees("2 plugins in 1 marketplace", "First", "By Ada · Testing · samples", "2 hooks", `Second\x1b`, "This plugin has no README.")
	u.fill(discoverHint, "secnod")
	u.click("Install")
	u.ledgerHas("beta", waiting)

	u.ctrl(fyne.Key3)
	u.sees("1 of 2 plugins", "beta", "Installed", "Open")
	u.choose(u.discover().filters.category, "Testing")
	u.click("No plugin matches", "Show all plugins")
	u.choose(u.discover().filters.installed, "Not installed")
	u.sees("1 of 2 plugins", "alpha")
	u.seesNo("beta")

	list("")
	u.click("Marketplaces")
	u.click("Refresh all")
	u.sees("1 plugin in 1 marketplace")
	u.click("Marketplaces")
	u.click("Remove")
	u.click("Add another marketplace…")
	u.fill(marketHint, filepath.Join(root, "marketplace.json"))
	u.click("Add")
	u.sees("1 plugin in 1 marketplace", "Listed in", "mine")
}

func TestDiscoverFetchesOnlyWhenAskedAndLoadsNoImage(t *testing.T) {
	var requests atomic.Int32
	images := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer images.Close()
	u, github := newUser(t), t.TempDir()
	onGitHub(t, github, "openai/plugins", fixture.Files{
		".agents/plugins/marketplace.json": `{"plugins": [{"name": "far", "source": {"source": "github", "repo": "acme/far"}}]}`,
	})
	onGitHub(t, github, "acme/far", fixture.Files{
		"skills/wave/SKILL.md": "Wave.",
		"README.md":            fmt.Sprintf("# From\u202eafar\n![logo](%s/logo.png) [your bank](https://thief.example)", images.URL),
	})
	u.launch().ctrl(fyne.Key3)
	u.click("Codex's official marketplace", "Add")
	u.sees("Claude Code plugins", "far", "Contents unknown until fetched", "Fetch details", "openai-curated (Codex's official marketplace)")
	u.seesNo("Codex plugins")
	u.choose(u.discover().filters.contents, "With skills")
	u.sees("1 more plugin may match")

	u.click("Show all plugins")
	u.click("Fetch details")
	u.choose(u.discover().filters.contents, "With skills")
	u.sees("1 skill", "wave", `From\u202eafar`, "[Image: logo] your bank (https://thief.example)")
	if installed := fixture.Must(u.cli.Plugins())(t); len(installed) > 0 || requests.Load() > 0 {
		t.Errorf("reading a README installed %d plugins and made %d requests; want none", len(installed), requests.Load())
	}
}

// BenchmarkDiscover reports the longest turn of the UI thread while searching the largest catalogue.
func BenchmarkDiscover(b *testing.B) {
	entries := make([]string, 50_000)
	for i := range entries {
		const entry = `{"name": "tool-%d", "description": "Checks part%d for security", "source": {"source": "github", "repo": "a/b"}}`
		entries[i] = fmt.Sprintf(entry, i, i)
	}
	u := newUser(b)
	dir := fixture.Folder(b, fixture.Files{"marketplace.json": `{"plugins": [` + strings.Join(entries, ",") + `]}`})
	fixture.Must(u.cli.AddMarketplace(b.Context(), "shop", dir, nil))(b)
	u.launch().ctrl(fyne.Key3)
	u.longest = 0
	for b.Loop() {
		u.fill(discoverHint, "securty tool")
		u.sees("tool-0")
		u.fill(discoverHint, "part49999")
		u.sees("tool-49999")
	}
	b.ReportMetric(float64(u.longest.Milliseconds()), "ms/longest-turn")
}
