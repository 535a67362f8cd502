//go:build unix

package manifest_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/manifest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFIFOIsNeverWaitedFor(t *testing.T) {
	for name, code := range map[string]string{"tenter.toml": "invalid-plugin-package", "a.md": "missing-capability-path"} {
		dir := fixture.Folder(t, tenterPackage(fullTenter))
		fifo := filepath.Join(dir, name)
		must(t, os.Remove(fifo))
		must(t, syscall.Mkfifo(fifo, 0o644))
		_, found := manifest.Load(dir, manifest.LoadOptions{})
		wantFirstError(t, found, code, "not a regular file")
		_, found = manifest.Load(fifo, manifest.LoadOptions{})
		wantFirstError(t, found, "invalid-plugin-package", "not a folder")
		if _, err := manifest.LoadCatalogue(fifo, false); err == nil {
			t.Error("a FIFO was read as a catalogue")
		}
	}
}

func TestLinksAreFollowedOnlyInside(t *testing.T) {
	outside := fixture.Folder(t, files{"SKILL.md": "private"})
	dir := fixture.Folder(t, files{
		claudeManifest: `{"name": "p"}`, "skills/a/SKILL.md": "", "shared/SKILL.md": "", "commands/c.md": "",
		"marketplace.json": `{"plugins": [{"name": "in", "source": "./skills/in"}, {"name": "out", "source": "./skills/out/absent"}]}`,
	})
	must(t, os.Symlink("../shared", filepath.Join(dir, "skills/in")))
	must(t, os.Symlink(outside, filepath.Join(dir, "skills/out")))
	must(t, os.Symlink(".", filepath.Join(dir, "commands/circle")))
	p, _ := manifest.Load(dir, manifest.LoadOptions{})
	equal(t, p.Skills, []manifest.Prompt{{ID: "a", Path: "skills/a/SKILL.md"}, {ID: "in", Path: "skills/in/SKILL.md"}})
	equal(t, len(p.Commands), 2)

	catalogue, err := manifest.LoadCatalogue(dir, true)
	must(t, err)
	equal(t, catalogue.Skipped, []manifest.SkippedEntry{{Name: "out", Reason: `the source "./skills/out/absent" is not a folder inside the marketplace`}})
}
