package engine

import (
	"slices"

	"github.com/tenterhook/tenterhook/internal/engine/internal/admission"
	"github.com/tenterhook/tenterhook/trustdb"
)

// ruling is a decision that has been checked and is ready to be written.
type ruling struct {
	Decided
	plugin, digest string
	// approves is false for a reject, and whole is whether it is also about the plugin itself.
	approves, whole bool
}

// write derives each hash again, inside the transaction that records the decision.
func (r *ruling) write(w *trustdb.Writer) error {
	record, err := w.Plugin(r.plugin)
	if err != nil {
		return err
	}
	if record == nil || record.Current.Digest != r.digest {
		return changedSinceSeen(r.plugin)
	}
	shown := map[trustdb.Key]*admission.Copy{}
	for _, slot := range admission.Read(record).Slots {
		c := shownCopy(slot)
		shown[c.Key()] = c
	}
	for _, c := range slices.Concat(r.Capabilities, r.Ended) {
		if now := shown[c.key()]; now == nil || now.Hash != c.Hash {
			return changedSinceSeen(r.plugin)
		}
	}
	for _, c := range r.Ended {
		if err := w.End(*shown[c.key()].Decision); err != nil {
			return err
		}
	}
	for _, c := range r.Capabilities {
		decision := trustdb.Decision{
			Key: c.key(), Hash: c.Hash, Version: shown[c.key()].Version, Approved: c.Status == trustdb.TrustedEnabled, Terms: c.Terms,
		}
		if err := w.Decide(decision); err != nil {
			return err
		}
	}
	return r.writeForPlugin(w, record)
}

// writeForPlugin records what the decision means for the parts that take none of their own.
func (r *ruling) writeForPlugin(w *trustdb.Writer, record *trustdb.Plugin) error {
	if r.whole || r.approves {
		if err := w.Release(record); err != nil {
			return err
		}
	}
	if !r.whole {
		return nil
	}
	if !r.approves {
		if err := r.rejectEnded(w, record); err != nil {
			return err
		}
	}
	return w.SetRejected(record, !r.approves)
}

// rejectEnded withdraws the approvals of hooks that an update has left out. They are
// not shown, and would otherwise count again after a rollback.
func (r *ruling) rejectEnded(w *trustdb.Writer, record *trustdb.Plugin) error {
	decided := map[trustdb.Key]bool{}
	for _, c := range r.Capabilities {
		decided[c.key()] = true
	}
	for _, decision := range record.Decisions {
		if !decision.Approved || decided[decision.Key] {
			continue
		}
		if err := w.Decide(trustdb.Decision{Key: decision.Key, Hash: decision.Hash, Version: decision.Version}); err != nil {
			return err
		}
	}
	return nil
}
