package engine

import (
	"context"

	"github.com/tenterhook/tenterhook/trustdb"
)

// Update fetches a plugin again from its recorded source. It never renews an
// approval: the approved copy goes on running until the user decides.
func (e *Engine) Update(ctx context.Context, id string, progress Progress) (*Plugin, error) {
	record, _, err := e.record(id)
	if err != nil {
		return nil, err
	}
	// Added files and changed modes can be put right even if the source is gone.
	for _, version := range record.Versions() {
		e.store.Restore(version.Digest)
	}
	candidate, err := e.PrepareUpdate(ctx, id, progress)
	if err != nil {
		return nil, err
	}
	defer candidate.Discard()
	return candidate.Install()
}

// PrepareUpdate is the first half of Update.
func (e *Engine) PrepareUpdate(ctx context.Context, id string, progress Progress) (*Candidate, error) {
	record, _, err := e.record(id)
	if err != nil {
		return nil, err
	}
	round := e.beginFetching(progress)
	defer round.end()
	return round.prepareUpdate(ctx, record)
}

// UpdateCheck is what fetching one plugin again found.
type UpdateCheck struct {
	Plugin string
	// Candidate is nil if there is no update, or Err. The caller must Discard it.
	Candidate *Candidate
	Err       error
}

// CheckUpdates fetches every plugin again, and installs none.
func (e *Engine) CheckUpdates(ctx context.Context, progress Progress) ([]UpdateCheck, error) {
	records, err := ask(e, (*trustdb.Reader).Plugins)
	round := e.beginFetching(progress)
	defer round.end()
	round.onlyChanges = true
	var checks []UpdateCheck
	for _, record := range records {
		if ctx.Err() != nil {
			return checks, coded(CodeCancelled, ctx.Err())
		}
		progress.say("Checking " + record.ID)
		check := UpdateCheck{Plugin: record.ID}
		check.Candidate, check.Err = round.prepareUpdate(ctx, record)
		if check.Candidate != nil && !check.Candidate.Changed() {
			check.Candidate.Discard()
			check.Candidate = nil
		}
		checks = append(checks, check)
	}
	return checks, err
}

func (f *fetching) prepareUpdate(ctx context.Context, record *trustdb.Plugin) (*Candidate, error) {
	want := wanted{origin: record.Current.Origin, inline: record.Current.Origin.Inline}
	// If the marketplace is gone, or its name now stands for another, the origin
	// still says where to fetch.
	if market, err := f.engine.marketplace(want.origin.Marketplace); err == nil && ownerIn(market, want.origin.Entry) == want.origin.Owner {
		if market, err = f.catalogue(ctx, market); err != nil {
			return nil, err
		}
		if want, err = wantedFrom(market, want.origin.Entry, want.origin); err != nil {
			return nil, err
		}
		want.refetchedMarketplace = true
	}
	want.id, want.format = record.ID, record.Current.Definition.Format
	if record.Current.RunsInPlace() {
		f.engine.keepOrRenewScripts(&want, record)
	} else if f.onlyChanges && f.unchanged(ctx, want, record.Current) {
		return nil, nil
	}
	return f.prepare(ctx, want)
}

// unchanged spares a check the cost of freezing what is installed already.
func (f *fetching) unchanged(ctx context.Context, want wanted, current *trustdb.Version) bool {
	files, err := f.filesOf(ctx, want)
	if err != nil || string(want.inline) != string(current.Origin.Inline) {
		return false
	}
	tree, err := f.engine.store.ScanWithin(files.Root, files.Dir, want.format.Contract())
	return err == nil && checkDigestOf(ctx, current.Digest, tree) == nil
}
