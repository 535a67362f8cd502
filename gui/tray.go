package gui

import (
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"github.com/godbus/dbus/v5"

	"github.com/tenterhook/tenterhook/internal/home"
	"github.com/tenterhook/tenterhook/internal/review"
)

// tray is the icon in the desktop's tray, and its notices. They hold only counts:
// on some systems a notice's text passes through a shell.
type tray struct {
	w      *Window
	menu   *fyne.Menu
	status *fyne.MenuItem
}

// newTray is nil on a desktop with no session bus, where Fyne's tray would panic at exit.
func newTray(w *Window) *tray {
	desk, has := w.app.(desktop.App)
	if !has || runtime.GOOS != "darwin" && runtime.GOOS != "windows" && errorOf(dbus.SessionBus()) != nil {
		return nil
	}
	t := &tray{w: w, status: fyne.NewMenuItem(review.ToReviewInWords(0), func() {
		w.show(reviewName)
		w.window.Show()
		w.window.RequestFocus()
	})}
	t.menu = fyne.NewMenu("Tenterhook", t.status)
	desk.SetSystemTrayMenu(t.menu)
	return t
}

func (t *tray) update(before, after *state) {
	if t == nil {
		return
	}
	total := after.waitingTotal()
	if words := review.ToReviewInWords(total); words != t.status.Label {
		t.status.Label = words
		t.menu.Refresh()
	}
	if isNews(before, after) {
		// On Linux this waits for the desktop to answer.
		go t.w.app.SendNotification(fyne.NewNotification("Tenterhook", review.ToReviewInWords(total)))
	}
}

// isNews reports whether another program has left something more to review.
func isNews(before, after *state) bool {
	for id, requests := range after.requests {
		if before.loaded && len(requests) > len(before.requests[id]) {
			return true
		}
	}
	if !before.loaded || len(after.timeline) == 0 || after.timeline[0].Program == home.App {
		return false
	}
	for id := range after.toReview {
		was := before.plugin(id)
		if !before.toReview[id] || was.Digest != after.plugin(id).Digest {
			return true
		}
	}
	return false
}
