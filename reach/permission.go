package reach

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
)

// Permission is one thing that a confined process may do beyond the default. It is
// spelled as "tenter approve --allow" takes it.
type Permission string

// The permissions that name no path. [PermitRead] and [PermitWrite] make the others.
const (
	PermitNetwork    Permission = "network"
	PermitWorkspace  Permission = "workspace"
	PermitDesktop    Permission = "desktop"
	PermitSessionEnv Permission = "session-env"
	PermitRewrite    Permission = "answer:" + AnswerRewrite
	PermitAllow      Permission = "answer:" + AnswerAllow
	// PermitAll ends the confinement.
	PermitAll Permission = "all"
)

// Switches lists the permissions that name no path, the widest last.
var Switches = []Permission{PermitNetwork, PermitWorkspace, PermitDesktop, PermitSessionEnv, PermitRewrite, PermitAllow, PermitAll}

// What a permission's path may start with, other than a slash.
const (
	HomeFolder      = "~"
	WorkspaceFolder = "${workspace}"
	// DataFolder is the plugin's own. It needs a permission only where something unconfined uses it too.
	DataFolder = "${data}"
)

const readPrefix, writePrefix = "read:", "write:"

// PermitRead is the permission to read a file or folder.
func PermitRead(place string) Permission { return Permission(readPrefix + place) }

// PermitWrite is the permission to read and change a file or folder, or to connect to a socket.
func PermitWrite(place string) Permission { return Permission(writePrefix + place) }

// ParsePermission checks a permission, and gives it its one spelling.
func ParsePermission(text string) (Permission, error) {
	if slices.Contains(Switches, Permission(text)) {
		return Permission(text), nil
	}
	place, writes := Permission(text).Path()
	if place == "" {
		return "", fmt.Errorf("%q is no permission; there are network, workspace, read:PATH, write:PATH, desktop, "+
			"session-env, answer:rewrite, answer:allow and all", text)
	}
	place, err := cleanPlace(place)
	if err != nil {
		return "", err
	}
	if writes {
		return PermitWrite(place), nil
	}
	return PermitRead(place), nil
}

func cleanPlace(place string) (string, error) {
	start, _, _ := strings.Cut(place, "/")
	switch {
	case !slices.Contains([]string{"", HomeFolder, WorkspaceFolder, DataFolder}, start):
		return "", fmt.Errorf("the path %q must start with /, ~/ or %s/", place, WorkspaceFolder)
	case slices.Contains(strings.Split(place, "/"), ".."):
		return "", fmt.Errorf("the path %q has .. in it; name the place itself", place)
	case strings.Contains(strings.TrimSuffix(place, "*"), "*"):
		return "", fmt.Errorf("the path %q may have * only at its end", place)
	case strings.ContainsFunc(place, unicode.IsControl):
		return "", fmt.Errorf("the path %q has a control character in it", place)
	}
	return path.Clean(strings.TrimSuffix(place, "/*") + "/"), nil
}

// Path gives the file or folder that a permission names, or "". It may end in *,
// which stands for the rest of a name.
func (p Permission) Path() (place string, writes bool) {
	if place, found := strings.CutPrefix(string(p), writePrefix); found {
		return place, true
	}
	if place, found := strings.CutPrefix(string(p), readPrefix); found {
		return place, false
	}
	return "", false
}

// Includes reports whether other is p, or names a part of what p names.
func (p Permission) Includes(other Permission) bool {
	if p == other || p == PermitAll {
		return true
	}
	place, writes := p.Path()
	otherPlace, otherWrites := other.Path()
	if place == "" || otherPlace == "" || otherWrites && !writes {
		return false
	}
	if start, isPattern := strings.CutSuffix(place, "*"); isPattern {
		return strings.HasPrefix(otherPlace, start)
	}
	return otherPlace == place || strings.HasPrefix(otherPlace, strings.TrimSuffix(place, "/")+"/")
}
