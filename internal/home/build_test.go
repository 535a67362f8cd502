package home

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/tenterhook/tenterhook/internal/fixture"
)

func TestBuildFollowsAProgramsContent(t *testing.T) {
	program := []byte(fixture.Read(t, fixture.Must(os.Executable())(t)))
	written := time.Now()
	buildOf := func(content []byte) (string, error) {
		path := filepath.Join(t.TempDir(), "tenter")
		written = written.Add(time.Hour)
		if os.WriteFile(path, content, 0o755) != nil || os.Chtimes(path, written, written) != nil {
			t.Fatal("cannot write", path)
		}
		return Build(path)
	}
	original := fixture.Must(buildOf(program))(t)
	if copied := fixture.Must(buildOf(program))(t); copied != original {
		t.Errorf("a later copy is build %s; want the original's %s", copied, original)
	}

	rebuilt, withoutID := bytes.Clone(program), bytes.Clone(program)
	for _, marker := range []string{elfBuildID, otherBuildID} {
		if at := bytes.Index(program, []byte(marker)); at >= 0 {
			rebuilt[at+len(marker)]++
			withoutID[at]++
		}
	}
	if got := fixture.Must(buildOf(rebuilt))(t); got == original {
		t.Error("a program of the same size with another build id is taken for the same build")
	}
	if first, second := fixture.Must(buildOf(withoutID))(t), fixture.Must(buildOf(withoutID))(t); first == second {
		t.Error("two files with no build id are taken for the same build, though only their starts were read")
	}
	if got, err := buildOf(program[:len(program)/4]); err == nil && runtime.GOOS == "linux" {
		t.Errorf("a quarter of a program is build %s; want an error", got)
	}
}
