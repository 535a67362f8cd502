package agentconfig

import "strings"

// Slug keeps what every agent allows in a name.
func Slug(name string) string {
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "-")
}
