package trustdb

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/manifest"
)

// story is a ledger in which p was installed, a approved and b rejected.
func story(t *testing.T) *Ledger {
	ledger := Open(filepath.Join(fixture.Home(t), "ledger.db"))
	t.Cleanup(func() { _ = ledger.Close() })
	write(t, ledger, func(w *Writer) error {
		if err := w.Install(nil, Version{Digest: "sha256:1", Definition: &manifest.Plugin{ID: "p", Hooks: []manifest.Hook{{ID: "a", Event: "Stop"}}}}); err != nil {
			return err
		}
		version := fixture.Must(w.Plugin("p"))(t).Current
		return errors.Join(
			w.Decide(Decision{Key: Key{"p", manifest.KindHook, "a"}, Hash: "A", Version: version, Approved: true}),
			w.Decide(Decision{Key: Key{"p", manifest.KindHook, "b"}, Hash: "B", Version: version}))
	})
	return ledger
}

func write(t *testing.T, ledger *Ledger, change func(*Writer) error) {
	t.Helper()
	if err := ledger.Write(Actor{User: "u", Program: "test"}, change); err != nil {
		t.Fatal(err)
	}
}

func byHand(t *testing.T, ledger *Ledger, statements string) {
	write(t, ledger, func(w *Writer) error { return w.conn.exec(statements) })
}

func TestVerifyFindsEachKindOfTampering(t *testing.T) {
	for statements, want := range map[string]string{
		"SELECT 1":             "",
		"DELETE FROM triggers": `the hook p:a is gone from the ledger's index; run "tenter update p"`,
		`UPDATE audit SET entry = replace(entry, '"u"', '"other"') WHERE seq = 2`:     "entry 2 was edited",
		"DELETE FROM audit WHERE seq = 2":                                             "entry 2 is missing|the decision on plugin:p:hook:a has no matching audit entry",
		"DELETE FROM audit WHERE seq = 3; DELETE FROM decisions WHERE entry = 3":      "entry 3 is missing",
		"UPDATE decisions SET approved = TRUE":                                        "the decision on plugin:p:hook:b has no matching audit entry",
		`UPDATE decisions SET terms = '{"env":["KEY"]}' WHERE entry = 2`:              "the decision on plugin:p:hook:a has no matching audit entry",
		"INSERT INTO decisions VALUES ('p', 'hook', 'c', 'C', TRUE, '{}', 1, 2)":      "the decision on plugin:p:hook:c has no matching audit entry",
		"DELETE FROM decisions WHERE entry = 2":                                       "the decision on plugin:p:hook:a is in the audit chain but gone from the ledger",
		"UPDATE plugins SET enabled = FALSE; INSERT INTO workspaces VALUES ('/work')": "the enabled state of p has no matching audit entry|the trust in /work has no matching audit entry",
	} {
		ledger := story(t)
		byHand(t, ledger, statements)
		var findings []string
		err := ledger.Read(func(r *Reader) (err error) {
			findings, err = r.Verify()
			return err
		})
		if got := strings.Join(findings, "|"); got != want || err != nil {
			t.Errorf("%s:\n got %s, %v\nwant %s", statements, got, err, want)
		}
	}
}

func TestChangeAndItsEntryStandOrFallTogether(t *testing.T) {
	ledger, refusal := story(t), errors.New("no")
	err := ledger.Write(Actor{}, func(w *Writer) error { return errors.Join(w.TrustWorkspace("/w", true), refusal) })
	_ = ledger.Read(func(r *Reader) error {
		if entries, trusted := fixture.Must(r.Audit(0))(t), fixture.Must(r.Workspaces())(t); len(entries) != 3 || len(trusted) != 0 || !errors.Is(err, refusal) {
			t.Errorf("%v left %+v and %v", err, entries, trusted)
		}
		return nil
	})
}

func TestNewerOrDamagedLedgerIsReportedAndKept(t *testing.T) {
	for statements, want := range map[string]error{"PRAGMA user_version = 2": ErrNewer, "DROP TABLE decisions": ErrDamaged, "UPDATE versions SET definition = '{'": ErrDamaged} {
		ledger := story(t)
		byHand(t, ledger, statements)
		before := fixture.Read(t, ledger.path)
		list := func(r *Reader) error { _, err := r.Plugins(); return err }
		read, written := ledger.Read(list), ledger.Write(Actor{}, func(w *Writer) error { return list(&w.Reader) })
		if !errors.Is(read, want) || !errors.Is(written, want) || fixture.Read(t, ledger.path) != before {
			t.Errorf("%s: %v; %v", statements, read, written)
		}
	}
}

func TestWriterNeverFailsAReader(t *testing.T) {
	ledger := story(t)
	write(t, ledger, func(w *Writer) error {
		if err := w.Remove(fixture.Must(w.Plugin("p"))(t), false); err != nil {
			return err
		}
		return ledger.Read(func(r *Reader) error {
			if fixture.Must(r.Plugin("p"))(t) == nil {
				t.Error("a reader saw a change that was not committed")
			}
			return nil
		})
	})
}

func TestSessionExpiresAfterSevenIdleDays(t *testing.T) {
	for idle, wantBegan := range map[time.Duration]int64{sessionLife - time.Hour: 3, sessionLife + time.Hour: 4} {
		ledger := story(t)
		if err := ledger.TouchSession("s", func(*SessionState) {}); err != nil {
			t.Fatal(err)
		}
		write(t, ledger, func(w *Writer) error { return w.TrustWorkspace("/w", true) })
		byHand(t, ledger, fmt.Sprint("UPDATE sessions SET seen_at = seen_at - ", int(idle.Seconds())))
		_ = ledger.Read(func(r *Reader) error {
			if got := fixture.Must(r.Session("s"))(t); got.Began != wantBegan {
				t.Errorf("after %s: %+v", idle, got)
			}
			return nil
		})
	}
}

func TestSelectors(t *testing.T) {
	for text, want := range map[string]Selector{
		"p": {Plugin: "p"}, "p:a": {Plugin: "p", ID: "a"}, "p:hook:a": {"p", "hook", "a"}, "plugin:p:hook:a": {"p", "hook", "a"},
		"plugin:hook:a": {"plugin", "hook", "a"}, "p:": {Plugin: "p", ID: ":"}, "p:hook:": {Plugin: "p", ID: ":"},
	} {
		if got := ParseSelector(text); got != want {
			t.Errorf("%s gave %+v", text, got)
		}
	}
}
