package history

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"
)

// Filter picks runs. Its fields match the engine's RunFilter.
type Filter struct {
	After        int64
	Plugin, Hook string
	Limit        int
}

// Runs returns the newest runs that pass the filter, oldest first.
func (l *Log) Runs(filter Filter) ([]Run, error) {
	_ = l.flush() // Reading reports the same fault, if it lasts.
	l.disk.Lock()
	defer l.disk.Unlock()
	if _, err := os.Stat(l.path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err := l.connect(); err != nil {
		return nil, err
	}
	if filter.Limit <= 0 {
		filter.Limit = maxRuns
	}
	// A reader that is ahead of the file was following one that has been deleted.
	rows, err := l.db.Query(`SELECT * FROM runs
		WHERE id > iif(?1 > (SELECT max(id) FROM runs), 0, ?1) AND ?2 IN ('', plugin) AND ?3 IN ('', hook)
		ORDER BY id DESC LIMIT ?4`, filter.After, filter.Plugin, filter.Hook, filter.Limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var runs []Run
	for rows.Next() {
		var r Run
		var micros int64
		err := rows.Scan(&r.ID, &micros, &r.Plugin, &r.Hook, &r.Agent, &r.Event, &r.Tool,
			&r.Status, &r.Effect, &r.Reason, (*int64)(&r.HookTime), (*int64)(&r.EngineTime))
		if err != nil {
			return nil, err
		}
		r.Time = time.UnixMicro(micros)
		runs = append(runs, r)
	}
	slices.Reverse(runs)
	return runs, rows.Err()
}
