package manifest_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/manifest"
)

const claudeCatalogue = ".claude-plugin/marketplace.json"

func catalogueOf(t *testing.T, path string, trustAbsolute bool) *manifest.Catalogue {
	t.Helper()
	catalogue, err := manifest.LoadCatalogue(path, trustAbsolute)
	if err != nil {
		t.Fatal(err)
	}
	return catalogue
}

func TestMuseCatalogue(t *testing.T) {
	elsewhere, digest := t.TempDir(), "sha256:"+strings.Repeat("a", 64)
	dir := fixture.Folder(t, files{claudeCatalogue: "not read", "marketplace.json": fmt.Sprintf(`{"schemaVersion": 1, "plugins": [
	 {"name": "a", "version": "1", "install": {"transport": "local-path", "source": "p/a"}, "integrity": {"digest": %q}, "availability": {"status": "deprecated"}},
	 {"name": "b", "install": {"source": %q}}]}`, digest, elsewhere)})
	equal(t, catalogueOf(t, dir, true), &manifest.Catalogue{
		Path: filepath.Join(dir, "marketplace.json"), Format: manifest.Muse,
		Entries: []manifest.CatalogueEntry{
			{Name: "a", Version: "1", Status: "deprecated", Digest: digest, Source: manifest.CatalogueSource{Kind: "folder", Location: filepath.Join(dir, "p", "a")}},
			{Name: "b", Status: "available", Source: manifest.CatalogueSource{Kind: "folder", Location: elsewhere}},
		},
	})
	equal(t, catalogueOf(t, dir, false).Skipped[0].Name, "b")
}

func TestForeignSources(t *testing.T) {
	sha := strings.Repeat("1", 40)
	for source, want := range map[string]manifest.CatalogueSource{
		`"./"`:                               {Kind: "folder", Location: "."},
		`"bare"`:                             {Kind: "folder", Location: "plugins/bare"},
		`{"source": "url", "url": "./"}`:     {Kind: "folder", Location: "."},
		`{"source": "local", "path": "./a"}`: {Kind: "folder", Location: "a"},
		`{"source": "github", "repo": "o/r", "ref": "v1"}`:                                                          {Kind: "git", Location: "https://github.com/o/r.git", Ref: "v1"},
		`{"source": "git-subdir", "url": "git@example.com:r", "path": "./p/", "ref": "main", "sha": "` + sha + `"}`: {Kind: "git", Location: "git@example.com:r", Ref: sha, Subdir: "p"},
		`{"source": "archive", "url": "https://example.com/p.zip"}`:                                                 {Kind: "zip", Location: "https://example.com/p.zip"},
	} {
		dir := fixture.Folder(t, files{
			"plugins/bare/x": "", claudeCatalogue: `{"metadata": {"pluginRoot": "./plugins"}, "plugins": [{"name": "P", "source": ` + source + `}]}`,
		})
		if want.Kind == "folder" {
			want.Location = filepath.Join(dir, want.Location)
		}
		for _, given := range []string{dir, filepath.Join(dir, claudeCatalogue)} {
			equal(t, catalogueOf(t, given, false).Entries, []manifest.CatalogueEntry{{Name: "p", Status: "available", Source: want}})
		}
	}
}

func TestBadEntriesAreSkipped(t *testing.T) {
	for entry, says := range map[string]string{
		`"name": "a"`:                                                                 "no source",
		`"name": "a/b", "source": "./"`:                                               "not a valid plugin id",
		`"name": "good", "source": "./"`:                                              "same name",
		`"name": "a", "source": "../a"`:                                               "outside",
		`"name": "a", "source": "..\\a"`:                                              "outside",
		`"name": "a", "source": {"source": "url", "url": "./../a"}`:                   "outside",
		`"name": "a", "source": "/srv/a"`:                                             "outside",
		`"name": "a", "source": {"source": "npm", "package": "a"}`:                    "would run a program",
		`"name": "a", "source": {"source": "url", "url": "ext::sh -c x"}`:             "remote git repository",
		`"name": "a", "source": {"source": "url", "url": "file:///srv/a"}`:            "remote git repository",
		`"name": "a", "source": {"source": "github", "repo": "o/r", "ref": "--exec"}`: "branch or tag",
		`"name": "a", "source": {"source": "github", "repo": "o/r", "sha": "main"}`:   "hexadecimal",
		`"name": "a", "source": {"source": "github", "repo": "o/r", "path": "../a"}`:  "outside the repository",
		`"name": "a", "source": {"source": "archive", "url": "http://example.com"}`:   "https://",
		`"name": "a", "source": "./", "availability": {"status": "gone"}`:             "available, deprecated, blocked",
	} {
		catalogue := catalogueOf(t, fixture.Folder(t, files{claudeCatalogue: `{"plugins": [{"name": "good", "source": "./"}, {` + entry + `}]}`}), false)
		if len(catalogue.Entries) != 1 || len(catalogue.Skipped) != 1 || !strings.Contains(catalogue.Skipped[0].Reason, says) {
			t.Errorf("%s gives %+v, want it skipped for %q", entry, catalogue, says)
		}
	}
}

func TestUnusableCatalogues(t *testing.T) {
	for text, says := range map[string]string{
		"{\n,": "line 2", "[]": "no `plugins` array", `{"plugins": []}`: "lists no plugins",
		`{"plugins": [1]}`: "plugins[0]: must be an object", `{"schemaVersion": 2, "plugins": []}`: "reads only 1",
		`{"plugins": [` + strings.Repeat("1,", 50_000) + `1]}`: "more than 50000 entries",
	} {
		if _, err := manifest.LoadCatalogue(fixture.Folder(t, files{"marketplace.json": text}), false); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%.40s gives %v, want %q", text, err, says)
		}
	}
}
