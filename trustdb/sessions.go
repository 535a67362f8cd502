package trustdb

import "time"

// sessionLife is how long a session may be idle before it counts as a new one.
const sessionLife = 7 * 24 * time.Hour

// Session is one running conversation of one agent.
type Session struct {
	// Began is the last audit entry that existed at its first event.
	Began  int64
	SeenAt time.Time
	SessionState
}

// SessionState is what one event leaves for the next.
type SessionState struct {
	// Noticed lists the notices that were given already.
	Noticed []string `json:"noticed,omitempty"`
	// Feedback holds what background hooks have to tell the model.
	Feedback []Feedback `json:"feedback,omitempty"`
	// StopBlocks counts the stops in a row that hooks have blocked, by who stopped.
	StopBlocks map[string]int `json:"stop_blocks,omitempty"`
}

// Feedback is a background hook's message, and the definition that wrote it.
type Feedback struct {
	Plugin string `json:"plugin"`
	Hook   string `json:"hook"`
	Hash   string `json:"hash"`
	Text   string `json:"text"`
}

// Keeps reports whether the session began while version was still current.
func (s Session) Keeps(version *Version) bool { return s.Began < version.Retired }

// Session returns a session. One that is unknown or expired begins now, and
// has a zero SeenAt.
func (r *Reader) Session(id string) (Session, error) {
	type sessionRow struct {
		Session
		seen int64
	}
	rows, err := collect(r.conn, func(s *sessionRow) []any { return []any{&s.Began, &s.seen, asJSON{&s.SessionState}} },
		"SELECT began, seen_at, state FROM sessions WHERE id = ? AND seen_at >= ?", id, time.Now().Add(-sessionLife).Unix())
	if err != nil {
		return Session{}, err
	}
	if len(rows) == 0 {
		began, err := r.lastSeq()
		return Session{Began: began}, err
	}
	rows[0].SeenAt = time.Unix(rows[0].seen, 0)
	return rows[0].Session, nil
}

// TouchSession marks a session as seen, and lets change alter its state. It
// gives up quickly on a busy ledger, and never creates one.
func (l *Ledger) TouchSession(id string, change func(*SessionState)) error {
	return l.write(hurried, func(conn *connection) error {
		session, err := (&Reader{conn}).Session(id)
		if err != nil {
			return err
		}
		now := time.Now()
		if session.SeenAt.IsZero() {
			if err := conn.exec("DELETE FROM sessions WHERE seen_at < ?", now.Add(-sessionLife).Unix()); err != nil {
				return err
			}
		}
		change(&session.SessionState)
		return conn.exec("REPLACE INTO sessions VALUES (?, ?, ?, ?)", id, session.Began, now.Unix(), asJSON{session.SessionState})
	})
}
