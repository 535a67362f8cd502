package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/tenterhook/tenterhook/engine/internal/notify"
	"github.com/tenterhook/tenterhook/internal/paths"
	"github.com/tenterhook/tenterhook/manifest"
)

const (
	cleanName          = "clean-" + repairRules
	runName            = "run"
	runFingerprintName = "run-fingerprint-" + repairRules
)

// RunDir returns the folder from which a package's processes run. That is the
// frozen copy, unless a script in it has Windows line ends or a byte-order mark.
// Then it is the run copy, which has those scripts repaired. The run copy is made
// on first use, and put right whenever it is found to differ.
//
// The caller holds the package and has verified it. The plugin's commands tell
// which files are shell scripts although nothing in them says so.
func (s *Store) RunDir(digest string, plugin *manifest.Plugin) (string, error) {
	if dir, ready := s.readyRunDir(digest); ready {
		return dir, nil
	}
	dir, err := s.prepareRunDir(digest, plugin)
	if err != nil {
		return "", fmt.Errorf("cannot prepare the scripts of %s in %s: %w", plugin.ID, s.packages(), err)
	}
	return dir, nil
}

func (s *Store) inSlot(digest, name string) string { return filepath.Join(s.slot(digest), name) }

// readyRunDir is the path of every event but the first. It reads no script.
func (s *Store) readyRunDir(digest string) (dir string, ready bool) {
	if _, clean := s.clean.Load(digest); clean {
		return s.Dir(digest), true
	}
	dir = s.inSlot(digest, runName)
	if look, found := s.soundRuns.Load(digest); found && look.(*notify.Look).Holds() {
		return dir, true
	}
	if _, err := os.Lstat(s.inSlot(digest, cleanName)); err == nil {
		s.clean.Store(digest, true)
		return s.Dir(digest), true
	}
	saved, err := os.ReadFile(s.inSlot(digest, runFingerprintName))
	if err != nil {
		return "", false
	}
	survey, look, err := s.watchedSurvey(digest, dir)
	if err != nil || !bytes.Equal(saved, survey.fingerprint(digest)) {
		return "", false
	}
	s.soundRuns.Store(digest, look)
	return dir, true
}

func (s *Store) prepareRunDir(digest string, plugin *manifest.Plugin) (string, error) {
	listing, err := s.Verify(digest)
	if err != nil {
		return "", err
	}
	repaired, err := repairedScripts(s.Dir(digest), listing, plugin)
	if err != nil {
		return "", err
	}
	if len(repaired) == 0 {
		s.clean.Store(digest, true)
		_ = os.WriteFile(s.inSlot(digest, cleanName), nil, 0o600) // It only saves time.
		return s.Dir(digest), nil
	}

	lock := flock.New(s.inSlot(digest, runName+lockSuffix))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if dir, ready := s.readyRunDir(digest); ready {
		return dir, nil // Another event was first.
	}
	run := runCopy{store: s, digest: digest, dir: s.inSlot(digest, runName), wanted: slices.Clone(listing), repaired: repaired}
	for i, file := range run.wanted {
		if script, found := repaired[file.Path]; found {
			run.wanted[i].Size, run.wanted[i].SHA256 = int64(len(script)), sha256.Sum256(script)
		}
	}
	return run.dir, run.update()
}

// runCopy is a run copy that is being made or put right. Hooks may be running
// from it meanwhile, so it is never replaced whole: each file arrives by a rename.
// No event uses it before its fingerprint is written, so a kill leaves no half copy in use.
type runCopy struct {
	store       *Store
	digest, dir string
	wanted      Listing
	repaired    map[string][]byte
}

func (c *runCopy) update() error {
	// A hook that is running can change a file again before it has been checked.
	const attempts = 4
	for range attempts {
		if err := c.removeStrays(); err != nil {
			return err
		}
		survey, err := surveyOf(c.dir, nil)
		if err != nil {
			return err
		}
		wrong := c.wrongFiles(survey)
		if len(wrong) > 0 {
			if err := c.write(wrong); err != nil {
				return err
			}
			continue
		}
		if len(survey.files) == len(c.wanted) {
			// It only saves time, so a full disk changes nothing.
			_ = os.WriteFile(c.store.inSlot(c.digest, runFingerprintName), survey.fingerprint(c.digest), 0o600)
		}
		return freezeFolders(c.dir, c.treeOf(c.wanted))
	}
	return errors.New("another program keeps changing them")
}

func (c *runCopy) treeOf(files Listing) *Tree {
	tree := &Tree{root: c.dir}
	for _, file := range files {
		tree.files = append(tree.files, sourceFile{path: file.Path, from: filepath.FromSlash(file.Path)})
	}
	return tree
}

// removeStrays leaves the package's folders, writable, and in them only regular
// files with the package's names.
func (c *runCopy) removeStrays() error {
	folders := c.treeOf(c.wanted).folders()
	isFolder := make(map[string]bool, len(folders))
	for _, folder := range folders {
		isFolder[folder] = true
	}
	err := filepath.WalkDir(c.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return ignoreMissing(err)
		}
		name, _ := filepath.Rel(c.dir, path)
		_, isFile := c.wanted.Find(filepath.ToSlash(name))
		switch {
		case entry.IsDir() && isFolder[filepath.ToSlash(name)]:
			return os.Chmod(path, 0o700)
		case entry.Type().IsRegular() && isFile:
			return nil
		}
		return paths.RemoveAll(path)
	})
	for _, folder := range folders {
		if err == nil {
			err = os.MkdirAll(filepath.Join(c.dir, folder), 0o700)
		}
	}
	return err
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// wrongFiles lists the wanted files that are missing or differ.
func (c *runCopy) wrongFiles(found *survey) (wrong Listing) {
	present := Tree{root: c.dir}
	for _, file := range found.files {
		if _, listed := c.wanted.Find(file.path); listed {
			present.files = append(present.files, file)
		}
	}
	present.sort()
	actual, err := present.Hash(context.Background())
	if err != nil {
		return c.wanted
	}
	for _, want := range c.wanted {
		got, _ := actual.Find(want.Path)
		if !hasExecuteBits {
			got.Executable = want.Executable
		}
		if got != want {
			wrong = append(wrong, want)
		}
	}
	return wrong
}

func (c *runCopy) write(files Listing) error {
	scratch, err := c.store.Scratch()
	if err != nil {
		return err
	}
	defer scratch.Remove()
	syncEach, syncAll := syncPlan(len(files))
	temporary := filepath.Join(scratch.Dir, "file")
	for _, file := range files {
		target, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, file.mode(frozenMode))
		if err != nil {
			return err
		}
		if err := errors.Join(c.writeContent(target, file), finishFrozen(target, syncEach)); err != nil {
			return err
		}
		if err := os.Rename(temporary, filepath.Join(c.dir, file.Path)); err != nil {
			return err
		}
	}
	return syncAll(c.dir)
}

func (c *runCopy) writeContent(target io.Writer, file File) error {
	if script, found := c.repaired[file.Path]; found {
		_, err := target.Write(script)
		return err
	}
	source, err := os.OpenFile(filepath.Join(c.store.Dir(c.digest), file.Path), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	_, err = io.CopyN(target, source, file.Size)
	return err
}
