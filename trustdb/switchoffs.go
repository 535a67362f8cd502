package trustdb

// SwitchOff is a change that stopped guards. Sessions that were live then are told of it.
type SwitchOff struct {
	// Entry is the number of the change's last audit entry.
	Entry int64
	// Guards are named <plugin>:<hook>.
	Guards []string
}

// keptSwitchOffs is more than any session needs to catch up on.
const keptSwitchOffs = 200

// NoteSwitchOff records that the change just made has stopped some guards.
func (w *Writer) NoteSwitchOff(guards []string) error {
	entry, err := w.lastSeq()
	if err != nil {
		return err
	}
	return w.conn.exec(`
		REPLACE INTO switch_offs VALUES (?1, ?2);
		DELETE FROM switch_offs WHERE entry NOT IN (SELECT entry FROM switch_offs ORDER BY entry DESC LIMIT ?3)`,
		entry, asJSON{guards}, keptSwitchOffs)
}

// SwitchOffs returns the recent ones, oldest first.
func (r *Reader) SwitchOffs() ([]SwitchOff, error) {
	return collect(r.conn, func(s *SwitchOff) []any { return []any{&s.Entry, asJSON{&s.Guards}} },
		"SELECT entry, guards FROM switch_offs ORDER BY entry")
}
