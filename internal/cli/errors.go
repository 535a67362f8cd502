package cli

import (
	"errors"
	"fmt"

	"github.com/tenterhook/tenterhook/internal/engine"
)

// failure is an error from a verb that ran. Any other is a mistake in usage.
type failure struct{ error }

// usageError is a mistake in the command line that a verb finds for itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exitCode ends the program with a code, when the verb has said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit %d", int(c)) }

// fail reports an error on stderr and, with --json, as a document on stdout.
func (a *app) fail(err error) int {
	if code, silent := errors.AsType[exitCode](err); silent {
		return int(code)
	}
	named, ok := errors.AsType[*engine.Error](err)
	if !ok {
		named = &engine.Error{Code: "failed", Message: err.Error()}
	}
	envelope := object{"code": named.Code, "message": named.Message}
	if named.Validation != nil {
		envelope["details"] = validationJSON(named.Validation)
		if !a.json {
			a.printValidation(named.Validation)
		}
	}
	a.say("%s", named.Message)
	if named.Hint != "" {
		envelope["hint"] = named.Hint
		a.say("hint: %s", named.Hint)
	}
	if a.json {
		_ = a.printJSON(object{"error": envelope})
	}
	return 1
}
