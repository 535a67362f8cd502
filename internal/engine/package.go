package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"

	"github.com/tenterhook/tenterhook/engine/obstacle"
	"github.com/tenterhook/tenterhook/internal/engine/internal/store"
	"github.com/tenterhook/tenterhook/internal/paths"
	"github.com/tenterhook/tenterhook/manifest"
)

// Package is one frozen copy of a plugin.
type Package struct {
	Definition *manifest.Plugin
	Digest     string
	// Dir is the read-only folder that holds its files.
	Dir string
	// WorkDir is the writable copy from which its unconfined processes run, and which they know
	// as the plugin's root. It may not exist before RefreshWorkDir.
	WorkDir string
	// Source is where it came from, fit to show: it holds no credential.
	Source         string
	ManifestSHA256 string
	// DataDir is the plugin's own folder, which may not exist yet.
	DataDir string
	// Confined names the folders that only its confined hooks use.
	Confined ConfinedDirs
	// ConfinedDirs are the folders in which its confined hooks' working copy and private files are kept. They may not exist yet.
	ConfinedDirs []string
	// Options holds the values that its options have, less the sensitive ones.
	Options map[string]string
	// Obstacle is what keeps all of it from loading: a workspace that is no longer
	// trusted, a policy, or damage. Altered is whether its files differ from its
	// digest, whatever else is wrong. Neither is worked out for a package that is
	// only kept to compare with or return to.
	Obstacle obstacle.Obstacle
	Altered  bool

	// RunsInPlace marks an adopted package whose hooks run the user's own scripts
	// where they are. It holds copies of them, to be shown.
	RunsInPlace bool

	listing        func() (store.Listing, bool)
	code           *packageCode
	refreshWorkDir func() error
	// unsaved holds the files that are not in Dir until an edit is decided on.
	unsaved map[string][]byte
}

// File is one file of a Package.
type File struct {
	// Path is relative and separated by slashes.
	Path       string
	Size       int64
	Executable bool
	SHA256     string
}

// Files lists the files that the digest covers, in order of path.
func (p *Package) Files() ([]File, error) {
	listing, known := p.listing()
	if !known {
		return nil, altered(p.Definition.ID, os.ErrNotExist)
	}
	files := make([]File, len(listing))
	for i, file := range listing {
		files[i] = File{Path: file.Path, Size: file.Size, Executable: file.Executable, SHA256: hex.EncodeToString(file.SHA256[:])}
	}
	return files, nil
}

// ReadFile returns a file's bytes only if they are the ones that were hashed,
// so that what a user reviews is what would run.
func (p *Package) ReadFile(path string) ([]byte, error) {
	listing, _ := p.listing()
	file, listed := listing.Find(path)
	if !listed {
		return nil, fail(CodeInvalidArgument, "%s has no file %s", p.Definition.ID, path)
	}
	if content, isUnsaved := p.unsaved[path]; isUnsaved {
		return content, nil
	}
	content, err := paths.ReadAtMost(p.Dir, path, file.Size+1)
	if err != nil {
		return nil, altered(p.Definition.ID, err)
	}
	if sha256.Sum256(content) != file.SHA256 {
		return nil, altered(p.Definition.ID, fmt.Errorf("%s was changed", path))
	}
	return content, nil
}
