package adopt

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/trustdb"
)

// OutOfReach reports whether the original's folder has been moved, unmounted or deleted.
func OutOfReach(o agentconfig.Original) bool { return !edit.Exists(filepath.Dir(o.File)) }

// emptied is the group with no hooks. It stands in while the group is off, and
// keeps the places of the others, which Codex's approvals depend on.
func emptied(o agentconfig.Original) (string, error) {
	group, err := edit.ParseJSON(o.Group)
	if err != nil || group.At("hooks") == nil {
		return "", errors.New("the record of an original of " + o.Plugin + " is damaged")
	}
	group.Replace("[]", "hooks")
	return group.String(), nil
}

// indexOf finds a group that is equal to text: in the original's own place if
// it is there, and otherwise in the first.
func indexOf(o agentconfig.Original, file *edit.JSON, text string) int {
	groups, want := edit.ListIn(file.Get("hooks", o.Event)), edit.Canonical(text)
	matches := func(group gjson.Result) bool { return edit.Canonical(group.Raw) == want }
	if o.Index >= 0 && o.Index < len(groups) && matches(groups[o.Index]) {
		return o.Index
	}
	return slices.IndexFunc(groups, matches)
}

func SwitchOff(config *agentconfig.Config, o *agentconfig.Original) error {
	if o.Flag != nil {
		changed, err := setFlag(config, *o, false)
		o.Off = o.Off || changed
		return err
	}
	file, was, err := config.Draft.ReadJSON(o.File)
	if err != nil {
		return err
	}
	// One that is not found has been edited, and is no longer what was reviewed.
	if i := indexOf(*o, file, o.Group); i >= 0 {
		o.Index, o.Group = i, file.Raw("hooks", o.Event, i)
		emptied, err := emptied(*o)
		if err != nil {
			return err
		}
		o.Off = true
		file.Replace(emptied, "hooks", o.Event, i)
		config.Rewrite(o.File, was, file.String())
	}
	return nil
}

func SwitchOn(config *agentconfig.Config, o *agentconfig.Original) (err error) {
	switch {
	case !o.Off:
	case OutOfReach(*o):
		return nil // It stays on record, which may hold the only copy of it.
	case o.Flag != nil:
		_, err = setFlag(config, *o, true)
	default:
		err = restoreGroup(config, *o)
	}
	o.Off = o.Off && err != nil
	return err
}

func restoreGroup(config *agentconfig.Config, o agentconfig.Original) error {
	emptied, err := emptied(o)
	if err != nil {
		return err
	}
	file, was, err := config.Draft.ReadJSON(o.File)
	if err != nil {
		return err
	}
	switch gap := indexOf(o, file, emptied); {
	case gap != o.Index && indexOf(o, file, o.Group) >= 0:
		return nil // It is back already.
	case gap >= 0:
		file.Replace(o.Group, "hooks", o.Event, gap)
	case o.Extension != "":
		return nil // It has been updated, and has hooks of its own again.
	case file.Ensure("{}", "hooks") && file.Ensure("[]", "hooks", o.Event):
		file.Add(o.Group, "hooks", o.Event)
	default:
		return edit.Unusable(o.File, fmt.Sprintf("its hooks for %s are not a list", o.Event))
	}
	config.Rewrite(o.File, was, file.String())
	return nil
}

// setFlag changes a plugin's flag only if the opposite value is there.
func setFlag(config *agentconfig.Config, o agentconfig.Original, to bool) (changed bool, err error) {
	if edit.IsTOML(o.File) {
		was, err := config.Draft.ReadSettings(o.File)
		if _, invalid := config.Draft.Values(o.File); invalid != nil {
			return false, invalid
		}
		text, changed := edit.SetTOMLFlag(was.Text, to, o.Flag...)
		if changed {
			config.Rewrite(o.File, was, text)
		}
		return changed, err
	}
	file, was, err := config.Draft.ReadJSON(o.File)
	if err == nil && config.Agent.Name == agent.Claude {
		if changed = swapKey(file, o.Flag[0], o.Flag[len(o.Flag)-1], to); changed {
			config.Rewrite(o.File, was, file.String())
		}
		return changed, nil
	}
	path := make([]any, len(o.Flag))
	for i, key := range o.Flag {
		path[i] = key
	}
	if err != nil || file.Get(path...).Raw != fmt.Sprint(!to) {
		return false, err
	}
	file.Replace(fmt.Sprint(to), path...)
	config.Rewrite(o.File, was, file.String())
	return true, nil
}

// swapKey switches a plugin of Claude Code's by renaming its key. One that is
// listed as false would still hold its name, and keep our copy from loading.
func swapKey(file *edit.JSON, table, name string, on bool) bool {
	from, to := name, agent.EntryName+"-adopted-"+name
	if on {
		from, to = to, from
	}
	if file.Get(table, from).Raw != fmt.Sprint(!on) {
		return false
	}
	if file.At(table, to) != nil {
		file.Remove(table, from) // The user has switched it since, and that stands.
		return true
	}
	file.Replace(fmt.Sprint(on), table, from)
	file.RenameKey(to, table, from)
	return true
}

func PluginNamed(plugins []*engine.Plugin, id string) *engine.Plugin {
	if i := slices.IndexFunc(plugins, func(p *engine.Plugin) bool { return p.ID == id }); i >= 0 {
		return plugins[i]
	}
	return nil
}

// Undecided gives the command that a replacement needs before it can take its
// original's place, or nothing.
func Undecided(p *engine.Plugin) string {
	if p.Altered != "" || p.Suspended != "" {
		return "tenter inspect " + p.ID
	}
	for _, c := range p.Capabilities {
		if c.Reviewable() && c.Status != trustdb.TrustedEnabled && c.Status != trustdb.TrustedDisabled {
			return "tenter review " + p.ID
		}
	}
	if !p.Enabled {
		return "tenter enable " + p.ID
	}
	for _, setting := range p.Settings {
		if setting.Required && !setting.Set && setting.Default == "" {
			return "tenter config " + p.ID + " " + setting.ID
		}
	}
	return ""
}
