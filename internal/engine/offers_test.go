package engine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

func shopNamed(t testing.TB, name, readme string) string {
	return fixture.Folder(t, fixture.Files{
		"marketplace.json": fmt.Sprintf(`{"name": %q, "plugins": [{"name": "a", "source": "./a", "author": "Ada"}]}`, name),
		"a/commands/go.md": "Go.", "a/Readme.md": readme,
	})
}

func TestACatalogueCannotNameItselfLikeAnOfficialOne(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for name, allowed := range map[string]bool{
		"claude-plugins-official": false, "Claude Plugins Official": false, "claude_plugins_offcial": false,
		"cl\u0430ude-plugins-official": false, "official-claude": false, "openai-curated2": false,
		"codex": false, "claude-code": false, "anthropic": false, "official": false, "gemini-official": false,
		"acme-official": true, "claude-tools": true, "unofficial-claude": true,
	} {
		_, err := d.AddMarketplace(d.Context(), "", shopNamed(t, name, ""), nil)
		if allowed && err != nil || !allowed && !strings.Contains(fmt.Sprint(err), "not an agent's official marketplace") {
			t.Errorf("adding a catalogue called %q gave %v; want allowed to be %t", name, err, allowed)
		}
	}
}

func TestAMarketplaceStoredWithoutDetailsGainsThem(t *testing.T) {
	t.Parallel()
	home, dir := fixture.Home(t), shopNamed(t, "shop", "")
	// As release 0.1.0 stored it. Its folder has since dropped b.
	stored := trustdb.Marketplace{Name: "shop", Root: dir, Origin: trustdb.Origin{Kind: "folder", Location: dir, Owner: "folder:" + dir}}
	for _, name := range []string{"a", "b"} {
		from := manifest.CatalogueSource{Kind: manifest.SourceFolder, Location: filepath.Join(dir, name)}
		stored.Catalogue.Entries = append(stored.Catalogue.Entries, manifest.CatalogueEntry{Name: name, Source: from})
	}
	ledger := trustdb.Open(filepath.Join(home, engine.LedgerFile))
	defer ledger.Close()
	if err := ledger.Write(trustdb.Actor{}, func(w *trustdb.Writer) error { return w.SetMarketplace(stored) }); err != nil {
		t.Fatal(err)
	}
	got := ""
	for _, offer := range fixture.Must(deskAt(t, home).Offers(t.Context(), ""))(t) {
		got += fmt.Sprintf("%s by %q: %v; ", offer.Name, offer.Author, offer.Contents)
	}
	if want := `a by "Ada": map[command:1]; b by "": map[]; `; got != want {
		t.Errorf("the offers are %s\nwant %s", got, want)
	}
}

func TestAMarketplaceOfTheFirstReleaseOpensWithoutItsFolder(t *testing.T) {
	t.Parallel()
	home := fixture.Home(t)
	if err := os.CopyFS(home, os.DirFS("../../engine/testdata/home-v1")); err != nil {
		t.Fatal(err)
	}
	offer := fixture.Must(deskAt(t, home).Offer(t.Context(), "lint"))(t)
	if offer.InstalledAs != "lint" || offer.Contents != nil {
		t.Errorf("lint is installed as %q, with the contents %v; want lint, and unknown contents", offer.InstalledAs, offer.Contents)
	}
}

func TestReadmesAreBoundedText(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"\uFEFFa\r\nb": "a\nb", "\xff\xfea\x00": "a", "caf\xe9": "caf\uFFFD",
		"a" + strings.Repeat("é", engine.MaxReadme): "a" + strings.Repeat("é", engine.MaxReadme/2-1) + "\uFFFD",
	} {
		d := newDesk(t)
		fixture.Must(d.AddMarketplace(d.Context(), "", shopNamed(t, "shop", content), nil))(t)
		readme := fixture.Must(d.PreviewOffer(d.Context(), fixture.Must(d.Offer(d.Context(), "a@shop"))(t)))(t).Readme
		if wantCut := len(content) > engine.MaxReadme; readme.Text != want || readme.Cut != wantCut || !utf8.ValidString(readme.Text) {
			t.Errorf("the README %.20q was read as %.20q, cut %t; want %.20q, cut %t", content, readme.Text, readme.Cut, want, wantCut)
		}
	}
}

func TestCancellingAFetchLeavesNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	catalogue := fmt.Sprintf(`{"plugins": [{"name": "a", "source": {"source": "url", "url": %q}}]}`, t.TempDir())
	fixture.Must(d.AddMarketplace(d.Context(), "", fixture.Folder(t, fixture.Files{"marketplace.json": catalogue}), nil))(t)
	ctx, cancel := context.WithCancel(d.Context())
	defer cancel()
	_, err := d.FetchOffer(ctx, fixture.Must(d.Offer(ctx, "a"))(t), func(string) { cancel() })
	left, _ := os.ReadDir(filepath.Join(d.Home(), "staging"))
	if !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("a cancelled fetch gave %v, and left %v in staging; want it cancelled, and nothing left", err, left)
	}
}
