package engine

import (
	"os"
	"slices"

	"github.com/tenterhook/tenterhook/internal/engine/internal/source"
	"github.com/tenterhook/tenterhook/internal/paths"
	"github.com/tenterhook/tenterhook/trustdb"
)

// Workspaces returns the trusted folders.
func (e *Engine) Workspaces() ([]string, error) { return ask(e, (*trustdb.Reader).Workspaces) }

// TrustWorkspace grants or withdraws trust in a folder, and returns its real
// path. Trust lets plugins be installed with project scope; it approves nothing.
func (e *Engine) TrustWorkspace(dir string, trusted bool) (string, error) {
	dir = paths.Real(dir)
	if info, err := os.Stat(dir); trusted && (err != nil || !info.IsDir()) {
		return "", fail(CodeInvalidArgument, "%s is not a folder", dir)
	}
	workspaces, err := e.Workspaces()
	if err != nil {
		return "", err
	}
	if !trusted && !slices.Contains(workspaces, dir) {
		// Saying "done" would leave the user thinking that trust was withdrawn.
		if above := paths.Nearest(workspaces, dir); above != "" {
			return "", fail(CodeInvalidArgument, "%s is trusted as part of %s", dir, above).hint("untrust that folder")
		}
		return dir, nil
	}
	return dir, e.change(func(w *trustdb.Writer) error { return w.TrustWorkspace(dir, trusted) })
}

// ErrNotLocal is the refusal to give project scope to a plugin that must be fetched.
var ErrNotLocal error = fail(CodeInvalidArgument, "plugins install --scope project requires a local plugin path")

// projectScope returns the workspace that a plugin at target depends on: none,
// if it lies outside the current one.
func (e *Engine) projectScope(current, target string) (string, error) {
	if !source.IsLocal(target) {
		return "", ErrNotLocal
	}
	workspaces, err := e.Workspaces()
	if err != nil {
		return "", err
	}
	workspace := paths.Nearest(workspaces, paths.Real(current))
	if workspace == "" {
		return "", fail(codeUntrustedWorkspace, "project-local plugin source is blocked because the workspace is untrusted").
			hint(`run "tenter workspace trust" if you trust it`)
	}
	if !paths.Within(workspace, paths.Real(target)) {
		return "", nil
	}
	return workspace, nil
}
