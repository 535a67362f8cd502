package trustdb

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/manifest"
)

// Decision is the user's word on one definition of one capability.
type Decision struct {
	Key
	// Hash is the definition hash that the user saw, in the package Version.
	Hash     string
	Version  *Version
	Approved bool
	Terms
	// Entry is the number of its audit entry.
	Entry int64
}

// Terms are what the user added to an approval.
type Terms struct {
	// OnFailure, when set, overrides the hook's own.
	OnFailure manifest.OnFailure `json:"on_failure,omitempty"`
	// Env names further variables to pass.
	Env []string `json:"env,omitempty"`
}

func (t Terms) String() string {
	var parts []string
	if t.OnFailure != "" {
		parts = append(parts, "on_failure="+string(t.OnFailure))
	}
	for _, name := range t.Env {
		parts = append(parts, "env="+name)
	}
	return strings.Join(parts, " ")
}

// Key names a capability across versions.
type Key struct {
	Plugin string
	Kind   manifest.Kind
	ID     string
}

// String is the capability's stable id.
func (k Key) String() string { return "plugin:" + k.Plugin + ":" + string(k.Kind) + ":" + k.ID }

// Latest returns the one decision that counts for a capability, or nil.
func (p *Plugin) Latest(kind manifest.Kind, id string) *Decision {
	i, found := slices.BinarySearchFunc(p.Decisions, Key{Kind: kind, ID: id}, func(d Decision, key Key) int {
		return cmp.Or(cmp.Compare(d.Kind, key.Kind), cmp.Compare(d.ID, key.ID))
	})
	if !found {
		return nil
	}
	return &p.Decisions[i]
}

// Decide records a decision in place of any earlier one on its capability.
func (w *Writer) Decide(d Decision) error {
	seq, err := w.record(d.entry())
	if err != nil {
		return err
	}
	return w.conn.exec("REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		d.Plugin, string(d.Kind), d.ID, d.Hash, d.Approved, asJSON{d.Terms}, d.Version.ID, seq)
}

func (d Decision) entry() Entry {
	entry := Entry{Action: ActionReject, Plugin: d.Plugin, Subject: d.Key.String(), Digest: d.Version.Digest, Hash: d.Hash, Detail: d.Terms.String()}
	if d.Approved {
		entry.Action = ActionApprove
	}
	return entry
}

func (r *Reader) decisions(condition string, args []any, versions map[int64]*Version) (map[string][]Decision, error) {
	type decisionRow struct {
		Decision
		version int64
	}
	rows, err := collect(r.conn, func(d *decisionRow) []any {
		return []any{&d.Plugin, (*string)(&d.Kind), &d.ID, &d.Hash, &d.Approved, asJSON{&d.Terms}, &d.version, &d.Entry}
	}, "SELECT plugin, kind, capability, hash, approved, terms, version, entry FROM decisions WHERE plugin "+condition+" ORDER BY plugin, kind, capability", args...)
	byPlugin := map[string][]Decision{}
	for _, row := range rows {
		if row.Version = versions[row.version]; row.Version == nil {
			return nil, fmt.Errorf("%w: the decision on %s names no package", ErrDamaged, row.Key)
		}
		byPlugin[row.Plugin] = append(byPlugin[row.Plugin], row.Decision)
	}
	return byPlugin, err
}
