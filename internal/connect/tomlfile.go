package connect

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

func decodeTOML(text string) (object, error) {
	decoded := object{}
	if _, err := toml.Decode(strings.TrimPrefix(text, byteOrderMark), &decoded); err != nil {
		return nil, errors.New("it is not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: "))
	}
	return decoded, nil
}

func encodeTOML(value any) string {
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
func extract(table object, key []string) any {
	value := table[key[0]]
	if inner, nested := value.(object); len(key) > 1 {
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

const serversKey = "mcp_servers"

func serverTable(name string, server object) string {
	return strings.TrimPrefix(encodeTOML(object{serversKey: object{name: server}}), "["+serversKey+"]")
}

// asIn gives a table the line ends of a file.
func asIn(text, table string) string { return strings.ReplaceAll(table, "\n", lineEnd(text)) }

// addServer appends a table, unless the name is taken.
func addServer(text, name, table string) (string, bool) {
	added := text + asIn(text, table)
	was, _, ok := differsOnlyIn(text, added, serversKey, name)
	return added, ok && was == nil
}

// removeServer removes a table, unless someone has changed it or added to it.
func removeServer(text, name, table string) (string, bool) {
	before, after, found := strings.Cut(text, asIn(text, table))
	if !found {
		return text, false
	}
	// The table's own last line end may be all that parts its neighbours.
	for _, candidate := range []string{before + after, before + lineEnd(text) + after} {
		if _, is, ok := differsOnlyIn(text, candidate, serversKey, name); ok && is == nil {
			return candidate, true
		}
	}
	return text, false
}

// setTOMLFlag turns a boolean that is in the file to its opposite.
func setTOMLFlag(text string, to bool, key ...string) (string, bool) {
	pattern := regexp.MustCompile(fmt.Sprintf(`%s["']?\s*=\s*(%t)`, regexp.QuoteMeta(key[len(key)-1]), !to))
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		changed := text[:at[2]] + fmt.Sprint(to) + text[at[3]:]
		if _, is, ok := differsOnlyIn(text, changed, key...); ok && is == to {
			return changed, true
		}
	}
	return text, false
}
