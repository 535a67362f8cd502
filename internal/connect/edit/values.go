package edit

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// Object is a JSON object or a TOML table.
type Object = map[string]any

// Compact encodes JSON on one line, with keys in order and &, < and > as they are.
func Compact(value any) string { return strings.TrimSuffix(encode(value, ""), "\n") }

// Indented is Compact for a file that people read.
func Indented(value any) string { return encode(value, "  ") }

func encode(value any, indent string) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // Every value here is plain data.
	return text.String()
}

// Canonical is equal for two texts of one JSON object, since agents respace
// their settings and reorder keys.
func Canonical(text string) string {
	file, err := ParseJSON(text)
	if err != nil {
		return text
	}
	return Compact(file.Get().Value())
}

// SameJSON reports whether two texts are the same JSON object.
func SameJSON(a, b string) bool { return Canonical(a) == Canonical(b) }

// Members visits an object of a file in order. A file that cannot be read has none.
func (d *Draft) Members(path, key string, visit func(name string, value gjson.Result)) {
	values, _ := d.Values(path)
	if table := values.Get(key); table.IsObject() {
		table.ForEach(func(name, value gjson.Result) bool {
			visit(name.Str, value)
			return true
		})
	}
}

// ListIn is empty for a value that is not an array.
func ListIn(value gjson.Result) []gjson.Result {
	if !value.IsArray() {
		return nil
	}
	return value.Array()
}
