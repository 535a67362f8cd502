package gui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/tenterhook/tenterhook/gui/internal/kit"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/report"
	"github.com/tenterhook/tenterhook/internal/safetext"
)

type exportFormat struct {
	words, extension string
	write            func(*report.Report, io.Writer) error
}

var exportFormats = []exportFormat{
	{"HTML, to send to someone", ".html", (*report.Report).WriteHTML},
	{"JSON, to compare several machines", ".json", (*report.Report).WriteJSON},
}

func (w *Window) askExport() {
	format := kit.NewChoice(each(exportFormats, func(f exportFormat) string { return f.words }), 0, nil)
	folder := kit.NewEntry("The folder to save it in").Holding("~/")
	save := kit.NewButton("Save", func() {
		dir, chosen := w.typedPath(folder), exportFormats[format.Chosen]
		task(w, "Making the report", func(_ context.Context, progress engine.Progress) (string, error) {
			progress("Hashing every package")
			return saveReport(report.Make(w.engine, w.agents.States()), dir, chosen)
		}, func(path string, err error) {
			if w.succeeded("The report was not saved", err) {
				w.inform("The report is saved", kit.Row(8, kit.Grow(kit.Mono(safetext.Line(path)).Wrap()), w.copyButton(path)))
			}
		})
	}).Primary()
	needs(save, folder)
	w.ask("Export a report", kit.Column(10,
		kit.Text("It lists this machine's plugins, digests, decisions, agents and policy, and contains no payloads or "+
			"secrets.").In(kit.Muted).Wrap(),
		kit.Flow(6, format.Tiles...), kit.Row(6, kit.Grow(folder), w.folderButton(folder))), save, folder)
}

// saveReport names the file for the machine and the time. It replaces no file,
// and leaves no part of one.
func saveReport(r *report.Report, dir string, format exportFormat) (string, error) {
	path, err := filepath.Abs(filepath.Join(dir, "tenterhook-"+r.Machine+r.CreatedAt.Local().Format("-20060102-150405")+format.extension))
	if err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err == nil {
		if err = errors.Join(format.write(r, file), file.Close()); err != nil {
			_ = os.Remove(path) // The first fault is the one to tell.
		}
	}
	if err != nil {
		return "", fmt.Errorf("%w; choose another folder, or try again", err)
	}
	return path, nil
}
