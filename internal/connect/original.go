package connect

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/engine"
)

// original is something of the user's that an installed plugin replaces: a
// group of hooks in a settings file, or a plugin that a flag there enables.
type original struct {
	Plugin string `json:"plugin"`
	File   string `json:"file"`
	// Group is the group's text, and Index its place among those of Event.
	Event string `json:"event,omitempty"`
	Index int    `json:"index,omitempty"`
	Group string `json:"group,omitempty"`
	// Extension is the folder of the Gemini CLI extension that declares the group.
	Extension string `json:"extension,omitempty"`
	// Flag is the path of the boolean.
	Flag []string `json:"flag,omitempty"`
	Off  bool     `json:"off,omitempty"`
}

func (o original) same(other original) bool {
	return o.File == other.File && o.Event == other.Event && o.Index == other.Index && slices.Equal(o.Flag, other.Flag) && canonical(o.Group) == canonical(other.Group)
}

// outOfReach reports whether the original's folder has been moved, unmounted or deleted.
func (o original) outOfReach() bool { return !exists(filepath.Dir(o.File)) }

// canonical is equal for two texts of one JSON object, since agents respace
// their settings and reorder keys.
func canonical(text string) string {
	file, err := parseJSON(text)
	if err != nil {
		return text
	}
	return compact(file.get().Value())
}

func sameJSON(a, b string) bool { return canonical(a) == canonical(b) }

// emptied is the group with no hooks. It stands in while the group is off, and
// keeps the places of the others, which Codex's approvals depend on.
func (o original) emptied() (string, error) {
	group, err := parseJSON(o.Group)
	if err != nil || group.at("hooks") == nil {
		return "", errors.New("the record of an original of " + o.Plugin + " is damaged")
	}
	group.replace("[]", "hooks")
	return group.String(), nil
}

// indexOf finds a group that is equal to text: in the original's own place if
// it is there, and otherwise in the first.
func (o original) indexOf(file *jsonFile, text string) int {
	groups, want := listIn(file.get("hooks", o.Event)), canonical(text)
	matches := func(group gjson.Result) bool { return canonical(group.Raw) == want }
	if o.Index >= 0 && o.Index < len(groups) && matches(groups[o.Index]) {
		return o.Index
	}
	return slices.IndexFunc(groups, matches)
}

func (s *site) switchOff(o *original) error {
	if o.Flag != nil {
		changed, err := s.setFlag(*o, false)
		o.Off = o.Off || changed
		return err
	}
	file, was, err := s.readJSON(o.File)
	if err != nil {
		return err
	}
	// One that is not found has been edited, and is no longer what was reviewed.
	if i := o.indexOf(file, o.Group); i >= 0 {
		o.Index, o.Group = i, file.raw("hooks", o.Event, i)
		emptied, err := o.emptied()
		if err != nil {
			return err
		}
		o.Off = true
		file.replace(emptied, "hooks", o.Event, i)
		s.rewrite(o.File, was, file.String())
	}
	return nil
}

func (s *site) switchOn(o *original) (err error) {
	switch {
	case !o.Off:
	case o.outOfReach():
		return nil // It stays on record, which may hold the only copy of it.
	case o.Flag != nil:
		_, err = s.setFlag(*o, true)
	default:
		err = s.restoreGroup(*o)
	}
	o.Off = o.Off && err != nil
	return err
}

func (s *site) restoreGroup(o original) error {
	emptied, err := o.emptied()
	if err != nil {
		return err
	}
	file, was, err := s.readJSON(o.File)
	if err != nil {
		return err
	}
	switch gap := o.indexOf(file, emptied); {
	case gap != o.Index && o.indexOf(file, o.Group) >= 0:
		return nil // It is back already.
	case gap >= 0:
		file.replace(o.Group, "hooks", o.Event, gap)
	case o.Extension != "":
		return nil // It has been updated, and has hooks of its own again.
	case file.ensure("{}", "hooks") && file.ensure("[]", "hooks", o.Event):
		file.add(o.Group, "hooks", o.Event)
	default:
		return unusable(o.File, fmt.Sprintf("its hooks for %s are not a list", o.Event))
	}
	s.rewrite(o.File, was, file.String())
	return nil
}

// setFlag changes a plugin's flag only if the opposite value is there.
func (s *site) setFlag(o original, to bool) (changed bool, err error) {
	if isTOML(o.File) {
		was, err := s.readSettings(o.File)
		if _, invalid := s.values(o.File); invalid != nil {
			return false, invalid
		}
		text, changed := setTOMLFlag(was.text, to, o.Flag...)
		if changed {
			s.rewrite(o.File, was, text)
		}
		return changed, err
	}
	file, was, err := s.readJSON(o.File)
	if err == nil && s.agent == engine.Claude {
		if changed = swapKey(file, o.Flag[0], o.Flag[len(o.Flag)-1], to); changed {
			s.rewrite(o.File, was, file.String())
		}
		return changed, nil
	}
	path := make([]any, len(o.Flag))
	for i, key := range o.Flag {
		path[i] = key
	}
	if err != nil || file.get(path...).Raw != fmt.Sprint(!to) {
		return false, err
	}
	file.replace(fmt.Sprint(to), path...)
	s.rewrite(o.File, was, file.String())
	return true, nil
}

// swapKey switches a plugin of Claude Code's by renaming its key. One that is
// listed as false would still hold its name, and keep our copy from loading.
func swapKey(file *jsonFile, table, name string, on bool) bool {
	from, to := name, ourName+"-adopted-"+name
	if on {
		from, to = to, from
	}
	if file.get(table, from).Raw != fmt.Sprint(!on) {
		return false
	}
	if file.at(table, to) != nil {
		file.remove(table, from) // The user has switched it since, and that stands.
		return true
	}
	items := itemsOf(file.at(table))
	member := items[find(items, from)]
	keyEnd := member.start + len(gjson.Parse(file.text[member.start:]).Raw)
	file.apply(splice{member.start, keyEnd, compact(to)}, splice{member.value.StartOffset, member.value.EndOffset, fmt.Sprint(on)})
	return true
}
