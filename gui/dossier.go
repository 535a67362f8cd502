package gui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/gui/internal/code"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
)

// dossier is all that a review page needs from the disk.
type dossier struct {
	summaries []review.Summary
	files     fileSet
	// change is nil unless something has changed since a decision.
	change  *review.Change
	changed fileSet
	err     error
}

// fileSet is a package's files, or the changes to them, with those that run first.
type fileSet struct {
	title   string
	entries []fileEntry
	// previews are the contents of the first few entries.
	previews []content
}

type fileEntry struct {
	// path is escaped. change is empty unless the entry is a diff.
	path, change string
	// inPackage is the path as the package has it.
	inPackage string
	runBy     []string
	read      func() review.Text
}

type content struct {
	review.Text
	lines []code.Line
}

func (f fileEntry) load() content {
	text := f.read()
	if f.change != "" {
		return content{text, code.ParseDiff(f.path, text.Lines, text.Before, text.After)}
	}
	return content{text, code.Parse(f.path, text.Lines)}
}

const mostPreviews = 8

func (s *fileSet) preview(count int) {
	for _, entry := range s.entries[:min(count, len(s.entries), mostPreviews)] {
		s.previews = append(s.previews, entry.load())
	}
}

func readDossier(reviewer *review.Reviewer, plugin *engine.Plugin, update *engine.Candidate, shown []engine.Capability) (d dossier) {
	for _, c := range shown {
		d.summaries = append(d.summaries, reviewer.Describe(c))
	}
	d.files, d.err = filesOf(plugin, shown)
	// A package in which these run no file still shows its first.
	d.files.preview(max(len(where(d.files.entries, func(f fileEntry) bool { return len(f.runBy) > 0 && runsAny(shown, f.inPackage) })), 1))
	if update == nil && !review.HasChanged(plugin) {
		return d
	}
	change, err := review.Compare(plugin)
	d.change, d.err, d.changed.title = &change, cmp.Or(d.err, err), "Changes to "+plugin.ID
	for _, file := range change.Files {
		d.changed.entries = append(d.changed.entries, fileEntry{path: file.Path, change: file.Kind, runBy: file.RunBy, read: file.Diff})
	}
	d.changed.preview(mostPreviews)
	return d
}

func runsAny(capabilities []engine.Capability, path string) bool {
	return slices.ContainsFunc(capabilities, func(c engine.Capability) bool { return review.RunsFile(c, path) })
}

// filesOf lists a package's files: those of the leading capabilities, then the
// others that run, then the manifest, then the rest.
func filesOf(plugin *engine.Plugin, leading []engine.Capability) (fileSet, error) {
	files, err := plugin.Files()
	runBy, rank := review.RunBy(plugin.Definition), map[string]int{plugin.Definition.ManifestPath: -1}
	for path := range runBy {
		rank[path] = -2
	}
	for _, c := range leading {
		rank[c.File] = -3
	}
	slices.SortFunc(files, func(a, b engine.File) int { return cmp.Or(rank[a.Path]-rank[b.Path], strings.Compare(a.Path, b.Path)) })
	set := fileSet{title: "Files of " + plugin.ID}
	for _, file := range files {
		set.entries = append(set.entries, fileEntry{
			path: review.PathOf(plugin.Package, file.Path), inPackage: file.Path, runBy: runBy[file.Path],
			read: func() review.Text { return review.Show(plugin.Package, file) },
		})
	}
	return set, err
}
