// Package policy reads an administrator's restrictions. Every file applies and
// the stricter wins; a policy never approves anything.
package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/reach"
)

// Policy is all the files in force at one moment. Each Forbids method returns
// the rule that stands in the way, or nothing.
type Policy struct {
	files    []File
	fault    string
	revision string
}

// Empty reports whether there is no policy at all.
func (p *Policy) Empty() bool { return len(p.files) == 0 && p.fault == "" }

// Files lists the files that could be read.
func (p *Policy) Files() []File { return p.files }

// Fault says why a file could not be read. While there is one, all is forbidden.
func (p *Policy) Fault() string { return p.fault }

// Revision changes when a file does.
func (p *Policy) Revision() string { return p.revision }

// Required lists the plugins that must be approved before any tool may run.
func (p *Policy) Required() (required []Requirement) {
	for _, file := range p.files {
		required = append(required, file.Required...)
	}
	return required
}

func (p *Policy) forbids(rule func(File) string) string {
	for _, file := range p.files {
		if broken := rule(file); broken != "" {
			return fmt.Sprintf("the policy %s forbids it: %s", file.Path, broken)
		}
	}
	return p.fault
}

// ForbidsSource judges where a package comes from, by the source's identity.
func (p *Policy) ForbidsSource(source string) string {
	return p.forbids(func(file File) string { return file.forbidsSource(source) })
}

// ForbidsPackage judges a package as a whole.
func (p *Policy) ForbidsPackage(plugin, digest, source string) string {
	return p.forbids(func(file File) string {
		switch {
		case slices.Contains(file.DeniedPlugins, plugin):
			return "denied_plugins has " + plugin
		case slices.Contains(file.DeniedDigests, digest):
			return "denied_digests has " + digest
		}
		return file.forbidsSource(source)
	})
}

var workspaceRank = []string{"none", string(manifest.WorkspaceRead), string(manifest.WorkspaceWrite)}

// Forbids judges what one capability may touch.
func (p *Policy) Forbids(wanted reach.Reach) string {
	return p.forbids(func(file File) string {
		return cmp.Or(file.forbidsNative(wanted), file.forbidsWorkspace(wanted), file.forbidsOrigins(wanted), file.forbidsAnswers(wanted))
	})
}

func (f File) bansNative() bool { return f.AllowNative != nil && !*f.AllowNative }

func (f File) forbidsNative(wanted reach.Reach) string {
	if wanted.Unconfined && f.bansNative() {
		return "allow_native = false"
	}
	return ""
}

func (f File) forbidsWorkspace(wanted reach.Reach) string {
	if f.MaxWorkspace != "" && slices.Index(workspaceRank, string(wanted.Workspace)) > slices.Index(workspaceRank, f.MaxWorkspace) {
		return fmt.Sprintf("max_workspace = %q", f.MaxWorkspace)
	}
	return ""
}

func (f File) forbidsOrigins(wanted reach.Reach) string {
	for _, origin := range wanted.Origins {
		// Nothing is sent while the option that gives a module's address is empty.
		unset := origin.URL == "" && origin.Option != ""
		if f.AllowedOrigins != nil && !unset && !slices.Contains(*f.AllowedOrigins, origin.URL) {
			return "allowed_origins does not have " + cmp.Or(origin.URL, "its address")
		}
	}
	return ""
}

// forbidsAnswers holds a module to allowed_answers. Either answer gets a command
// run outside the sandbox, so allow_native = false forbids those that are not listed.
func (f File) forbidsAnswers(wanted reach.Reach) string {
	for _, answer := range wanted.Answers() {
		switch {
		case f.AllowedAnswers != nil && !slices.Contains(*f.AllowedAnswers, answer):
			return "allowed_answers does not have " + answer
		case f.AllowedAnswers == nil && f.bansNative():
			return fmt.Sprintf("allow_native = false, and the answer %q can run commands; list it in allowed_answers to permit that", answer)
		}
	}
	return ""
}

// forbidsSource matches whole path segments, so that github.com/acme does not
// let in github.com/acme-evil.
func (f File) forbidsSource(source string) string {
	if f.AllowedSources == nil {
		return ""
	}
	_, place, _ := strings.Cut(source, ":")
	for _, allowed := range f.places {
		if rest, found := strings.CutPrefix(place, allowed); found && (rest == "" || strings.ContainsAny(rest[:1], `/\#`)) {
			return ""
		}
	}
	return "allowed_sources does not cover " + place
}
