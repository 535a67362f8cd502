package agentconfig

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/internal/connect/edit"
)

// Commit carries the draft out. Keep is whether the record is still needed.
func (config *Config) Commit(keep bool) error {
	path, edits := config.RecordPath(), config.Draft.Pending()
	save := func(r record) error { return edit.WriteFile(edit.RealPath(path), edit.Indented(r), 0o600) }
	config.sweep()
	if keep {
		if err := config.register(true); err != nil {
			return err
		}
		config.noteMissingFolders(edit.RealPath(path))
	}
	for _, e := range edits {
		if e.After.Exists {
			config.noteMissingFolders(e.Path)
		}
	}
	if len(edits) > 0 {
		if err := save(intent(config.Stored, config.Record)); err != nil {
			return err
		}
	}
	var failed error
	for _, e := range edits {
		// After a failure nothing more is switched, but a withdrawn copy still leaves.
		if failed == nil || e.IsCopy && !e.After.Exists {
			failed = cmp.Or(failed, e.Write())
		}
	}
	if failed != nil {
		return failed
	}
	config.pruneFolders()
	if !keep {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		config.pruneFolders() // The agent's own folder may be empty now.
		return config.register(false)
	}
	if config.Record.Unfinished = false; len(edits) == 0 && edit.Compact(config.Record) == edit.Compact(config.Stored) && edit.Exists(path) {
		return nil
	}
	return save(config.Record)
}

// sweep removes the temporary files of writes that a kill cut short.
func (config *Config) sweep() {
	paths := []string{config.RecordPath()}
	if config.Stored.Unfinished {
		paths = slices.AppendSeq(append(paths, config.HooksPath()), maps.Keys(config.Stored.Copies))
		for _, o := range config.Stored.Originals {
			paths = append(paths, o.File)
		}
		if config.Agent.Files.ConfigFile != "" {
			paths = append(paths, config.ConfigPath())
		}
	}
	for _, path := range paths {
		dir, name := filepath.Split(edit.RealPath(path))
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if serial, ours := strings.CutPrefix(entry.Name(), ".tmp-"+name); ours && serial != "" && strings.Trim(serial, "0123456789") == "" {
				_ = os.Remove(dir + entry.Name())
			}
		}
	}
}

func (config *Config) noteMissingFolders(path string) {
	for dir := filepath.Dir(path); !edit.Exists(dir) && dir != filepath.Dir(dir) && !slices.Contains(config.Record.Created, dir); dir = filepath.Dir(dir) {
		config.Record.Created = append(config.Record.Created, dir)
	}
}

// pruneFolders removes the empty folders that we made, the deepest first.
func (config *Config) pruneFolders() {
	slices.Sort(config.Record.Created)
	for _, path := range slices.Backward(config.Record.Created) {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			_ = os.Remove(path) // It fails on a folder that holds anything.
		}
	}
	config.Record.Created = slices.DeleteFunc(config.Record.Created, func(path string) bool { return !edit.Exists(path) })
}
