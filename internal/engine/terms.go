package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/trustdb"
)

// How DecideOptions.Revoke names a term.
const (
	revokeOnFailure = "on-failure"
	revokeEnvPrefix = "env:"
)

// termsFor gives the terms on which a capability is approved: the user's, and the variables that its code needs.
func (o DecideOptions) termsFor(c Capability) trustdb.Terms {
	chosen, given := o.TermsOf[c.StableID()]
	if !given {
		chosen = o.addedTo(c)
	}
	chosen.Needs = c.Terms.Needs
	c.Terms = chosen
	return c.AsApproved().Terms
}

// addedTo changes the terms that carry over from a capability's last approval.
func (o DecideOptions) addedTo(c Capability) trustdb.Terms {
	var terms trustdb.Terms
	if !slices.Contains(o.Revoke, revokeOnFailure) {
		terms.OnFailure = cmp.Or(o.OnFailure, c.Terms.OnFailure)
	}
	isRevoked := func(name string) bool { return slices.Contains(o.Revoke, revokeEnvPrefix+name) }
	for _, name := range slices.Concat(c.Terms.Env, o.Env) {
		if !slices.Contains(terms.Env, name) && !isRevoked(name) {
			terms.Env = append(terms.Env, name)
		}
	}
	needs := c.wants().Needs
	for _, name := range slices.Concat(c.Terms.Withhold, needs.Names, slices.Sorted(maps.Keys(needs.Fixed))) {
		withheld := isRevoked(name) || slices.Contains(c.Terms.Withhold, name)
		if withheld && !slices.Contains(terms.Env, name) && !slices.Contains(terms.Withhold, name) {
			terms.Withhold = append(terms.Withhold, name)
		}
	}
	return terms
}

func (o DecideOptions) check() error {
	for _, term := range o.Revoke {
		if name, isVariable := strings.CutPrefix(term, revokeEnvPrefix); term != revokeOnFailure && (!isVariable || name == "") {
			return fail(CodeInvalidArgument, "%q is no term to revoke", term).hint("name %sNAME or %s", revokeEnvPrefix, revokeOnFailure)
		}
	}
	for _, terms := range o.TermsOf {
		if err := checkTerms(terms); err != nil {
			return err
		}
	}
	return checkTerms(o.Terms)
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
