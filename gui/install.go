package gui

import (
	"context"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/storage"

	"github.com/tenterhook/tenterhook/gui/internal/kit"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/internal/safetext"
)

type installRequest struct {
	target            string
	withDeps, replace bool
}

// askInstall opens the install dialog, filled in from request.
func (w *Window) askInstall(request installRequest) {
	target := kit.NewEntry("A folder, a zip, a URL, or plugin@marketplace").Holding(request.target)
	withDeps := kit.NewCheck("Fetch the dependencies in its lockfile, with their scripts off", request.withDeps)
	replace := kit.NewCheck("Replace a plugin of the same name from another source", request.replace)
	install := kit.NewButton("Install", func() { w.install(installRequest{strings.TrimSpace(target.Text), withDeps.Checked, replace.Checked}) }).Primary()
	needs(install, target)
	zip := kit.NewButton("Zip…", func() {
		chooser := dialog.NewFileOpen(func(file fyne.URIReadCloser, _ error) {
			if file != nil {
				target.SetText(file.URI().Path())
				_ = file.Close() // Nothing was read or written.
			}
		}, w.window)
		chooser.SetFilter(storage.NewExtensionFileFilter([]string{".zip"}))
		w.showChooser(chooser)
	})
	w.ask("Install a plugin", kit.Column(10,
		kit.Text("Installing runs nothing: each hook then waits for your review. You can also drop a folder or a zip on the window.").In(kit.Muted).Wrap(),
		kit.Row(6, kit.Grow(target), w.folderButton(target), zip), kit.Column(0, withDeps, replace)), install, target)
}

// dropped asks first, since a drop is easily a slip.
func (w *Window) dropped(_ fyne.Position, dropped []fyne.URI) {
	switch {
	case w.window.Canvas().Overlays().Top() != nil:
		if field, is := w.window.Canvas().Focused().(*kit.Entry); is && len(dropped) == 1 {
			field.SetText(dropped[0].Path())
		}
	case len(dropped) == 1:
		w.askInstall(installRequest{target: dropped[0].Path()})
	default:
		w.toasts.say("Drop one plugin at a time")
	}
}

// install holds back a package that would replace another as an update, so that
// the approved one keeps running until the new one has been reviewed.
func (w *Window) install(request installRequest) {
	var duplicates []string
	isUpdate := func(c *engine.Candidate) bool { return c.Installed != nil && c.Changed() }
	task(w, "Installing "+safetext.Line(request.target), func(ctx context.Context, progress engine.Progress) (*engine.Candidate, error) {
		candidate, err := w.engine.Prepare(ctx, request.target, engine.InstallOptions{WithDeps: request.withDeps, Replace: request.replace, Progress: progress})
		if err != nil {
			return nil, err
		}
		if duplicates = w.agents.Duplicates(candidate.Plugin); isUpdate(candidate) {
			return candidate, nil
		}
		defer candidate.Discard()
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return candidate, errorOf(candidate.Install())
	}, func(candidate *engine.Candidate, err error) {
		if !w.succeeded("It was not installed", err) {
			return
		}
		if isUpdate(candidate) {
			w.keepUpdate(candidate)
		}
		if w.waits(candidate.ID) {
			w.review(candidate.ID)
		} else {
			w.openPlugin(candidate.ID)
			w.toasts.say("Installed, with nothing to review")
		}
		if len(duplicates) > 0 {
			w.inform("An agent already has "+candidate.ID, w.notes(duplicates), kit.Text("Adopt, on the Agents screen, does the same as that command.").In(kit.Muted).Wrap())
		}
	})
}

func (w *Window) keepUpdate(candidate *engine.Candidate) {
	w.dropUpdate(candidate.ID)
	w.updates[candidate.ID] = candidate
}

func (w *Window) dropUpdate(id string) {
	if candidate := w.updates[id]; candidate != nil {
		delete(w.updates, id)
		w.workers.Go(candidate.Discard)
	}
}

func (w *Window) checkUpdates() {
	task(w, "Checking for updates", w.engine.CheckUpdates, func(checks []engine.UpdateCheck, err error) {
		var found []string
		w.updateFaults = nil
		for _, check := range checks {
			switch {
			case check.Candidate != nil:
				w.keepUpdate(check.Candidate)
				found = append(found, check.Plugin)
			case check.Err == nil:
				w.dropUpdate(check.Plugin)
			case err == nil:
				w.updateFaults = append(w.updateFaults, review.Problem{
					Plugin: check.Plugin, Serious: true, What: "It could not be checked for updates: " + safetext.Line(check.Err.Error()),
					Fix: "The installed version is unchanged. Check again once its source is sound and can be reached.",
				})
			}
		}
		if w.redraw(); !w.succeeded("The check failed", err) {
			return
		}
		news := "Everything is up to date"
		if len(found) > 0 || len(w.updateFaults) > 0 {
			news = review.Count(len(found), "update")
		}
		if len(w.updateFaults) > 0 {
			news += fmt.Sprintf("; %d could not be checked: see Problems", len(w.updateFaults))
		}
		if len(found) > 0 {
			w.review(found[0])
		}
		w.toasts.say(news)
	})
}
