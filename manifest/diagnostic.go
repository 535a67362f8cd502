package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Severity says whether a diagnostic refuses the package.
type Severity string

// The severities. A package is valid when it has no error.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// Diagnostic is one thing that is wrong with a package. Its message may quote
// the package, so it must be escaped before it is shown.
type Diagnostic struct {
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Path is the file at fault, relative to the package.
	Path string `json:"path"`
}

// Diagnostics are in the order in which they were found.
type Diagnostics []Diagnostic

// FirstError returns the diagnostic that gives an invalid package its code.
func (ds Diagnostics) FirstError() (Diagnostic, bool) {
	for _, d := range ds {
		if d.Severity == SeverityError {
			return d, true
		}
	}
	return Diagnostic{}, false
}

// Every format reports in Muse's codes.
const (
	codePackage         = "invalid-plugin-package"
	codeNoManifest      = "missing-manifest"
	codeJSON            = "invalid-manifest-json"
	codeTOML            = "invalid-manifest-toml"
	codeSchema          = "invalid-manifest-schema"
	codeFamily          = "manifest-family-mismatch"
	codePluginID        = "invalid-plugin-id"
	codeVersion         = "invalid-version"
	codeCapabilityID    = "invalid-capability-id"
	codeDuplicateID     = "duplicate-capability-id"
	codeMissingPath     = "missing-capability-path"
	codeUnsafePath      = "unsafe-path"
	codeNoCommand       = "missing-capability-command"
	codeEvent           = "unsupported-hook-event"
	codeDuplicateSource = "duplicate-hook-source"
	codeAgentSchema     = "unsupported-agent-schema"
	codeField           = "unsupported-field"
	codeCapability      = "unsupported-capability"
	codeManyManifests   = "multiple-manifests"
	codeRootManifest    = "ignored-root-manifest"
	codeAgentInvalid    = "agent-component-invalid"
	codeReservedID      = "bundled_plugin_id_reserved"
)

// place is an entry of a file, and reports what is wrong there.
type place struct {
	found       *Diagnostics
	file, entry string
}

// in returns the place of a part of this entry.
func (p place) in(part string) place {
	part = clip(part, 2*maxIDLength) // Every message about the entry repeats it.
	if p.entry != "" {
		part = p.entry + "." + part
	}
	p.entry = part
	return p
}

func (p place) failf(code, format string, args ...any) {
	p.report(SeverityError, code, fmt.Sprintf(format, args...))
}

func (p place) warnf(code, format string, args ...any) {
	p.report(SeverityWarning, code, fmt.Sprintf(format, args...))
}

func (p place) report(severity Severity, code, message string) {
	if p.entry != "" {
		message = p.entry + ": " + message
	}
	*p.found = append(*p.found, Diagnostic{Code: code, Severity: severity, Message: message, Path: p.file})
}

// nearest returns the valid name that is most like a wrong one.
func nearest(wrong string, valid []string) string {
	wrong = strings.ToLower(clip(wrong, 80))
	best, least := "", 0
	for _, name := range valid {
		lower := strings.ToLower(name)
		distance := 2 * levenshtein.ComputeDistance(wrong, lower)
		if distance > 0 && (strings.HasPrefix(wrong, lower) || strings.HasPrefix(lower, wrong)) {
			distance = 1 // timeoutMs is meant for timeout, however long its tail.
		}
		if best == "" || distance < least {
			best, least = name, distance
		}
	}
	return best
}

func checkChoice(at place, key, choice string, choices []string) {
	if !slices.Contains(choices, choice) {
		at.failf(codeSchema, "`%s` must be one of %s, not %q", key, strings.Join(choices, ", "), choice)
	}
}
