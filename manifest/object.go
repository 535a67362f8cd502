package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// object is a JSON object whose keys keep their order and their case, which
// decoding into a struct would lose. Its getters return the zero value for a
// key that is absent or null, and also report one of the wrong type.
type object struct {
	place
	raw    string
	keys   []string
	values map[string]gjson.Result
}

// parseJSON parses a document, and says where it is malformed.
func parseJSON(text []byte) (gjson.Result, error) {
	var checked json.RawMessage
	if err := json.Unmarshal(text, &checked); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", lineAt(text, max(int(syntax.Offset)-1, 0)), err)
		}
		return gjson.Result{}, fmt.Errorf("not valid JSON: %w", err)
	}
	return gjson.ParseBytes(checked), nil
}

// asObject reports a value that is no object, and returns an empty one for it.
// Of a repeated key the last value counts, as it does for every agent.
func asObject(at place, value gjson.Result) (object, bool) {
	o := object{place: at, raw: value.Raw, values: map[string]gjson.Result{}}
	if !value.IsObject() {
		at.failf(codeSchema, "must be an object, not %s", typeName(value))
		return o, false
	}
	for key, member := range value.ForEach {
		if _, repeated := o.values[key.Str]; !repeated {
			o.keys = append(o.keys, key.Str)
		}
		o.values[key.Str] = member
	}
	return o, true
}

func typeName(value gjson.Result) string {
	switch {
	case value.IsObject():
		return "an object"
	case value.IsArray():
		return "an array"
	case value.IsBool():
		return "a boolean"
	case value.Type == gjson.String:
		return "a string"
	case value.Type == gjson.Number:
		return "the number " + clip(value.Raw, 24)
	}
	return "null"
}

func isString(value gjson.Result) bool { return value.Type == gjson.String }

func (o object) has(key string) bool { return o.values[key].Type != gjson.Null }

func (o object) typed(key, want string, is func(gjson.Result) bool) gjson.Result {
	value := o.values[key]
	if o.has(key) && !is(value) {
		o.failf(codeSchema, "`%s` must be %s, not %s", key, want, typeName(value))
		return gjson.Result{}
	}
	return value
}

func (o object) text(key string) string { return o.typed(key, "a string", isString).Str }

// label reads text that is only ever shown, so a wrong type is no fault.
func (o object) label(key string) string { return o.values[key].Str }

func (o object) flag(key string) bool {
	return o.typed(key, "true or false", gjson.Result.IsBool).Bool()
}

// isFalse reads a flag whose default is true.
func (o object) isFalse(key string) bool { return !o.flag(key) && o.values[key].IsBool() }

func (o object) count(key string) uint64 {
	return o.typed(key, "a whole number that is not negative", func(value gjson.Result) bool {
		return value.Type == gjson.Number && strings.Trim(value.Raw, "0123456789") == ""
	}).Uint()
}

func (o object) oneOf(key string, choices ...string) string {
	choice := o.text(key)
	if isString(o.values[key]) {
		checkChoice(o.place, key, choice, choices)
	}
	return choice
}

func (o object) array(key string) []gjson.Result {
	return o.typed(key, "an array", gjson.Result.IsArray).Array()
}

func (o object) texts(key string) []string {
	var texts []string
	for i, element := range o.array(key) {
		if !isString(element) {
			o.failf(codeSchema, "`%s[%d]` must be a string, not %s", key, i, typeName(element))
			return nil
		}
		texts = append(texts, element.Str)
	}
	return texts
}

func (o object) child(key string) object {
	if !o.has(key) {
		return object{place: o.in(key)}
	}
	child, _ := asObject(o.in(key), o.values[key])
	return child
}

// children returns the objects of an array, and reports its other elements.
func (o object) children(key string) []object {
	var children []object
	for i, element := range o.array(key) {
		if child, ok := asObject(o.in(fmt.Sprintf("%s[%d]", key, i)), element); ok {
			children = append(children, child)
		}
	}
	return children
}

// textMap reads an object of strings. It is nil when empty.
func (o object) textMap(key string) map[string]string { return o.mapOf(key, object.text) }

// scalarMap reads an object whose values may be written without quotes.
func (o object) scalarMap(key string) map[string]string { return o.mapOf(key, object.scalar) }

func (o object) scalar(key string) string {
	return scalarText(o.typed(key, "a string", func(value gjson.Result) bool { return value.Type != gjson.JSON }))
}

func (o object) mapOf(key string, read func(object, string) string) map[string]string {
	child := o.child(key)
	if len(child.keys) == 0 {
		return nil
	}
	texts := map[string]string{}
	for _, name := range child.keys {
		texts[name] = read(child, name)
	}
	return texts
}

// allowOnly reports every key but the known ones.
func (o object) allowOnly(severity Severity, known ...string) {
	for _, key := range o.keys {
		if !slices.Contains(known, key) {
			o.report(severity, codeField, unknownKey(key, known))
		}
	}
}

func unknownKey(key string, known []string) string {
	return fmt.Sprintf("unknown key `%s`; the nearest valid key is `%s`", key, nearest(key, known))
}

// scalarText is a string's value, or a number or boolean as it is written.
func scalarText(value gjson.Result) string {
	if value.Type == gjson.Number || value.IsBool() {
		return value.Raw
	}
	return value.Str
}

func isEmpty(value gjson.Result) bool {
	return value.Type == gjson.Null || value.Type == gjson.JSON && strings.Trim(value.Raw, "[]{} \t\r\n") == ""
}
