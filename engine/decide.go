package engine

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// DecideOptions tie a decision to what the user saw, and add the user's terms.
type DecideOptions struct {
	// Expect is the package digest that the user saw.
	Expect string
	// Seen, when not nil, narrows the decision to these capabilities at these
	// hashes. It also stands for the attention that a blocking reminder needs.
	Seen []Capability
	// Terms apply to an approval. They do not carry over to a later one.
	trustdb.Terms
	// TermsOf gives some capabilities, by stable id, terms of their own instead.
	TermsOf map[string]trustdb.Terms
}

func (o DecideOptions) termsOf(c Capability) trustdb.Terms {
	if terms, own := o.TermsOf[c.StableID()]; own {
		return terms
	}
	return o.Terms
}

// Decided is what a decision covered.
type Decided struct {
	Capabilities []Capability
	// Skipped are those of a whole plugin that could take no such decision.
	Skipped []Capability
}

// Approve lets the selected capabilities run, exactly as they are now. A
// selector is <plugin>, <plugin>:<id>, <plugin>:<kind>:<id> or a stable id.
// If the package is not the one that options name, nothing is written.
func (e *Engine) Approve(ctx context.Context, selector string, options DecideOptions) (Decided, error) {
	return e.decide(ctx, selector, true, options)
}

// Reject stops the selected capabilities, in every session, from its next event.
func (e *Engine) Reject(ctx context.Context, selector string, options DecideOptions) (Decided, error) {
	options.Terms, options.TermsOf = trustdb.Terms{}, nil
	return e.decide(ctx, selector, false, options)
}

func (e *Engine) decide(ctx context.Context, text string, approve bool, options DecideOptions) (Decided, error) {
	selector := trustdb.ParseSelector(text)
	record, rules, err := e.record(selector.Plugin)
	if hasCode(err, CodeUnknownPlugin) {
		return Decided{}, noMatch(text).hint("no plugin `%s` is installed", selector.Plugin)
	}
	if err != nil {
		return Decided{}, err
	}
	var fault error
	if approve {
		_, fault = e.store.Rehash(record.Current.Digest)
	}
	plugin := e.describe(record, rules, fault)
	if !approve {
		// An older session may still run these.
		plugin.Capabilities = append(plugin.Capabilities, plugin.Dropped...)
	}
	ruling, err := e.prepareRuling(ctx, plugin, selector, approve, options)
	if hasCode(err, CodeNotFound) && options.Expect == "" && options.Seen == nil {
		err = noMatch(text).hint(`"tenter inspect %s" lists them`, plugin.ID)
	}
	if err != nil {
		return Decided{}, err
	}
	if len(ruling.Capabilities) > 0 {
		err = e.change(ruling.write)
	}
	if failed, ok := errors.AsType[*Error](err); ok && failed.Code == CodeStoreWrite {
		failed.Code = CodeTrustWrite
	}
	return ruling.Decided, err
}

// ruling is a decision that has been checked and is ready to be written.
type ruling struct {
	Decided
	plugin         string
	approve, whole bool
	termsOf        func(Capability) trustdb.Terms
}

func (e *Engine) prepareRuling(ctx context.Context, plugin *Plugin, selector trustdb.Selector, approve bool, options DecideOptions) (*ruling, error) {
	if err := checkTerms(options.Terms); err != nil {
		return nil, err
	}
	if options.Expect != "" && !sameDigest(options.Expect, plugin.Digest) {
		return nil, changedSinceSeen(plugin.ID)
	}
	chosen, err := choose(plugin, selector, options.Seen)
	if err != nil {
		return nil, err
	}
	r := &ruling{plugin: plugin.ID, approve: approve, termsOf: options.termsOf}
	for _, c := range chosen {
		if err := checkTerms(options.termsOf(c)); err != nil {
			return nil, err
		}
		attended := c.NeedsAttention && options.Seen != nil
		if c.Status == trustdb.Invalid || approve && c.Status == trustdb.Blocked && !attended {
			r.Skipped = append(r.Skipped, c)
		} else {
			r.Capabilities = append(r.Capabilities, c)
		}
	}
	if len(r.Capabilities) == 0 && len(r.Skipped) > 0 {
		first := r.Skipped[0]
		return nil, fail(CodeNotReviewable, "%s is %s: %s", first.StableID(), first.Status, first.Why)
	}
	// Once nothing of the plugin waits, no session has a reason to keep an old copy.
	stillWaiting := len(plugin.Waiting())
	for _, c := range chosen {
		if c.Waits() {
			stillWaiting--
		}
	}
	r.whole = stillWaiting == 0
	if approve {
		return r, e.compile(ctx, plugin.Package, r.Capabilities)
	}
	return r, nil
}

func (r *ruling) write(w *trustdb.Writer) error {
	record, err := w.Plugin(r.plugin)
	if err != nil {
		return err
	}
	if record == nil {
		return changedSinceSeen(r.plugin)
	}
	bindIn := binder(record)
	for i, c := range r.Capabilities {
		now, declared := bindIn(record.Current, c.key())
		if latest := record.Latest(c.Kind, c.ID); !declared && !r.approve && latest != nil {
			now, _ = bindIn(latest.Version, c.key())
		}
		if now.Hash != c.Hash {
			return changedSinceSeen(r.plugin)
		}
		decision := trustdb.Decision{Key: c.key(), Hash: c.Hash, Version: now.version, Approved: r.approve, Terms: r.termsOf(c)}
		if err := w.Decide(decision); err != nil {
			return err
		}
		r.Capabilities[i].Status = trustdb.StatusOf(&decision, c.Hash)
	}
	if r.whole {
		return w.Release(r.plugin)
	}
	return nil
}

// choose resolves a selector among a plugin's reviewable capabilities.
func choose(plugin *Plugin, selector trustdb.Selector, seen []Capability) (chosen []Capability, err error) {
	hashes := make(map[trustdb.Key]string, len(seen))
	for _, c := range seen {
		hashes[c.key()] = c.Hash
	}
	for _, c := range plugin.Capabilities {
		byOrdinal := c.Agent != nil && selector.Kind == manifest.KindAgent && selector.ID == strconv.Itoa(c.Agent.Ordinal)
		if !selector.Selects(c.Kind, c.ID) && !byOrdinal || !c.NeedsReview || selector.Whole() && !c.Reviewable() {
			continue
		}
		if seen == nil || hashes[c.key()] == c.Hash {
			chosen = append(chosen, c)
		}
	}
	switch {
	case seen != nil && len(chosen) != len(hashes):
		return nil, changedSinceSeen(plugin.ID)
	case selector.Whole() || len(chosen) == 1:
		return chosen, nil
	case len(chosen) == 0:
		return nil, noMatch(plugin.ID + ":" + selector.ID)
	}
	return nil, fail(CodeAmbiguous, "`%s:%s` names several capabilities", plugin.ID, selector.ID).
		hint("name one, such as %s or %s", chosen[0].StableID(), chosen[1].StableID())
}

// compile does at approval what would otherwise delay the first event.
func (e *Engine) compile(ctx context.Context, pkg *Package, capabilities []Capability) error {
	listing, _ := pkg.listing()
	for _, c := range capabilities {
		if c.Hook == nil || c.Hook.Runtime() == manifest.RuntimeProcess {
			continue
		}
		if err := e.modules.Compile(ctx, *moduleOf(c.Hook, pkg.Dir, listing)); err != nil {
			return coded(CodeReviewFailed, err)
		}
	}
	return nil
}

func checkTerms(terms trustdb.Terms) error {
	if !terms.OnFailure.Valid() {
		return fail(CodeInvalidArgument, "%q is no choice for on-failure", terms.OnFailure).hint("choose block, ask or continue")
	}
	for _, name := range terms.Env {
		if name == "" || strings.ContainsAny(name, "= \t\n\x00") {
			name, _, _ = strings.Cut(name, "=") // What follows may be a credential.
			return fail(CodeInvalidArgument, "%q must be a variable's name alone", name).hint("its value comes from the agent's environment")
		}
	}
	return nil
}

func noMatch(selector string) *Error {
	return fail(CodeNotFound, "no runtime capabilities match `%s`", selector)
}

func changedSinceSeen(plugin string) *Error {
	return fail(CodeNotFound, "%s is not the package that you reviewed, so nothing was written", plugin).hint("review it again")
}
