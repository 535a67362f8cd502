package history

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestKeepsOnlyTheNewestRuns(t *testing.T) {
	log := Open(filepath.Join(t.TempDir(), "history.db"))
	defer log.Close()
	for range maxRuns/5000 + 1 {
		log.Add(make([]Run, 5000)...)
		if err := log.flush(); err != nil {
			t.Fatal(err)
		}
	}
	log.Add(Run{Plugin: "last", Reason: strings.Repeat("é", 1000)})
	runs, err := log.Runs(Filter{Limit: 2 * maxRuns})
	if err != nil || len(runs) != maxRuns || runs[maxRuns-1].Plugin != "last" || len(runs[maxRuns-1].Reason) > maxText+len("…") {
		t.Fatalf("%d runs: %v", len(runs), err)
	}
	if newer, _ := log.Runs(Filter{After: runs[maxRuns-3].ID}); len(newer) != 2 {
		t.Errorf("%d runs follow the third last", len(newer))
	}
}

func TestBeginsAnewWhenDamagedOrDeleted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history.db")
	if err := os.WriteFile(path, []byte(strings.Repeat("garbage ", 1000)), 0o600); err != nil {
		t.Fatal(err)
	}
	log := Open(path)
	defer log.Close()
	for _, state := range []string{"damaged", "deleted"} {
		log.Add(Run{Plugin: state})
		if runs, err := log.Runs(Filter{After: 99}); err != nil || len(runs) != 1 || runs[0].Plugin != state {
			t.Errorf("once %s: %+v, %v", state, runs, err)
		}
		_ = os.Remove(path)
	}
}
