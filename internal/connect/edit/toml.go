package edit

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
)

// No TOML library edits a file in place. So each edit here is made on the text,
// and kept only if the file then decodes as that one change and no other.

func decodeTOML(text string) (Object, error) {
	decoded := Object{}
	if _, err := toml.Decode(strings.TrimPrefix(text, byteOrderMark), &decoded); err != nil {
		return nil, errors.New("it is not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: "))
	}
	return decoded, nil
}

func EncodeTOML(value any) string {
	var text strings.Builder
	encoder := toml.NewEncoder(&text)
	encoder.Indent = ""
	_ = encoder.Encode(value) // Every value here is plain data.
	return text.String()
}

// differsOnlyIn reports whether two texts decode alike but for one key, and
// returns that key's values.
func differsOnlyIn(before, after string, key ...string) (was, is any, ok bool) {
	a, errA := decodeTOML(before)
	b, errB := decodeTOML(after)
	was, is = extract(a, key), extract(b, key)
	return was, is, errA == nil && errB == nil && reflect.DeepEqual(a, b)
}

// extract removes a key, and any table that this leaves empty.
func extract(table Object, key []string) any {
	value := table[key[0]]
	if inner, nested := value.(Object); len(key) > 1 {
		if !nested {
			return nil
		}
		if value = extract(inner, key[1:]); len(inner) > 0 {
			return value
		}
	}
	delete(table, key[0])
	return value
}

const ServersKey = "mcp_servers"

func ServerTable(name string, server Object) string {
	return strings.TrimPrefix(EncodeTOML(Object{ServersKey: Object{name: server}}), "["+ServersKey+"]")
}

// AsIn gives a table the line ends of a file.
func AsIn(text, table string) string { return strings.ReplaceAll(table, "\n", lineEnd(text)) }

// AddServer appends a table, unless the name is taken.
func AddServer(text, name, table string) (string, bool) {
	added := text + AsIn(text, table)
	was, _, ok := differsOnlyIn(text, added, ServersKey, name)
	return added, ok && was == nil
}

// RemoveServer removes a table, unless someone has changed it or added to it.
func RemoveServer(text, name, table string) (string, bool) {
	before, after, found := strings.Cut(text, AsIn(text, table))
	if !found {
		return text, false
	}
	// The table's own last line end may be all that parts its neighbours.
	for _, candidate := range []string{before + after, before + lineEnd(text) + after} {
		if _, is, ok := differsOnlyIn(text, candidate, ServersKey, name); ok && is == nil {
			return candidate, true
		}
	}
	return text, false
}

// SetTOMLFlag turns a boolean that is in the file to its opposite.
func SetTOMLFlag(text string, to bool, key ...string) (string, bool) {
	pattern := regexp.MustCompile(fmt.Sprintf(`%s["']?\s*=\s*(%t)`, regexp.QuoteMeta(key[len(key)-1]), !to))
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		changed := text[:at[2]] + fmt.Sprint(to) + text[at[3]:]
		if _, is, ok := differsOnlyIn(text, changed, key...); ok && is == to {
			return changed, true
		}
	}
	return text, false
}
