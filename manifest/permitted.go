package manifest

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
)

// What the path in a permission may start with, other than a slash.
const (
	HomeFolder      = "~"
	WorkspaceFolder = "${workspace}"
	DataFolder      = "${data}"
)

// CleanPermittedPath checks the path in a permission to read or write, and gives it its one spelling.
func CleanPermittedPath(place string) (string, error) {
	start, _, _ := strings.Cut(place, "/")
	switch {
	case place == "" || !slices.Contains([]string{"", HomeFolder, WorkspaceFolder, DataFolder}, start):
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
