package gui

import (
	"slices"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/trustdb"
)

// This file ties a review page to its switches. A hook that waits keeps a change
// for its approval, and an approved one gets it at once.

func (p *reviewPage) sheet() review.Sheet { return review.SheetOf(each(p.cards, (*card).offered)) }

func (p *reviewPage) editPermissions(edit review.Edit) {
	if !p.open() {
		return
	}
	// The edit was made up when its switch was drawn, and a hook may have been approved since.
	edit.Hooks = where(p.sheet(), edit.Concerns)
	if err := p.draft(edit); err != nil {
		p.w.failEdit(err)
		return
	}
	if slices.ContainsFunc(edit.Hooks, engine.Capability.IsApproved) {
		p.w.saveEdit(edit, nil)
	}
	p.w.redraw()
}

// answerRequest is about the copies that run. An update on the page follows, or approving it would undo the answer.
func (p *reviewPage) answerRequest(edit review.Edit) {
	p.w.saveEdit(edit, func() {
		// What the user gives to one source is not passed on to a namesake from another.
		if edit.Hooks[0].Package.Source == p.plugin.Source {
			_ = p.draft(edit) // If the update cannot have it, its switch shows that.
		}
	})
}

// draft makes an edit for all the hooks that are not approved, or for none.
func (p *reviewPage) draft(edit review.Edit) error {
	drafts := map[*card]trustdb.Terms{}
	for _, c := range p.cards {
		if c.IsApproved() || !c.IsProcessHook() || !edit.Concerns(c.Capability) {
			continue
		}
		terms, err := edit.Draft(c.offered())
		if err != nil {
			return err
		}
		drafts[c] = terms
	}
	for c, terms := range drafts {
		c.terms = terms
	}
	return nil
}
