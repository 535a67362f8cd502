// Package manifesttest lays down packages for tests, from the corpus of
// published manifests that is kept beside the repository.
package manifesttest

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/manifest"
)

// Counts are the numbers of capabilities that a package declares.
type Counts struct {
	Hooks      int `json:"hooks"`
	MCPServers int `json:"mcp_servers"`
	Skills     int `json:"skills"`
	Commands   int `json:"commands"`
	Reminders  int `json:"reminders"`
}

// CountsOf counts a plugin as a Case does.
func CountsOf(p *manifest.Plugin) Counts {
	return Counts{len(p.Hooks), len(p.MCPServers), len(p.Skills), len(p.Commands), len(p.Reminders)}
}

// Case is one published plugin or catalogue.
type Case struct {
	// Name is the name of the case's folder, Dir.
	Name, Dir string          `json:"-"`
	Format    manifest.Format `json:"format"`
	Counts
	Agents int `json:"agents"`
	// Also has the counts of the other formats that the package is in.
	Also map[manifest.Format]Counts `json:"also"`
	// BreaksRule says how an invalid manifest departs from its format.
	BreaksRule string `json:"breaks_rule"`
	// Kind is "marketplace" for a catalogue, which has Plugins entries.
	Kind    string `json:"kind"`
	Plugins int    `json:"plugins"`
	// Sources counts a catalogue's entries by the type of their source.
	Sources        map[string]int    `json:"sources"`
	SymlinkTargets map[string]string `json:"symlink_targets"`
}

// IsCatalogue reports whether the case is a marketplace and not a plugin.
func (c Case) IsCatalogue() bool { return c.Kind == "marketplace" }

// Cases returns the corpus, or skips the test where it is absent.
func Cases(t testing.TB) []Case {
	t.Helper()
	_, thisFile, _, _ := runtime.Caller(0)
	corpus := filepath.Join(filepath.Dir(thisFile), "..", "..", "..", "shared", "corpus")
	folders, err := os.ReadDir(corpus)
	if err != nil {
		t.Skipf("no corpus: %v", err)
	}
	var cases []Case
	for _, folder := range folders {
		if folder.IsDir() {
			c := Case{Name: folder.Name(), Dir: filepath.Join(corpus, folder.Name())}
			must(t, json.Unmarshal(read(t, c.Dir, "case.json"), &c))
			cases = append(cases, c)
		}
	}
	return cases
}

// manifestNames would be read as broken manifests if a stand-in took their place.
var manifestNames = []string{"plugin.json", "marketplace.json", "hooks.json", ".mcp.json"}

// LayDown makes a case into a package in a temporary folder: its manifests,
// and a stand-in for each other file that it lists.
func LayDown(t testing.TB, c Case) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for line := range strings.Lines(string(read(t, c.Dir, "files.txt"))) {
		mode, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		switch {
		case name == "":
		case slices.Contains(manifestNames, path.Base(name)):
			makeRoom(t, dir, name)
		case mode == "120000":
			must(t, os.Symlink(c.SymlinkTargets[name], makeRoom(t, dir, name)))
		case mode == "100755":
			must(t, os.WriteFile(makeRoom(t, dir, name), []byte("#!/bin/sh\n"), 0o755))
		default:
			must(t, os.WriteFile(makeRoom(t, dir, name), []byte("stand-in\n"), 0o644))
		}
	}
	must(t, fs.WalkDir(os.DirFS(c.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == "case.json" || name == "files.txt" {
			return err
		}
		return os.WriteFile(makeRoom(t, dir, name), read(t, c.Dir, name), 0o644)
	}))
	return dir
}

// makeRoom makes the folder for a file, and returns the file's path.
func makeRoom(t testing.TB, dir, name string) string {
	t.Helper()
	file := filepath.Join(dir, filepath.FromSlash(name))
	must(t, os.MkdirAll(filepath.Dir(file), 0o755))
	return file
}

func read(t testing.TB, dir, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, filepath.FromSlash(name)))
	must(t, err)
	return content
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
