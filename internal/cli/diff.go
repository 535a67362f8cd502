package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
)

func (a *app) diff() *cobra.Command {
	return a.verb("diff <plugin>", "Show what has changed since your last approval, or in the last update",
		func(_ context.Context, e *engine.Engine, args []string) error {
			p, err := e.Plugin(args[0])
			if err != nil {
				return err
			}
			e.NoteShown(p)
			return a.printDiff(p)
		}, "diff guard")
}

func (a *app) printDiff(p *engine.Plugin) error {
	change, err := review.Compare(p)
	if err != nil {
		return err
	}
	before, after := change.Baseline, p.Package
	if a.json {
		return a.printJSON(changeDocument(before, after, change))
	}
	a.line(bold, "%s %s -> %s", after.Definition.ID, before.Definition.Version, after.Definition.Version)
	if changed := review.ChangedScript(p); changed.Blocks() {
		a.line(yellow, "%s", changed.Cause())
		defer a.suggest(`To approve exactly this, run "tenter approve %s".`, p.ID)
	}
	a.printChangeSummary(change)
	a.printFileDiffs(change)
	return nil
}

func changeDocument(before, after *engine.Package, change review.Change) object {
	return object{
		"id": after.Definition.ID, "from": packageJSON(before), "to": packageJSON(after), "changed": before.Digest != after.Digest,
		"asks_for_more": change.AsksForMore, "code_changed": change.CodeChanged, "declared": change.Declared,
		"files": each(change.Files, func(file review.FileChange) object {
			diff := file.Diff()
			return object{"path": file.Path, "change": file.Kind, "run_by": file.RunBy, "diff": strings.Join(diff.Lines, "\n"), "notes": diff.Notes}
		}),
	}
}

func (a *app) printChangeSummary(change review.Change) {
	if change.IsEmpty() {
		a.line("", "nothing has changed")
		return
	}
	if len(change.AsksForMore) == 0 {
		a.line("", "asks for nothing new")
	}
	for _, more := range change.AsksForMore {
		a.line(red, "asks for more: %s", more)
	}
	if change.CodeChanged {
		a.line(yellow, "code changed")
	} else {
		a.line("", "the code is the same")
	}
	for _, declared := range change.Declared {
		a.line("", "%s", declared)
	}
	for _, file := range change.Files {
		a.line("", "  %-8s %s", file.Kind, fileTitle(file.Path, file.RunBy))
	}
}

func fileTitle(path string, runBy []string) string {
	if len(runBy) == 0 {
		return path
	}
	return path + " (run by " + strings.Join(runBy, ", ") + ")"
}

func (a *app) printFileDiffs(change review.Change) {
	for _, file := range change.Files {
		a.printText(file.Kind+" "+fileTitle(file.Path, file.RunBy), file.Diff(), "")
	}
}

var diffStyles = map[byte]style{'+': green, '-': red, '@': cyan}

func diffStyle(line string) style {
	if line == "" {
		return ""
	}
	return diffStyles[line[0]]
}

// printText shows a file or a diff. A file's lines get a margin, so that none
// can pass for one of ours.
func (a *app) printText(title string, text review.Text, margin string) {
	const widest = 2000
	a.line("", "")
	a.line(bold, "%s", title)
	for _, note := range text.Notes {
		a.line(yellow, "%s", note)
	}
	for _, line := range text.Lines {
		if line = margin + line; len(line) > widest {
			line = fmt.Sprintf("%s [%d more bytes are left out]", strings.ToValidUTF8(line[:widest], ""), len(line)-widest)
		}
		fmt.Fprintln(a.stdout, a.paint(diffStyle(line), line))
	}
}
