// Package edit changes files that belong to someone else. It drafts all changes
// before it writes any, and edits JSON and TOML so that the rest of the text stays.
package edit

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"
)

// Change is one file that is, or would be, written or deleted.
type Change struct {
	Path string `json:"path"`
	// Action is create, edit or delete.
	Action string `json:"action"`
	// Diff is a unified diff of a settings file, a line each. Copies have none.
	Diff []string `json:"diff"`
}

// Draft holds changes to files until they are all known, so that a dry run and
// a real one are the same work, and a fault found late has changed nothing.
type Draft struct {
	edits map[string]*FileEdit
	count int
}

type FileEdit struct {
	// Path has no links, so that a linked dotfile stays a link.
	Path          string
	Before, After Content
	order         int
	IsCopy        bool
}

func (d *Draft) Read(path string) (Content, error) {
	if pending := d.edits[RealPath(path)]; pending != nil {
		return pending.After, nil
	}
	return ReadFile(path)
}

// Put replaces what read gave with something else.
func (d *Draft) Put(path string, before, after Content, isCopy bool) {
	if before == after {
		return
	}
	path = RealPath(path)
	if d.edits == nil {
		d.edits = map[string]*FileEdit{}
	}
	if d.edits[path] == nil {
		d.edits[path] = &FileEdit{Path: path, Before: before, IsCopy: isCopy}
	}
	d.count++
	d.edits[path].After, d.edits[path].order = after, d.count
}

// maxSettings is far beyond any settings file that an agent would start with.
const maxSettings = 8 << 20

func (d *Draft) ReadSettings(path string) (Content, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxSettings {
		return Content{}, Unusable(path, "it is larger than 8 MiB")
	}
	return d.Read(path)
}

func (d *Draft) ReadJSON(path string) (*JSON, Content, error) {
	file, err := d.ReadSettings(path)
	if err != nil {
		return nil, file, err
	}
	parsed, err := ParseJSON(file.Text)
	if err != nil {
		return nil, file, Unusable(path, err)
	}
	return parsed, file, nil
}

func IsTOML(path string) bool { return filepath.Ext(path) == ".toml" }

// Values reads a JSON or TOML file for looking things up. A missing one is empty.
func (d *Draft) Values(path string) (gjson.Result, error) {
	if !IsTOML(path) {
		parsed, _, err := d.ReadJSON(path)
		if err != nil {
			return gjson.Result{}, err
		}
		return parsed.Get(), nil
	}
	file, err := d.ReadSettings(path)
	if err != nil {
		return gjson.Result{}, err
	}
	decoded, err := decodeTOML(file.Text)
	if err != nil {
		return gjson.Result{}, Unusable(path, err)
	}
	return gjson.Parse(Compact(decoded)), nil
}

// Pending lists the edits in the order in which each was last made.
func (d *Draft) Pending() []*FileEdit {
	edits := slices.SortedFunc(maps.Values(d.edits), func(a, b *FileEdit) int { return cmp.Compare(a.order, b.order) })
	return slices.DeleteFunc(edits, func(e *FileEdit) bool { return e.Before == e.After })
}

func (d *Draft) Changes() []Change {
	changes := []Change{}
	for _, e := range d.Pending() {
		change := Change{Path: e.Path, Action: "edit", Diff: []string{}}
		if !e.Before.Exists {
			change.Action = "create"
		} else if !e.After.Exists {
			change.Action = "delete"
		}
		if !e.IsCopy {
			diff := strings.ReplaceAll(udiff.Unified("", "", e.Before.Text, e.After.Text), "\r\n", "\n")
			if lines := strings.Split(strings.TrimSuffix(diff, "\n"), "\n"); len(lines) > 2 {
				change.Diff = lines[2:] // The first two name the files.
			}
		}
		changes = append(changes, change)
	}
	return changes
}

// Write makes one edit, unless the agent or the user has got there first.
func (e *FileEdit) Write() error {
	if now, err := ReadFile(e.Path); err != nil || now != e.Before {
		return cmp.Or(err, Unusable(e.Path, "another program changed it just now"))
	}
	if !e.After.Exists {
		return os.Remove(e.Path)
	}
	return WriteFile(e.Path, e.After.Text, e.After.Mode)
}
