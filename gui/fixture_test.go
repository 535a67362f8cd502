package gui

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/trustdb"
)

const (
	waiting  = trustdb.ReviewNeeded
	approved = trustdb.TrustedEnabled
	rejected = trustdb.TrustedDisabled
	modified = trustdb.Modified
)

// fullRights is the line with which a hook asks to run unconfined.
const fullRights = "permissions = { unconfined = true }"

// idleModule exports a memory and a _start that returns at once.
const idleModule = fixture.IdleModule

// modules is a plugin of sandboxed hooks named h1, h2 and so on. The lines of
// extra follow the last of them.
func modules(name string, count int, extra string) fixture.Files {
	var hooks []string
	for i := range count {
		hooks = append(hooks, fmt.Sprintf("id = \"h%d\"\nevent = \"PreToolUse\"\nmodule = \"m.wasm\"", i+1))
	}
	return fixture.Files{"tenter.toml": fixture.Manifest(name, hooks...) + extra, "m.wasm": idleModule}
}

func drawnText(object fyne.CanvasObject) string {
	if text, is := object.(*canvas.Text); is {
		return text.Text
	}
	return ""
}
