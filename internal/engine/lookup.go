package engine

import (
	"slices"

	"github.com/tenterhook/tenterhook/internal/engine/internal/admission"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// readWithFacts reads from the ledger, together with what admission needs to know.
func (e *Engine) readWithFacts(read func(*trustdb.Reader) error) (admission.Facts, error) {
	facts := admission.Facts{Policy: e.policy.Current(), CanConfine: e.options.CanConfine, Adoption: e.launcher.Adoption}
	err := e.read(func(r *trustdb.Reader) (err error) {
		facts.Workspaces, err = r.Workspaces()
		if err != nil {
			return err
		}
		return read(r)
	})
	return facts, err
}

// record reads one installed plugin.
func (e *Engine) record(id string) (record *trustdb.Plugin, facts admission.Facts, err error) {
	facts, err = e.readWithFacts(func(r *trustdb.Reader) (err error) {
		record, err = installed(r, id)
		return err
	})
	return record, facts, err
}

func installed(r *trustdb.Reader, id string) (*trustdb.Plugin, error) {
	record, err := r.Plugin(id)
	if err == nil && record == nil {
		return nil, unknownPlugin(id)
	}
	return record, err
}

// find resolves a selector to one capability of one kind. A plugin's name alone
// will do if it has only one.
func (e *Engine) find(text string, kind manifest.Kind) (*admission.Plugin, admission.Slot, admission.Facts, error) {
	selector := trustdb.ParseSelector(text)
	record, facts, err := e.record(selector.Plugin)
	if err != nil {
		return nil, admission.Slot{}, facts, err
	}
	plugin := admission.Read(record)
	found := slices.DeleteFunc(slices.Clone(plugin.Slots), func(slot admission.Slot) bool {
		return slot.InUse().Kind != kind || !selector.Selects(kind, slot.InUse().ID)
	})
	switch len(found) {
	case 0:
		return nil, admission.Slot{}, facts, noMatch(text).hint(`"tenter inspect %s" lists them`, record.ID)
	case 1:
		return plugin, found[0], facts, nil
	}
	ambiguous := fail(codeAmbiguous, "`%s` names several capabilities", text).hint("name one, such as %s", found[0].InUse().Name())
	return nil, admission.Slot{}, facts, ambiguous
}

// verify says how a package's files differ from its digest, trusting what the
// file system says has not changed.
func (e *Engine) verify(digest string) error {
	_, damage := e.store.Verify(digest)
	return damage
}

// rehash is verify with no short cut.
func (e *Engine) rehash(digest string) error {
	_, damage := e.store.Rehash(digest)
	return damage
}
