// Package agentconfig finds the files of an agent, and commits changes to them
// together with a record of how to undo them.
package agentconfig

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
)

// CopyTo writes or deletes a file of ours, and never one that the user wrote or edited.
func (config *Config) CopyTo(path string, want edit.Content) {
	if !strings.HasPrefix(path, config.Dir+string(filepath.Separator)) {
		delete(config.Record.Copies, path) // The record came with a folder that was moved or copied.
		return
	}
	now, err := config.Draft.Read(path)
	info, missing := os.Lstat(path)
	isLink := missing == nil && info.Mode()&fs.ModeSymlink != 0
	ours := slices.Contains(config.Record.Copies[path], edit.Sum(now.Text)) || want.Exists && now.Text == want.Text
	if err != nil || isLink || now.Exists && !ours {
		config.Note("%s was left alone, since you wrote or edited it; delete it to let Tenterhook manage it", path)
		return
	}
	if runtime.GOOS == "windows" && now.Exists && want.Exists {
		want.Mode = now.Mode
	}
	config.Draft.Put(path, now, want, true)
	if config.Record.Copies[path] = []string{edit.Sum(want.Text)}; !want.Exists {
		delete(config.Record.Copies, path)
	}
}

// Config is one agent's folder, and a draft of changes to it.
type Config struct {
	Agent *agent.Descriptor
	Place
	// Home is the Tenterhook folder on whose behalf it was opened.
	Home  string
	Draft edit.Draft
	// Stored is the record as it was read, and record as it will be.
	Stored, Record record
	// Notes say what was left undone, and why.
	Notes []string
}

func Open(home string, at Place) (config *Config, err error) {
	config = &Config{Place: at, Home: home}
	if config.Agent, err = Describe(at.Name); err != nil {
		return nil, err
	}
	err = load(config.RecordPath(), &config.Stored)
	config.Record = config.Stored.clone()
	return config, err
}

func (config *Config) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(config.Notes, note) {
		config.Notes = append(config.Notes, note)
	}
}

func (config *Config) HooksPath() string {
	return filepath.Join(config.Dir, config.Agent.Files.HooksFile)
}

func (config *Config) ConfigPath() string {
	return filepath.Join(config.Dir, config.Agent.Files.ConfigFile)
}

func (config *Config) RecordPath() string { return filepath.Join(config.Dir, RecordFile) }

// Rewrite gives a settings file new text, and deletes one that we made once
// nothing is left in it.
func (config *Config) Rewrite(path string, was edit.Content, text string) {
	resolved, next := edit.RealPath(path), edit.Content{Text: text, Mode: cmp.Or(was.Mode, 0o600), Exists: true}
	ours := slices.Contains(config.Record.Created, resolved)
	if left := strings.Join(strings.Fields(text), ""); (ours || !was.Exists) && (left == "" || left == "{}") {
		next = edit.Content{}
	} else if !was.Exists && !ours {
		config.Record.Created = append(config.Record.Created, resolved)
	}
	config.Draft.Put(path, was, next, false)
}

// Layer is one settings file that the agent reads.
type Layer struct {
	Path string
	// Project is empty for the user's settings and for managed ones.
	Project string
	Managed bool
}

func (config *Config) Layers(project string) []Layer {
	layers := []Layer{{Path: config.HooksPath()}}
	if config.Agent.Files.ConfigFile != "" {
		layers = append(layers, Layer{Path: config.ConfigPath()})
	}
	for _, name := range config.Agent.Files.ProjectFiles {
		if project != "" {
			layers = append(layers, Layer{Path: filepath.Join(project, config.Agent.Files.ProjectDir, name), Project: project})
		}
	}
	for _, pattern := range config.Agent.Files.ManagedFiles {
		paths, _ := filepath.Glob(ManagedPath(config.Agent, config.System, pattern))
		for _, path := range paths {
			if next := (Layer{Path: path, Managed: true}); !slices.Contains(layers, next) {
				layers = append(layers, next)
			}
		}
	}
	return layers
}

// HooksIn maps each event in a settings file to its groups.
func (config *Config) HooksIn(path string) (map[string]gjson.Result, error) {
	values, err := config.Draft.Values(path)
	hooks := map[string]gjson.Result{}
	// ForEach lets the last of repeated keys win.
	values.ForEach(func(key, events gjson.Result) bool {
		if key.Str == "hooks" {
			clear(hooks)
			events.ForEach(func(event, groups gjson.Result) bool {
				hooks[event.Str] = groups
				return true
			})
		}
		return true
	})
	return hooks, err
}
