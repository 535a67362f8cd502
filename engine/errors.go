package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/tenterhook/tenterhook/trustdb"
)

// Error is a failure that the engine can name.
type Error struct {
	// Code is one of the constants here, or the code of a package's first error.
	Code    string
	Message string
	// Hint is the way out, where the message does not give it.
	Hint string
	// Validation is set when a package was found invalid.
	Validation *Validation

	cause error
}

// Error gives the message and then the hint.
func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return e.Message + "; " + e.Hint
}

func (e *Error) Unwrap() error { return e.cause }

// The codes of an Error.
const (
	CodeUnknownPlugin      = "unknown-plugin"
	CodeUnknownMarketplace = "unknown-marketplace"
	CodeInvalidPackage     = "invalid-plugin-package"
	CodeSourceUnavailable  = "plugin-source-unavailable"
	CodeCacheInvalid       = "plugin-cache-invalid"
	CodeStoreRead          = "plugin-store-read-failed"
	CodeStoreWrite         = "plugin-store-write-failed"
	CodeStoreFormat        = "plugin-store-format-invalid"
	CodeRemoveFailed       = "plugin-remove-failed"
	CodeHookTest           = "plugin-hook-test-failed"
	CodeNotFound           = "runtime-capability-not-found"
	CodeAmbiguous          = "runtime-capability-ambiguous"
	CodeNotReviewable      = "runtime-capability-not-reviewable"
	CodeTrustWrite         = "runtime-capability-trust-write-failed"
	CodeReviewFailed       = "runtime-capability-review-failed"
	CodeNotApproved        = "runtime-capability-not-approved"
	CodeUntrustedWorkspace = "workspace-untrusted"
	CodePolicy             = "blocked-by-policy"
	CodeInvalidArgument    = "invalid-argument"
	CodeInvalidPayload     = "invalid-payload"
	CodeCancelled          = "cancelled"
)

func fail(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) hint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// coded gives a code to an error that has none.
func coded(code string, err error) error {
	if _, has := errors.AsType[*Error](err); has || err == nil {
		return err
	}
	named := &Error{Code: code, Message: err.Error(), cause: err}
	switch {
	case errors.Is(err, context.Canceled):
		named.Code = CodeCancelled
	case errors.Is(err, trustdb.ErrNewer):
		named.Code, named.Hint = CodeStoreFormat, "upgrade Tenterhook"
	case errors.Is(err, trustdb.ErrDamaged):
		named.Code, named.Hint = CodeStoreFormat, "it was left as it is: restore it from a backup, or move it aside and install your plugins again"
	case errors.Is(err, trustdb.ErrUnavailable):
		named.Hint = "check that its folder is yours and that the disk has room"
	}
	return named
}

func unknownPlugin(id string) *Error {
	return fail(CodeUnknownPlugin, "plugin `%s` is not installed", id).hint(`"tenter list" shows what is`)
}

func altered(plugin string, fault error) *Error {
	return fail(CodeCacheInvalid, "the installed copy of %s was altered: %v", plugin, fault).hint(`run "tenter update %s" to restore it`, plugin)
}

func hasCode(err error, code string) bool {
	named, ok := errors.AsType[*Error](err)
	return ok && named.Code == code
}
