package connect

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/aymanbagabas/go-udiff"
	"github.com/moby/sys/atomicwriter"
	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/engine"
)

// Change is one file that is, or would be, written or deleted.
type Change struct {
	Path string `json:"path"`
	// Action is create, edit or delete.
	Action string `json:"action"`
	// Diff is a unified diff of a settings file, a line each. Copies have none.
	Diff []string `json:"diff"`
}

// content is a file's text and mode. The zero value is no file.
type content struct {
	text   string
	mode   fs.FileMode
	exists bool
}

// draft holds changes to files until they are all known, so that a dry run and
// a real one are the same work, and a fault found late has changed nothing.
type draft struct {
	edits map[string]*edit
	count int
}

type edit struct {
	// path has no links, so that a linked dotfile stays a link.
	path          string
	before, after content
	order         int
	isCopy        bool
}

func readFile(path string) (content, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return content{}, nil
	case err != nil:
		return content{}, unusable(path, err)
	case !info.Mode().IsRegular():
		return content{}, unusable(path, "it is not a file")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return content{}, unusable(path, err)
	}
	return content{string(text), info.Mode().Perm(), true}, nil
}

func (d *draft) read(path string) (content, error) {
	if pending := d.edits[realPath(path)]; pending != nil {
		return pending.after, nil
	}
	return readFile(path)
}

// put replaces what read gave with something else.
func (d *draft) put(path string, before, after content, isCopy bool) {
	if before == after {
		return
	}
	path = realPath(path)
	if d.edits == nil {
		d.edits = map[string]*edit{}
	}
	if d.edits[path] == nil {
		d.edits[path] = &edit{path: path, before: before, isCopy: isCopy}
	}
	d.count++
	d.edits[path].after, d.edits[path].order = after, d.count
}

// maxSettings is far beyond any settings file that an agent would start with.
const maxSettings = 8 << 20

func (d *draft) readSettings(path string) (content, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxSettings {
		return content{}, unusable(path, "it is larger than 8 MiB")
	}
	return d.read(path)
}

func (d *draft) readJSON(path string) (*jsonFile, content, error) {
	file, err := d.readSettings(path)
	if err != nil {
		return nil, file, err
	}
	parsed, err := parseJSON(file.text)
	if err != nil {
		return nil, file, unusable(path, err)
	}
	return parsed, file, nil
}

func isTOML(path string) bool { return filepath.Ext(path) == ".toml" }

// values reads a JSON or TOML file for looking things up. A missing one is empty.
func (d *draft) values(path string) (gjson.Result, error) {
	if !isTOML(path) {
		parsed, _, err := d.readJSON(path)
		if err != nil {
			return gjson.Result{}, err
		}
		return parsed.get(), nil
	}
	file, err := d.readSettings(path)
	if err != nil {
		return gjson.Result{}, err
	}
	decoded, err := decodeTOML(file.text)
	if err != nil {
		return gjson.Result{}, unusable(path, err)
	}
	return gjson.Parse(compact(decoded)), nil
}

// pending lists the edits in the order in which each was last made.
func (d *draft) pending() []*edit {
	edits := slices.SortedFunc(maps.Values(d.edits), func(a, b *edit) int { return cmp.Compare(a.order, b.order) })
	return slices.DeleteFunc(edits, func(e *edit) bool { return e.before == e.after })
}

func (d *draft) changes() []Change {
	changes := []Change{}
	for _, e := range d.pending() {
		change := Change{Path: e.path, Action: "edit", Diff: []string{}}
		if !e.before.exists {
			change.Action = "create"
		} else if !e.after.exists {
			change.Action = "delete"
		}
		if !e.isCopy {
			diff := strings.ReplaceAll(udiff.Unified("", "", e.before.text, e.after.text), "\r\n", "\n")
			if lines := strings.Split(strings.TrimSuffix(diff, "\n"), "\n"); len(lines) > 2 {
				change.Diff = lines[2:] // The first two name the files.
			}
		}
		changes = append(changes, change)
	}
	return changes
}

// write makes one edit, unless the agent or the user has got there first.
func (e *edit) write() error {
	if now, err := readFile(e.path); err != nil || now != e.before {
		return cmp.Or(err, unusable(e.path, "another program changed it just now"))
	}
	if !e.after.exists {
		return os.Remove(e.path)
	}
	return writeFile(e.path, e.after.text, e.after.mode)
}

func writeFile(path, text string, mode fs.FileMode) error {
	was, absent := os.Stat(path)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = atomicwriter.WriteFile(path, []byte(text), mode)
	}
	if err == nil && absent == nil {
		err = keepOwner(path, was)
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return &engine.Error{
			Code: CodeSettings, Message: "cannot write " + path + ": its folder is not writable",
			Hint: `make it writable; if another program generates the file, give that what "tenter connect --dry-run" shows`,
		}
	}
	if err != nil {
		return unusable(path, err)
	}
	return nil
}
