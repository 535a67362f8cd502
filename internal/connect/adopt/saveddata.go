package adopt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
)

// fileNameOf is an agent's name for a plugin, with filler for each character that it keeps out of file names.
func fileNameOf(name string, filler rune) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' || r == '_' {
			return r
		}
		return filler
	}, name)
}

// savedDataOf is the folder in which Claude Code or Codex has a plugin save its data.
func savedDataOf(config *agentconfig.Config, name string) string {
	return filepath.Join(config.Dir, "plugins", "data", fileNameOf(name, '-'))
}

// shareData makes the copy's data folder a link to the original's. Nothing moves, so
// paths that the plugin has saved stay true, and the original finds all of it when it returns.
func shareData(original, ours string) error {
	if original == "" || edit.IsLink(ours) && edit.RealPath(ours) == edit.RealPath(original) {
		return nil
	}
	switch {
	case hasFiles(ours) && hasFiles(original):
		return fmt.Errorf("it has saved data both in %s and in %s; empty the one that you do not need, and adopt again", original, ours)
	case hasFiles(ours):
		return nil
	}
	err := linkFolder(original, ours)
	if err != nil && hasFiles(original) {
		return fmt.Errorf("its saved data in %s would be lost, since no link to it can be made: %w", original, err)
	}
	return nil // With no data to keep, the copy can do with a folder of its own.
}

func linkFolder(target, link string) error {
	if err := errors.Join(os.MkdirAll(target, 0o700), os.MkdirAll(filepath.Dir(link), 0o700)); err != nil {
		return err
	}
	if err := os.Remove(link); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Symlink(target, link)
}

func hasFiles(dir string) bool {
	files, _ := os.ReadDir(dir)
	return len(files) > 0
}

// carryModuleStore hands what a hooks module has stored to the one that runs next:
// Claude Code files it under the plugin's name, which differs between original and copy.
func carryModuleStore(config *agentconfig.Config, o agentconfig.Original, toOriginal bool) {
	if config.Agent.Settings.PluginList != agent.EnabledPluginsSetting {
		return
	}
	storeOf := func(name string) string {
		return filepath.Join(config.Dir, "plugins", "store", fileNameOf(name, '_')+"-"+edit.Sum(name)[:12]+".json")
	}
	from, to := storeOf(o.Flag[len(o.Flag)-1]), storeOf(o.Plugin+"@"+copiesMarket)
	if toOriginal {
		from, to = to, from
	}
	source, err := os.Stat(from)
	if err != nil {
		return
	}
	if target, err := os.Stat(to); err == nil && target.ModTime().After(source.ModTime()) {
		return
	}
	stored, readErr := config.Draft.Read(from)
	was, targetErr := config.Draft.Read(to)
	if err := errors.Join(readErr, targetErr); err != nil {
		config.Effects = append(config.Effects, fmt.Sprintf("what %s has stored stays in %s: %v", o.Plugin, from, err))
		return
	}
	config.Draft.Put(to, was, stored)
}
