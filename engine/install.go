package engine

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/tenterhook/tenterhook/engine/internal/source"
	"github.com/tenterhook/tenterhook/internal/paths"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// InstallOptions adjust an install. The zero value suits most.
type InstallOptions struct {
	// Format chooses among a package's manifests. Empty takes the first found.
	Format manifest.Format
	// Expect is a digest that the package must have.
	Expect string
	// WithDeps fetches the lockfile's dependencies, with scripts off, before freezing.
	WithDeps bool
	// Replace allows replacing a plugin of the same name from another source, and
	// forgets the scope and limits that an earlier install from this one chose.
	Replace bool
	// Workspace asks for project scope: the folder must be in a trusted
	// workspace, and a plugin from inside that loads only while it stays trusted.
	Workspace string
	// OnlyAgent and OnlyProject limit the plugin to events from one agent, and
	// from inside one folder.
	OnlyAgent, OnlyProject string
	Progress               Progress
}

// Install freezes and installs a plugin, and approves nothing. The target is a
// folder, a zip, an https URL of a zip, a git URL, or plugin@marketplace.
// Installing again from the same source is an update.
func (e *Engine) Install(ctx context.Context, target string, options InstallOptions) (*Plugin, error) {
	candidate, err := e.Prepare(ctx, target, options)
	if err != nil {
		return nil, err
	}
	defer candidate.Discard()
	return candidate.Install()
}

// Prepare is the first half of Install.
func (e *Engine) Prepare(ctx context.Context, target string, options InstallOptions) (*Candidate, error) {
	want, err := e.resolve(target, options)
	if err != nil {
		return nil, err
	}
	round := e.beginFetching(options.Progress)
	defer round.end()
	candidate, err := round.prepare(ctx, want)
	if err != nil {
		return nil, err
	}
	if was := candidate.replaces; was != nil && was.Origin.Owner != want.origin.Owner && !options.Replace {
		candidate.Discard()
		return nil, installedFromElsewhere(was)
	}
	return candidate, nil
}

// IsLocal reports whether an install target is a path, and needs no fetching.
func IsLocal(target string) bool {
	if _, _, listed := source.IsMarketplaceRef(target); listed {
		return false
	}
	spec, err := source.Parse(target)
	return err != nil || spec.Kind != source.Git && filepath.IsAbs(spec.Location)
}

func (e *Engine) resolve(target string, options InstallOptions) (want wanted, err error) {
	origin := trustdb.Origin{WithDeps: options.WithDeps, OnlyAgent: options.OnlyAgent}
	if options.OnlyProject != "" {
		origin.OnlyProject = paths.Real(options.OnlyProject)
	}
	if options.Workspace != "" {
		if origin.Workspace, err = e.projectScope(options.Workspace, target); err != nil {
			return want, err
		}
	}
	if name, market, listed := source.IsMarketplaceRef(target); listed {
		marketplace, err := e.marketplace(market)
		if err != nil {
			return want, err
		}
		if want, err = wantedFrom(marketplace, name, origin); err != nil {
			return want, err
		}
	} else {
		spec, err := source.Parse(target)
		if err != nil {
			return want, coded(CodeInvalidPackage, err)
		}
		want.origin = fromSpec(origin, spec)
	}
	if want.digest != "" {
		if err := checkDigest(options.Expect, want.digest); err != nil {
			return want, err
		}
	}
	want.afresh = options.Replace
	want.format, want.digest = cmp.Or(options.Format, want.format), cmp.Or(options.Expect, want.digest)
	return want, nil
}

// Rollback returns a plugin to its previous package, in every session. A
// decision that still names that package counts again.
func (e *Engine) Rollback(id string) (*Plugin, error) {
	return e.alter(id, func(w *trustdb.Writer, record *trustdb.Plugin) error {
		if record.Previous == nil {
			return fail(CodeInvalidArgument, "plugin `%s` has no previous package", id).hint("one is kept from its first update on")
		}
		if _, fault := e.store.Rehash(record.Previous.Digest); fault != nil {
			return fail(CodeCacheInvalid, "the previous copy of %s was altered: %v", id, fault).hint("install that version from its source")
		}
		return w.Rollback(record)
	})
}

// SetEnabled switches a plugin on or off, and keeps its decisions.
func (e *Engine) SetEnabled(id string, enabled bool) (*Plugin, error) {
	return e.alter(id, func(w *trustdb.Writer, record *trustdb.Plugin) error {
		if enabled {
			if _, fault := e.store.Rehash(record.Current.Digest); fault != nil {
				return altered(id, fault)
			}
		}
		return w.SetEnabled(record, enabled)
	})
}

// alter changes one installed plugin and returns it as it then stands.
func (e *Engine) alter(id string, change func(*trustdb.Writer, *trustdb.Plugin) error) (*Plugin, error) {
	if err := e.changePlugin(id, change); err != nil {
		return nil, err
	}
	return e.Plugin(id)
}

func (e *Engine) changePlugin(id string, change func(*trustdb.Writer, *trustdb.Plugin) error) error {
	// A mistyped name should not create a ledger.
	if _, _, err := e.record(id); err != nil {
		return err
	}
	return e.change(func(w *trustdb.Writer) error {
		record, err := installed(&w.Reader, id)
		if err != nil {
			return err
		}
		return change(w, record)
	})
}

// Remove uninstalls a plugin and erases its decisions and secrets. Its data and
// options are kept unless deleteData. It returns the plugin as it was.
func (e *Engine) Remove(id string, deleteData bool) (*Plugin, error) {
	plugin, err := e.Plugin(id)
	if err != nil {
		return nil, err
	}
	err = e.changePlugin(id, func(w *trustdb.Writer, record *trustdb.Plugin) error { return w.Remove(record, !deleteData) })
	if err == nil && deleteData {
		err = coded(CodeRemoveFailed, e.deleteData(id))
	}
	return plugin, err
}
