// Package history keeps a bounded record of runs: outcomes, reasons and times,
// and no payloads or raw output. It is a file apart from the ledger, written
// off the answer's path, and its failure never changes an answer.
package history

import (
	"database/sql"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/manifest"
)

// maxRuns is how many runs are kept.
const maxRuns = 50_000

const (
	// flushAfter lets the answer leave first, and gathers a burst into one write.
	flushAfter = 100 * time.Millisecond
	// maxPending bounds memory while the disk is stuck.
	maxPending = 10_000
	maxText    = 400
	// MaxRefusals is how many of a run's refusals are kept.
	MaxRefusals = 3
)

// Run is one run of one hook. Its fields match the engine's Run.
type Run struct {
	ID                   int64
	Time                 time.Time
	Plugin, Hook         string
	Agent, Event, Tool   string
	Status, Effect       string
	Reason               string
	HookTime, EngineTime time.Duration
	Refusals             []hook.Refusal
	Refused              int
}

// Log is a handle on one history file.
type Log struct {
	path string

	mu      sync.Mutex
	pending []Run
	timer   *time.Timer

	// disk guards the file and db.
	disk sync.Mutex
	db   *sql.DB
	file fs.FileInfo
}

// Open returns a handle on the history at path. The first run creates it.
func Open(path string) *Log { return &Log{path: path} }

// Add queues runs, and returns at once.
func (l *Log) Add(runs ...Run) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(runs) == 0 || len(l.pending) >= maxPending {
		return
	}
	l.pending = append(l.pending, runs...)
	if l.timer == nil {
		l.timer = time.AfterFunc(flushAfter, func() { _ = l.flush() })
	}
}

// Close writes what is queued.
func (l *Log) Close() error {
	err := l.flush()
	l.disk.Lock()
	defer l.disk.Unlock()
	l.disconnect()
	return err
}

func (l *Log) flush() error {
	l.disk.Lock()
	defer l.disk.Unlock()
	l.mu.Lock()
	runs := l.pending
	if l.timer != nil {
		l.timer.Stop()
	}
	l.pending, l.timer = nil, nil
	l.mu.Unlock()
	if len(runs) == 0 {
		return nil
	}
	err := l.insert(runs)
	if fault, ok := errors.AsType[*sqlite.Error](err); ok && (fault.Code()&0xff == sqlite3.SQLITE_CORRUPT || fault.Code() == sqlite3.SQLITE_NOTADB) {
		// Nothing rests on history, so a damaged one is set aside and begun anew.
		l.disconnect()
		if err = os.Rename(l.path, l.path+".damaged"); err == nil {
			err = l.insert(runs)
		}
	}
	return err
}

// Refusals have a table of their own, so that the first release can still use the file.
const schema = `CREATE TABLE IF NOT EXISTS runs (
	id INTEGER PRIMARY KEY, time INTEGER, plugin TEXT, hook TEXT, agent TEXT, event TEXT, tool TEXT,
	status TEXT, effect TEXT, reason TEXT, hook_ns INTEGER, engine_ns INTEGER);
CREATE TABLE IF NOT EXISTS refusals (run INTEGER PRIMARY KEY, count INTEGER, first TEXT)`

// connect opens the file, again if it has been replaced or deleted.
func (l *Log) connect() error {
	file, err := os.Stat(l.path)
	if l.db != nil && err == nil && os.SameFile(file, l.file) {
		return nil
	}
	l.disconnect()
	if errors.Is(err, fs.ErrNotExist) {
		// SQLite would make it readable by all. Closing an existing file here
		// would drop the locks of this process's other connections.
		if created, err := os.OpenFile(l.path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_ = created.Close()
		}
		file, err = os.Stat(l.path)
	}
	if err != nil {
		return err
	}
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(l.path), "/"),
		RawQuery: "_pragma=busy_timeout(1000)&_pragma=synchronous(OFF)&_pragma=journal_mode(PERSIST)&_txlock=immediate"}
	db, err := sql.Open("sqlite", name.String())
	if err != nil {
		return err
	}
	db.SetMaxOpenConns(1)
	if _, err := db.Exec(schema); err != nil {
		return errors.Join(err, db.Close())
	}
	l.db, l.file = db, file
	return nil
}

func (l *Log) disconnect() {
	if l.db != nil {
		_ = l.db.Close()
		l.db = nil
	}
}

func (l *Log) insert(runs []Run) error {
	if err := l.connect(); err != nil {
		return err
	}
	tx, err := l.db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	add, err := tx.Prepare("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
	if err != nil {
		return err
	}
	for _, r := range runs {
		_, err := add.Exec(r.Time.UnixMicro(), r.Plugin, r.Hook, r.Agent, r.Event, manifest.Shorten(r.Tool, maxText),
			r.Status, r.Effect, manifest.Shorten(r.Reason, maxText), int64(r.HookTime), int64(r.EngineTime))
		if err == nil && r.Refused > 0 {
			_, err = tx.Exec("INSERT OR REPLACE INTO refusals VALUES (last_insert_rowid(), ?, ?)", r.Refused, encode(r.Refusals))
		}
		if err != nil {
			return err
		}
	}
	if _, err := tx.Exec("DELETE FROM runs WHERE id <= last_insert_rowid() - ?", maxRuns); err != nil {
		return err
	}
	if _, err := tx.Exec("DELETE FROM refusals WHERE run < (SELECT min(id) FROM runs)"); err != nil {
		return err
	}
	return tx.Commit()
}

// encode leaves out a permission that is too long to keep, since a part of one would be another.
func encode(refusals []hook.Refusal) string {
	refusals = slices.Clone(refusals)
	for i := range refusals {
		refusals[i].Target = manifest.Shorten(refusals[i].Target, maxText)
		if len(refusals[i].Permission) > maxText {
			refusals[i].Permission = ""
		}
	}
	text, _ := json.Marshal(refusals) // Text always encodes.
	return string(text)
}
