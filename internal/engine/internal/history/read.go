package history

import (
	"encoding/json"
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
	rows, err := l.db.Query(`SELECT runs.*, ifnull(count, 0), ifnull(first, '[]') FROM runs LEFT JOIN refusals ON run = id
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
		var refusals []byte
		err := rows.Scan(&r.ID, &micros, &r.Plugin, &r.Hook, &r.Agent, &r.Event, &r.Tool,
			&r.Status, &r.Effect, &r.Reason, (*int64)(&r.HookTime), (*int64)(&r.EngineTime), &r.Refused, &refusals)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(refusals, &r.Refusals); err != nil {
			return nil, err
		}
		r.Time = time.UnixMicro(micros)
		runs = append(runs, r)
	}
	slices.Reverse(runs)
	return runs, rows.Err()
}
