package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// Setting is one option or secret that a plugin declares, and whether the user
// has filled it in.
type Setting struct {
	// Option describes it. A secret is a Sensitive option that has an Origin.
	manifest.Option
	Kind trustdb.SettingKind
	// Origin is where a secret is sent. It is empty while that is an unset option.
	Origin string
	Set    bool
	// Value is the user's value or the default, and empty if Sensitive.
	Value string
}

func settingsOf(record *trustdb.Plugin, version *trustdb.Version) (settings []Setting) {
	plugin, owner := version.Definition, version.Origin.Owner
	for _, option := range plugin.Options {
		stored, set := record.Setting(owner, shelfOf(option), option.ID)
		setting := Setting{Option: option, Kind: trustdb.Option, Set: set}
		if !option.Sensitive {
			setting.Value = cmp.Or(stored.Value, option.Default)
		}
		settings = append(settings, setting)
	}
	for _, secret := range plugin.Secrets {
		origin := originIn(record, version, secret.Origin)
		stored, set := record.Setting(owner, trustdb.Secret, secret.ID)
		settings = append(settings, Setting{
			Option: manifest.Option{ID: secret.ID, Description: secret.Description, Sensitive: true},
			Kind:   trustdb.Secret, Origin: origin, Set: set && stored.Origin == origin,
		})
	}
	return settings
}

// shelfOf keeps a sensitive value apart, so that it goes when its plugin does,
// and is not shown should an update stop calling it sensitive.
func shelfOf(option manifest.Option) trustdb.SettingKind {
	if option.Sensitive {
		return trustdb.SensitiveOption
	}
	return trustdb.Option
}

// maxSetting keeps a value well inside every system's limit on one variable.
const maxSetting = 16 << 10

// Configure sets an option or binds a secret; an empty value clears it. The
// value belongs to the plugin and its source. A secret is bound to its origin
// as it is now, and is not sent to a later one.
func (e *Engine) Configure(id string, kind trustdb.SettingKind, name, value string) (*Plugin, error) {
	return e.alter(id, func(w *trustdb.Writer, record *trustdb.Plugin) error {
		var names []string
		for _, setting := range settingsOf(record, record.Current) {
			if setting.Kind != kind {
				continue
			}
			names = append(names, setting.ID)
			if setting.ID != name {
				continue
			}
			if err := checkSetting(record.Current.Definition, setting, value); err != nil {
				return err
			}
			if kind == trustdb.Option {
				kind = shelfOf(setting.Option)
			}
			return w.Set(trustdb.Setting{Plugin: id, Owner: record.Current.Origin.Owner, Kind: kind, Name: name, Value: value, Origin: setting.Origin})
		}
		return fail(CodeInvalidArgument, "plugin `%s` has no %s `%s`", id, kind, name).hint("it has %s", cmp.Or(strings.Join(names, ", "), "none"))
	})
}

func checkSetting(plugin *manifest.Plugin, setting Setting, value string) error {
	isOrigin := slices.ContainsFunc(plugin.Hooks, func(h manifest.Hook) bool {
		return setting.Kind == trustdb.Option && slices.Contains(h.Permissions.HTTP, "${option."+setting.ID+"}")
	})
	switch {
	case value == "":
		return nil
	case len(value) > maxSetting:
		return fail(CodeInvalidArgument, "the value of `%s` is longer than 16 KiB", setting.ID)
	case strings.Contains(value, "\x00"), setting.Kind == trustdb.Secret && strings.ContainsAny(value, "\r\n"):
		return fail(CodeInvalidArgument, "the value of `%s` must be one line of text", setting.ID)
	case len(setting.Choices) > 0 && !slices.Contains(setting.Choices, value):
		return fail(CodeInvalidArgument, "that is no choice for `%s`", setting.ID).hint("choose %s", strings.Join(setting.Choices, ", "))
	case setting.Kind == trustdb.Secret && setting.Origin == "":
		return fail(CodeInvalidArgument, "the secret `%s` has no origin to be bound to", setting.ID).hint(`set that option first: see "tenter config %s"`, plugin.ID)
	case isOrigin:
		_, err := manifest.ParseOrigin(value)
		return coded(CodeInvalidArgument, err)
	}
	return nil
}

// optionsIn gives every option its value, sensitive ones included.
func optionsIn(record *trustdb.Plugin, version *trustdb.Version) map[string]string {
	if len(version.Definition.Options) == 0 {
		return nil
	}
	values := map[string]string{}
	for _, option := range version.Definition.Options {
		stored, _ := record.Setting(version.Origin.Owner, shelfOf(option), option.ID)
		values[option.ID] = cmp.Or(stored.Value, option.Default)
	}
	return values
}

// originIn resolves a declared origin. It is empty while that is an unset option.
func originIn(record *trustdb.Plugin, version *trustdb.Version, declared string) string {
	origin, err := manifest.ParseOrigin(version.Definition.Expand(declared, manifest.Places{Options: optionsIn(record, version)}))
	if err != nil {
		return ""
	}
	return origin
}

// origins lists where a hook may send requests, with the secrets bound to each.
func (b bound) origins() (origins []job.Origin) {
	for _, declared := range b.Hook.Permissions.HTTP {
		origin := job.Origin{URL: originIn(b.record, b.version, declared), Headers: map[string]string{}}
		if origin.URL == "" {
			continue
		}
		for _, secret := range b.version.Definition.Secrets {
			stored, set := b.record.Setting(b.version.Origin.Owner, trustdb.Secret, secret.ID)
			if set && stored.Origin == origin.URL && originIn(b.record, b.version, secret.Origin) == origin.URL {
				value := strings.TrimSpace(stored.Value) // Earlier versions stored the blanks around it.
				origin.Headers[secret.Header] = secret.Prefix + value
				origin.Secrets = append(origin.Secrets, value)
			}
		}
		origins = append(origins, origin)
	}
	return origins
}
