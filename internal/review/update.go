package review

import (
	"github.com/tenterhook/tenterhook/internal/engine"
)

// Update is what is new since the user last decided. The new findings are marked among the page's.
type Update struct {
	// Headline says whether it asks for more, whether code has changed, or that only text has.
	Headline Line
	// News has a line for each thing that is new, most serious first: permissions, and hooks added or taken out.
	News []Line
	// Others are the lesser changes to what is declared, for one step down.
	Others []string
	// Meanwhile says which version runs until the user decides, and may be empty.
	Meanwhile string
	// Files are the diffs: changed code in the order in which it is reached, and then the rest.
	Files []File
	// Change is the comparison itself.
	Change Change
}

// UpdateOf compares a plugin with what was last approved, or else with its previous version.
func UpdateOf(plugin *engine.Plugin, findings []FindingGroup) *Update {
	change, _ := Compare(plugin)
	update := &Update{Change: change, Others: change.Declared, Meanwhile: WhichPackageRuns(plugin)}
	update.Headline = Line{"Changed since " + Version(change.Baseline), Caution}
	for _, more := range change.AsksForMore {
		update.News = append(update.News, Line{more, Danger})
	}
	for _, file := range change.Files {
		update.Files = append(update.Files, File{Path: file.Path, InPackage: file.is.Path, Change: file.Kind, Runs: len(file.RunBy) > 0, Read: file.Diff})
	}
	return update
}
