package trustdb

// Workspaces returns the trusted folders, in order.
func (r *Reader) Workspaces() ([]string, error) {
	return collect(r.conn, oneColumn[string], "SELECT path FROM workspaces ORDER BY path")
}

// TrustWorkspace grants or withdraws trust in a folder.
func (w *Writer) TrustWorkspace(path string, trusted bool) error {
	if trusted {
		return w.change(Entry{Action: ActionTrustWorkspace, Subject: path}, "REPLACE INTO workspaces VALUES (?)", path)
	}
	return w.change(Entry{Action: ActionUntrustWorkspace, Subject: path}, "DELETE FROM workspaces WHERE path = ?", path)
}
