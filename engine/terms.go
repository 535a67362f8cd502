package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/trustdb"
)

// How DecideOptions.Revoke names a term.
const (
	revokeOnFailure = "on-failure"
	revokeEnvPrefix = "env:"
)

// termsFor gives the terms on which a capability is approved.
func (o DecideOptions) termsFor(c Capability) trustdb.Terms {
	if exact, given := o.TermsOf[c.StableID()]; given {
		return exact
	}
	var terms trustdb.Terms
	if !slices.Contains(o.Revoke, revokeOnFailure) {
		terms.OnFailure = cmp.Or(o.OnFailure, c.Terms.OnFailure)
	}
	for _, name := range slices.Concat(c.Terms.Env, o.Env) {
		if !slices.Contains(terms.Env, name) && !slices.Contains(o.Revoke, revokeEnvPrefix+name) {
			terms.Env = append(terms.Env, name)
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
