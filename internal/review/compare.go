package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// Change is how one package differs from an earlier one, most important first.
type Change struct {
	// AsksForMore lists new capabilities and permissions.
	AsksForMore []string `json:"asks_for_more"`
	// CodeChanged is whether a command changed, or any file but a manifest or a
	// document that nothing runs.
	CodeChanged bool `json:"code_changed"`
	// Declared lists the other changes to what is declared.
	Declared []string `json:"declared"`
	// Files has the files that a capability runs first.
	Files []FileChange `json:"files"`
}

// FileChange is one file that differs.
type FileChange struct {
	Path string `json:"path"`
	// Kind is added, removed, changed, or mode where only the execute bit differs.
	Kind string `json:"change"`
	// RunBy names the capabilities that start this file.
	RunBy []string `json:"run_by"`

	before, after *engine.Package
	was, is       engine.File
}

// Baseline is the copy to compare a plugin with: the one that the user last
// decided on, where something has been modified since. Otherwise it is the
// previous package, which may be nil.
func Baseline(plugin *engine.Plugin) *engine.Package {
	for _, c := range plugin.Capabilities {
		if c.Decision != nil && c.Decision.Hash != c.Hash && c.Status != trustdb.Invalid {
			return c.Decision.Package
		}
	}
	return plugin.Previous
}

// Compare lists what differs between two packages. It reads no file's content.
func Compare(before, after *engine.Package) (Change, error) {
	change := Change{AsksForMore: []string{}, Declared: []string{}, Files: []FileChange{}}
	change.compareDeclarations(before.Definition, after.Definition)
	if before.Source != after.Source {
		change.Declared = append(change.Declared, safetext.Line("It comes from "+after.Source+", and no longer from "+before.Source))
	}
	return change, change.compareFiles(before, after)
}

func (change *Change) compareDeclarations(before, after *manifest.Plugin) {
	type key struct {
		kind manifest.Kind
		id   string
	}
	old := map[key]manifest.Capability{}
	for _, c := range before.Capabilities() {
		old[key{c.Kind, c.ID}] = c
	}
	for _, is := range after.Capabilities() {
		was, existed := old[key{is.Kind, is.ID}]
		delete(old, key{is.Kind, is.ID})
		name := Kind(is.Kind) + " " + is.ID
		switch {
		case existed && (was.Usability == manifest.Usability{} || was.Usability == is.Usability):
			change.compareOne(name, was, is, Grants(was, before), Grants(is, after))
		case is.NeedsReview && is.Usability == manifest.Usability{}:
			change.more("new "+name, Touches(engine.Capability{Capability: is}))
			for _, grant := range Grants(is, after) {
				change.more("new "+name, grant.Words)
			}
		default:
			change.Declared = append(change.Declared, "new "+name)
		}
	}
	for _, c := range before.Capabilities() {
		if _, gone := old[key{c.Kind, c.ID}]; gone {
			change.Declared = append(change.Declared, Kind(c.Kind)+" "+c.ID+" is removed")
		}
	}
}

func (change *Change) more(name, words string) {
	change.AsksForMore = append(change.AsksForMore, name+": "+words)
}

func (change *Change) compareOne(name string, was, is manifest.Capability, had, has []Grant) {
	note := func(words string) { change.Declared = append(change.Declared, name+": "+safetext.Line(words)) }
	if (engine.Capability{Capability: is}).Unsandboxed() && !(engine.Capability{Capability: was}).Unsandboxed() {
		change.more(name, Unsandboxed)
	}
	for _, grant := range missingFrom(had, has) {
		change.more(name, grant.Words)
	}
	for _, grant := range missingFrom(has, had) {
		note("no longer: " + grant.Words)
	}
	if was.Usability != is.Usability {
		note("can no longer run: " + cmp.Or(is.Invalid, is.Inactive))
	}
	if Runs(was) != Runs(is) {
		change.CodeChanged = change.CodeChanged || is.NeedsReview
		note("runs " + Runs(is) + " in place of " + Runs(was))
	}
	if is.Hook == nil {
		return
	}
	// Another event or matcher can show a hook things that it never saw.
	if When(was.Hook) != When(is.Hook) {
		change.more(name, When(is.Hook)+" (was: "+When(was.Hook)+")")
	}
	if was.Hook.Timeout != is.Hook.Timeout {
		note("its timeout is " + is.Hook.Timeout.String() + ", and was " + was.Hook.Timeout.String())
	}
	if was.Hook.OnFailure != is.Hook.OnFailure {
		note("on_failure is " + string(cmp.Or(is.Hook.OnFailure, "the default")) + ", and was " + string(cmp.Or(was.Hook.OnFailure, "the default")))
	}
}

func missingFrom(these, among []Grant) []Grant {
	return slices.DeleteFunc(slices.Clone(among), func(grant Grant) bool {
		return slices.ContainsFunc(these, func(other Grant) bool { return other.Words == grant.Words })
	})
}

func (change *Change) compareFiles(before, after *engine.Package) error {
	oldFiles, err := before.Files()
	if err != nil {
		return err
	}
	newFiles, err := after.Files()
	if err != nil {
		return err
	}
	old := make(map[string]engine.File, len(oldFiles))
	for _, file := range oldFiles {
		old[file.Path] = file
	}
	runBy := RunBy(after.Definition)
	add := func(kind, path string, was, is engine.File) {
		change.Files = append(change.Files, FileChange{
			Path: safetext.Line(path), Kind: kind, RunBy: append([]string{}, runBy[path]...), before: before, after: after, was: was, is: is,
		})
		change.CodeChanged = change.CodeChanged || len(runBy[path]) > 0 || !isDocument(path) && path != after.Definition.ManifestPath
	}
	for _, is := range newFiles {
		was, existed := old[is.Path]
		delete(old, is.Path)
		switch {
		case !existed:
			add("added", is.Path, was, is)
		case was.SHA256 != is.SHA256:
			add("changed", is.Path, was, is)
		case was.Executable != is.Executable:
			add("mode", is.Path, was, is)
		}
	}
	for path, was := range old {
		add("removed", path, was, engine.File{})
	}
	slices.SortFunc(change.Files, func(a, b FileChange) int {
		return cmp.Or(min(len(b.RunBy), 1)-min(len(a.RunBy), 1), strings.Compare(a.Path, b.Path))
	})
	return nil
}

// RunBy maps each packaged file to the reviewable capabilities that start it.
func RunBy(plugin *manifest.Plugin) map[string][]string {
	runBy := map[string][]string{}
	for _, c := range plugin.Capabilities() {
		if c.NeedsReview && c.File != "" {
			runBy[c.File] = append(runBy[c.File], Kind(c.Kind)+" "+c.ID)
		}
	}
	return runBy
}

func isDocument(path string) bool {
	path = strings.ToLower(path)
	return slices.ContainsFunc([]string{".md", ".png", ".jpg", ".gif", "license", "notice"}, func(end string) bool { return strings.HasSuffix(path, end) })
}
