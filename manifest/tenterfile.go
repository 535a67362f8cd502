package manifest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// tenterFile is tenter.toml as written. These types are the one statement of
// its keys: unknown ones are found against them, and the JSON Schema is made
// from them. A key without omitempty is required.
type tenterFile struct {
	Schema      int            `toml:"schema" doc:"The version of this format."`
	Name        string         `toml:"name" doc:"The plugin's id."`
	Version     string         `toml:"version" doc:"A label for this release. It is never compared."`
	Description string         `toml:"description,omitempty" doc:"What the plugin does, in one line."`
	DisplayName string         `toml:"display_name,omitempty" doc:"A name for people to read."`
	When        tenterWhen     `toml:"when,omitempty" doc:"What must hold for the plugin to load."`
	Hooks       []tenterHook   `toml:"hook,omitempty" doc:"Programs that run at an event."`
	Skills      []tenterPrompt `toml:"skill,omitempty" doc:"Markdown that an agent may give to its model."`
	Commands    []tenterPrompt `toml:"command,omitempty" doc:"Markdown that the user calls up by name."`
	MCPServers  []tenterServer `toml:"mcp_server,omitempty" doc:"Tool servers."`
	Options     []tenterOption `toml:"option,omitempty" doc:"Settings that the user fills in."`
	Secrets     []tenterSecret `toml:"secret,omitempty" doc:"Credentials that are added to a module's requests."`
}

type tenterWhen struct {
	Env map[string]string `toml:"env,omitempty" doc:"Variables that must have exactly these values."`
}

type tenterHook struct {
	ID            string            `toml:"id" doc:"Unique among the hooks."`
	Event         string            `toml:"event" doc:"When the hook runs."`
	Matcher       string            `toml:"matcher,omitempty" doc:"Exact names parted by | or commas, or a JavaScript regular expression."`
	Module        string            `toml:"module,omitempty" doc:"A WASI module in the package, which runs in the sandbox."`
	Args          []string          `toml:"args,omitempty" doc:"The module's arguments."`
	Command       []string          `toml:"command,omitempty" doc:"A program and its arguments, which run with the user's rights and no shell."`
	Timeout       string            `toml:"timeout,omitempty" doc:"Such as 500ms or 2m. The default is 30s."`
	OnFailure     string            `toml:"on_failure,omitempty" doc:"What becomes of the action if the hook fails. The default is block on PreToolUse, and otherwise continue."`
	StatusMessage string            `toml:"status_message,omitempty" doc:"Shown while the hook runs."`
	Async         bool              `toml:"async,omitempty" doc:"Run in the background, with no say in the decision."`
	Permissions   tenterPermissions `toml:"permissions,omitempty" doc:"What a module may touch. A command may have only env."`
}

type tenterPermissions struct {
	Workspace string   `toml:"workspace,omitempty" doc:"Access to the event's working directory."`
	Data      bool     `toml:"data,omitempty" doc:"A writable folder of the plugin's own."`
	Env       []string `toml:"env,omitempty" doc:"Variables passed from the caller, by name."`
	HTTP      []string `toml:"http,omitempty" doc:"Origins that the module may call, each written out or as ${option.NAME}."`
	Memory    string   `toml:"memory,omitempty" doc:"From 1MiB to 4GiB. The default is 128MiB."`
	Answers   []string `toml:"answers,omitempty" doc:"rewrite changes a tool's input; allow grants a PermissionRequest."`
}

type tenterPrompt struct {
	ID          string `toml:"id" doc:"Unique among the skills and commands."`
	Path        string `toml:"path" doc:"The Markdown file."`
	Description string `toml:"description,omitempty" doc:"Replaces the one in the file's front matter."`
}

type tenterServer struct {
	ID        string            `toml:"id" doc:"Unique among the servers."`
	Transport string            `toml:"transport,omitempty" doc:"The default is http if there is a url, and otherwise stdio."`
	Command   []string          `toml:"command,omitempty" doc:"The program and arguments of a stdio server."`
	Env       map[string]string `toml:"env,omitempty" doc:"Variables that are set for a stdio server."`
	PassEnv   []string          `toml:"pass_env,omitempty" doc:"Variables passed from the caller, by name."`
	URL       string            `toml:"url,omitempty" doc:"The address of an http server."`
	Headers   map[string]string `toml:"headers,omitempty" doc:"Headers that are sent to an http server."`
}

type tenterOption struct {
	ID          string   `toml:"id" doc:"A hook gets the value as TENTER_OPTION_<ID>."`
	Description string   `toml:"description,omitempty" doc:"What the user is told."`
	Default     string   `toml:"default,omitempty" doc:"The value until the user sets one."`
	Choices     []string `toml:"choices,omitempty" doc:"The only values allowed."`
	Required    bool     `toml:"required,omitempty" doc:"The option must have a value."`
	Sensitive   bool     `toml:"sensitive,omitempty" doc:"The value is stored with the secrets and never shown."`
}

type tenterSecret struct {
	ID          string `toml:"id" doc:"Unique among the secrets."`
	Description string `toml:"description,omitempty" doc:"What the user is told."`
	Origin      string `toml:"origin" doc:"One entry of a hook's http permission."`
	Header      string `toml:"header" doc:"The header that carries the secret, such as Authorization."`
	Prefix      string `toml:"prefix,omitempty" doc:"Text before the secret in the header, such as \"Bearer \"."`
}

// tableKeys returns the keys of a table's type, in the order of its fields.
func tableKeys(table reflect.Type) []string {
	var keys []string
	for field := range table.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		keys = append(keys, key)
	}
	return keys
}

// entryOf names one table of an array, such as [[hook]] "shell".
func entryOf(at place, array string, index int, id string) place {
	at.entry = fmt.Sprintf("[[%s]] %q", array, id)
	if id == "" {
		at.entry = fmt.Sprintf("[[%s]] number %d", array, index+1)
	}
	return at
}

// fill copies a decoded table into a struct. The TOML library's own decoder
// would stop at the first wrong type, and would match keys in any case.
func fill(at place, name string, table map[string]any, into reflect.Value) {
	known := tableKeys(into.Type())
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if i := slices.Index(known, key); i < 0 {
			in := at
			if name == "" {
				in.entry = "top level"
			}
			in.failf(codeField, "%s", unknownKey(key, known))
		} else if want := fillField(at, strings.TrimPrefix(name+"."+key, "."), table[key], into.Field(i)); want != "" {
			at.failf(codeSchema, "`%s` must be %s", key, want)
		}
	}
}

// fillField returns what the value should have been, if it is anything else.
func fillField(at place, name string, value any, field reflect.Value) (want string) {
	ok := false
	switch into := field.Addr().Interface().(type) {
	case *string:
		want = "a string, in quotes"
		*into, ok = value.(string)
	case *bool:
		want = "true or false, without quotes"
		*into, ok = value.(bool)
	case *int:
		var number int64
		number, ok = value.(int64)
		want, *into = "a whole number, without quotes", int(number)
	case *[]string:
		want = `an array of strings, such as ["a", "b"]`
		*into, ok = arrayOf[string](value)
	case *map[string]string:
		want = `a table of strings, such as { NAME = "value" }`
		*into, ok = tableOfStrings(value)
	default:
		return fillTables(at, name, value, field)
	}
	if ok {
		return ""
	}
	return want
}

func fillTables(at place, name string, value any, field reflect.Value) (want string) {
	if field.Kind() == reflect.Struct {
		table, ok := value.(map[string]any)
		if !ok {
			return "a table, written [" + name + "]"
		}
		at.entry = strings.TrimSuffix("["+name+"] of "+at.entry, " of ")
		fill(at, name, table, field)
		return ""
	}
	tables, ok := arrayOf[map[string]any](value)
	if !ok {
		return "an array of tables, each written [[" + name + "]]"
	}
	field.Set(reflect.MakeSlice(field.Type(), len(tables), len(tables)))
	for i, table := range tables {
		id, _ := table["id"].(string)
		fill(entryOf(at, name, i, id), name, table, field.Index(i))
	}
	return ""
}

func arrayOf[T any](value any) ([]T, bool) {
	if array, ok := value.([]T); ok {
		return array, true
	}
	elements, ok := value.([]any)
	var array []T
	for _, element := range elements {
		typed, ok := element.(T)
		if !ok {
			return nil, false
		}
		array = append(array, typed)
	}
	return array, ok
}

func tableOfStrings(value any) (map[string]string, bool) {
	table, ok := value.(map[string]any)
	if len(table) == 0 {
		return nil, ok
	}
	texts := map[string]string{}
	for key, member := range table {
		if texts[key], ok = member.(string); !ok {
			return nil, false
		}
	}
	return texts, true
}
