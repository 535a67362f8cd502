package verdict

import (
	"encoding/json"
	"errors"

	"github.com/tidwall/gjson"
)

// object is a JSON object whose values are still to be read. Unlike a struct,
// it tells keys apart by letter case and keeps the unknown ones.
type object map[string]json.RawMessage

var (
	errMalformed = errors.New("malformed_output: hook stdout started as JSON but did not parse")
	errNotObject = errors.New("hook output must be a JSON object")
)

func parseObject(text []byte) (object, error) {
	if !json.Valid(text) {
		return nil, errMalformed
	}
	if parsed := membersOf(text); parsed != nil {
		return parsed, nil
	}
	return nil, errNotObject
}

// membersOf takes valid JSON, and is nil for any value but an object.
func membersOf(raw []byte) (members object) {
	if value := gjson.ParseBytes(raw); value.IsObject() {
		members = object{}
		value.ForEach(func(key, value gjson.Result) bool {
			members[key.Str] = []byte(value.Raw)
			return true
		})
	}
	return members
}

// valueType is the first byte of a JSON value, with f and t both as t.
type valueType byte

const (
	absent      valueType = 0
	stringValue valueType = '"'
	boolValue   valueType = 't'
	objectValue valueType = '{'
	arrayValue  valueType = '['
)

var typeNames = map[valueType]string{stringValue: "a string", boolValue: "a boolean", objectValue: "an object", arrayValue: "an array"}

// typeOf treats null as absent.
func (o object) typeOf(key string) valueType {
	value := o[key]
	switch {
	case len(value) == 0 || value[0] == 'n':
		return absent
	case value[0] == 'f':
		return boolValue
	}
	return valueType(value[0])
}

func (o object) has(key string) bool { return o.typeOf(key) != absent }

func (o object) isFalse(key string) bool { return string(o[key]) == "false" }

// text is empty for a value of any other type.
func (o object) text(key string) string { return gjson.ParseBytes(o[key]).Str }

// child is nil for a value of any other type.
func (o object) child(key string) object { return membersOf(o[key]) }
