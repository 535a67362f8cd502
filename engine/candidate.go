package engine

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/engine/internal/source"
	"github.com/tenterhook/tenterhook/engine/internal/store"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// Candidate is a package that has been fetched and frozen but not installed.
// Whatever is installed keeps running meanwhile. Call Discard when done with it.
type Candidate struct {
	// Plugin is how things would stand if it were installed.
	*Plugin
	// Installed is the plugin that it would replace, or nil.
	Installed *Plugin

	engine  *Engine
	scratch *store.Scratch
	staged  *store.Staged
	version trustdb.Version
	// replaces is the version that was current when it was prepared, or nil.
	replaces *trustdb.Version
}

// Changed reports whether installing would put another package in place.
func (c *Candidate) Changed() bool { return c.replaces == nil || !c.replaces.Same(c.version) }

// Discard deletes the candidate's files, unless they have been installed.
func (c *Candidate) Discard() { c.scratch.Remove() }

// Install makes the candidate current. It approves nothing.
func (c *Candidate) Install() (*Plugin, error) { return c.install(nil) }

// InstallAndApprove switches to the candidate and approves it in one step, so
// that no event finds its guards waiting for review.
func (c *Candidate) InstallAndApprove(ctx context.Context, options DecideOptions) (*Plugin, error) {
	ruling, err := c.engine.prepareRuling(ctx, c.Plugin, trustdb.Selector{Plugin: c.ID}, true, options)
	if err != nil {
		return nil, err
	}
	return c.install(ruling)
}

func (c *Candidate) install(ruling *ruling) (*Plugin, error) {
	err := c.engine.change(func(w *trustdb.Writer) error {
		was, err := w.Plugin(c.ID)
		if err != nil {
			return err
		}
		if err := cmp.Or(c.stillReplaces(was), c.checkAliases(&w.Reader)); err != nil {
			return err
		}
		if err := c.engine.store.Publish(c.staged); err != nil {
			return err
		}
		if err := w.Install(was, c.version); err != nil || ruling == nil {
			return err
		}
		return ruling.write(w)
	})
	if err != nil {
		return nil, err
	}
	return c.engine.Plugin(c.ID)
}

// stillReplaces refuses to bring back a plugin that was removed meanwhile, or
// to displace one that came from elsewhere meanwhile.
func (c *Candidate) stillReplaces(was *trustdb.Plugin) error {
	switch {
	case was == nil && c.replaces != nil:
		return unknownPlugin(c.ID)
	case was == nil, was.Current.Origin.Owner == c.version.Origin.Owner, c.replaces != nil && was.Current.ID == c.replaces.ID:
		return nil
	}
	return installedFromElsewhere(was.Current)
}

// checkAliases keeps Muse's rule that one plugin owns each compatibilityName.
func (c *Candidate) checkAliases(r *trustdb.Reader) error {
	for _, declared := range c.Definition.Hooks {
		if declared.CompatibilityName == "" {
			continue
		}
		others, err := r.Plugins()
		if err != nil {
			return err
		}
		for _, other := range others {
			if other.ID != c.ID && slices.ContainsFunc(other.Current.Definition.Hooks, func(h manifest.Hook) bool { return h.CompatibilityName == declared.CompatibilityName }) {
				return fail(CodeInvalidPackage, "the compatibilityName `%s` belongs to plugin `%s`", declared.CompatibilityName, other.ID).hint("remove that plugin first")
			}
		}
	}
	return nil
}

func installedFromElsewhere(was *trustdb.Version) error {
	return fail(CodeInvalidPackage, "plugin `%s` is already installed from %s", was.Definition.ID, specOf(was.Origin)).
		hint(`remove it first, or install with "--scope user" to replace it`)
}

// prepare fetches, freezes and checks a package.
func (f *fetching) prepare(ctx context.Context, want wanted) (_ *Candidate, err error) {
	e, spec := f.engine, specOf(want.origin)
	if err := e.checkOwner(); err != nil {
		return nil, err
	}
	if want.dir, err = f.folderOf(ctx, want); err != nil {
		return nil, err
	}
	want.origin.Inline = want.inline
	options := manifest.LoadOptions{Format: want.format, FolderName: cmp.Or(want.id, want.origin.Entry, spec.Name()), Inline: want.inline}
	validation, tree := e.examine(want.dir, options)
	if err := validation.Err(); err != nil {
		return nil, err
	}
	record, rules, err := e.record(validation.Definition.ID)
	switch {
	case hasCode(err, CodeUnknownPlugin):
		record = &trustdb.Plugin{ID: validation.Definition.ID, Enabled: true}
	case err != nil:
		return nil, err
	default:
		options.Previous = record.Current.Definition
		want.continues(record.Current.Origin)
	}
	options.Format, want.id = validation.Definition.Format, cmp.Or(want.id, record.ID)
	if want.origin.WithDeps {
		// A published digest is of the package as published.
		if err := checkDigestOf(ctx, want.digest, tree); err != nil {
			return nil, err
		}
		if tree, err = f.withDependencies(ctx, tree, options.Format); err != nil {
			return nil, err
		}
		want.digest = ""
	}

	f.progress.say("Freezing " + validation.Definition.ID)
	candidate, err := e.freeze(ctx, tree)
	if err != nil {
		return nil, err
	}
	// The source may have changed since it was examined; only the copy counts.
	validation.Definition, validation.Diagnostics = manifest.Load(candidate.staged.Dir(), options)
	if validation.Definition != nil {
		validation.noteSkipped(tree)
		validation.checkPrograms(candidate.staged.Dir())
	}
	if err := want.check(candidate.staged.Digest, validation); err != nil {
		candidate.Discard()
		return nil, err
	}
	candidate.describe(want.origin, validation, record, rules)
	return candidate, nil
}

// freeze starts a candidate with a read-only copy of a tree.
func (e *Engine) freeze(ctx context.Context, tree *store.Tree) (*Candidate, error) {
	scratch, err := e.store.Scratch()
	if err != nil {
		return nil, coded(CodeStoreWrite, err)
	}
	staged, err := store.Stage(ctx, tree, scratch)
	if err != nil {
		scratch.Remove()
		if _, refused := errors.AsType[*store.PackageError](err); refused {
			return nil, coded(CodeInvalidPackage, err)
		}
		return nil, coded(CodeStoreWrite, err)
	}
	return &Candidate{engine: e, scratch: scratch, staged: staged}, nil
}

// withDependencies returns a copy of a package that has its dependencies.
func (f *fetching) withDependencies(ctx context.Context, tree *store.Tree, format manifest.Format) (*store.Tree, error) {
	scratch, err := f.emptyFolder()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(scratch, "package")
	if err := tree.CopyTo(ctx, dir); err != nil {
		return nil, coded(CodeStoreWrite, err)
	}
	if err := f.fetcher().InstallDependencies(ctx, dir); err != nil {
		return nil, coded(CodeSourceUnavailable, err)
	}
	contract := format.Contract()
	contract.CopiesLinks = true // Package managers make links of their own.
	tree, err = f.engine.store.Scan(dir, contract)
	return tree, coded(CodeInvalidPackage, err)
}

// checkDigestOf hashes a tree only if a digest is expected of it.
func checkDigestOf(ctx context.Context, expected string, tree *store.Tree) error {
	if expected == "" {
		return nil
	}
	listing, err := tree.Hash(ctx)
	if err != nil {
		return coded(CodeInvalidPackage, err)
	}
	return checkDigest(expected, listing.Digest())
}

func checkDigest(expected, digest string) error {
	if expected == "" || sameDigest(expected, digest) {
		return nil
	}
	return fail(CodeInvalidPackage, "the package failed integrity check: its digest is %s, not %s", digest, expected).hint("nothing was installed")
}

// sameDigest lets a person leave out the prefix.
func sameDigest(typed, digest string) bool {
	return strings.EqualFold(typed, digest) || strings.EqualFold("sha256:"+typed, digest)
}

// check holds a frozen copy to what was wanted.
func (w wanted) check(digest string, validation *Validation) error {
	if err := cmp.Or(checkDigest(w.digest, digest), validation.Err()); err != nil {
		return err
	}
	plugin := validation.Definition
	if w.id != "" && plugin.ID != w.id {
		return fail(CodeInvalidPackage, "the package is named `%s`, not `%s`", plugin.ID, w.id).hint("install it from its source, as a plugin of its own")
	}
	if w.version != "" && plugin.Version != w.version {
		validation.add(manifest.SeverityWarning, "version-mismatch", plugin.ManifestPath,
			fmt.Sprintf("the marketplace lists version %s, and the package says %s", w.version, plugin.Version))
	}
	return nil
}

// describe works out how things would stand with the candidate installed.
func (c *Candidate) describe(origin trustdb.Origin, validation *Validation, record *trustdb.Plugin, rules rules) {
	e, plugin := c.engine, validation.Definition
	if why := source.MissingDependencies(c.staged.Dir()); why != "" {
		validation.add(manifest.SeverityWarning, CodeMissingDependencies, "", why)
	}
	first, found := manifest.Detect(c.staged.Dir())
	origin.OtherFormat = found && first != plugin.Format
	origin.Diagnostics, origin.ManifestSHA256 = validation.Diagnostics, ""
	if file, found := c.staged.Listing.Find(plugin.ManifestPath); found {
		origin.ManifestSHA256 = "sha256:" + hex.EncodeToString(file.SHA256[:])
	}
	c.version = trustdb.Version{Digest: c.staged.Digest, Definition: plugin, Origin: origin}

	if record.Current != nil {
		_, fault := e.store.Verify(record.Current.Digest)
		c.Installed, c.replaces = e.describe(record, rules, fault), record.Current
	}
	record.Current, record.Previous = &c.version, c.replaces
	c.Plugin = e.describe(record, rules, nil)
	c.Dir, c.listing = c.staged.Dir(), func() (store.Listing, bool) { return c.staged.Listing, true }
}

// CodeMissingDependencies is the warning on a plugin that cannot start until it
// is installed with its dependencies.
const CodeMissingDependencies = "missing-dependencies"
