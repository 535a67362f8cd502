package connect

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/engine"
)

// site is one agent's folder, and a draft of changes to it.
type site struct {
	*host
	place
	draft
	engine *engine.Engine
	// stored is the record as it was read, and record as it will be.
	stored, record record
	// notes say what was left undone, and why.
	notes []string
}

func openSite(e *engine.Engine, at place) (s *site, err error) {
	s = &site{place: at, engine: e}
	if s.host, err = hostOf(at.Agent); err != nil {
		return nil, err
	}
	err = load(s.recordPath(), &s.stored)
	s.record = s.stored.clone()
	return s, err
}

func (s *site) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}

func (s *site) hooksPath() string { return filepath.Join(s.Dir, s.hooksFile) }

func (s *site) configPath() string { return filepath.Join(s.Dir, s.configFile) }

func (s *site) recordPath() string { return filepath.Join(s.Dir, recordFile) }

// rewrite gives a settings file new text, and deletes one that we made once
// nothing is left in it.
func (s *site) rewrite(path string, was content, text string) {
	resolved, next := realPath(path), content{text, cmp.Or(was.mode, 0o600), true}
	ours := slices.Contains(s.record.Created, resolved)
	if left := strings.Join(strings.Fields(text), ""); (ours || !was.exists) && (left == "" || left == "{}") {
		next = content{}
	} else if !was.exists && !ours {
		s.record.Created = append(s.record.Created, resolved)
	}
	s.put(path, was, next, false)
}

// layer is one settings file that the agent reads.
type layer struct {
	path string
	// project is empty for the user's settings and for managed ones.
	project string
	managed bool
}

func (s *site) layers(project string) []layer {
	layers := []layer{{path: s.hooksPath()}}
	if s.configFile != "" {
		layers = append(layers, layer{path: s.configPath()})
	}
	for _, name := range s.projectFiles {
		if project != "" {
			layers = append(layers, layer{path: filepath.Join(project, s.projectDir, name), project: project})
		}
	}
	for _, pattern := range s.managedFiles {
		paths, _ := filepath.Glob(s.managedPath(s.System, pattern))
		for _, path := range paths {
			if next := (layer{path: path, managed: true}); !slices.Contains(layers, next) {
				layers = append(layers, next)
			}
		}
	}
	return layers
}

// ourEntry is one of our entries, where an agent will find it.
type ourEntry struct {
	group, index int
	handler      gjson.Result
}

func ourEntries(groups gjson.Result) (entries []ourEntry) {
	for i, group := range listIn(groups) {
		for j, handler := range listIn(group.Get("hooks")) {
			if isOurs(handler.Get("command").Str) {
				entries = append(entries, ourEntry{i, j, handler})
			}
		}
	}
	return entries
}

// listIn is empty for a value that is not an array.
func listIn(value gjson.Result) []gjson.Result {
	if !value.IsArray() {
		return nil
	}
	return value.Array()
}

// wiring is how far an agent's events reach this Tenterhook folder.
type wiring struct {
	// connected is whether every event has an entry, and managed whether those
	// are an administrator's.
	connected, managed bool
	// stray is whether the user's settings hold any entry of ours at all.
	stray bool
	// unapproved lists the events whose entries the agent itself has yet to trust.
	unapproved []string
}

// homeWord is this Tenterhook folder, as an entry spells it.
func (s *site) homeWord() string { return s.shell().quote(s.engine.Home()) }

func (s *site) reachesUs(command string) bool {
	return strings.Contains(command, "--home "+s.homeWord()+" ")
}

func (s *site) wiring() (w wiring, err error) {
	if s.asPlugin {
		return s.museWiring()
	}
	for _, layer := range s.layers("") {
		if !layer.managed && layer.path != s.hooksPath() {
			continue
		}
		hooks, err := s.hooksIn(layer.path)
		if err != nil && !layer.managed {
			return w, err
		}
		covered := 0
		for _, event := range s.events {
			entries := ourEntries(hooks[event])
			w.stray = w.stray || len(entries) > 0 && !layer.managed
			if slices.ContainsFunc(entries, func(e ourEntry) bool {
				command := e.handler.Get("command").Str
				return s.reachesUs(command) || layer.managed && strings.Contains(command, s.shell().accountHome) && isAccountHome(s.engine.Home())
			}) {
				covered++
			}
		}
		if covered == len(s.events) {
			w.connected, w.managed = true, w.managed || layer.managed
		}
	}
	if w.connected && !w.managed && s.approvesByPosition {
		w.unapproved, err = s.unapprovedInCodex()
	}
	return w, err
}

// hooksIn maps each event in a settings file to its groups.
func (s *site) hooksIn(path string) (map[string]gjson.Result, error) {
	values, err := s.values(path)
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

// unapprovedInCodex reads Codex's own approvals, which only Codex may write.
func (s *site) unapprovedInCodex() (events []string, err error) {
	config, err := s.values(s.configPath())
	if err != nil {
		return s.events, nil // Codex cannot start either, and doctor names the file.
	}
	hooks, err := s.hooksIn(s.hooksPath())
	approvals := config.Get("hooks.state").Map()
	for _, event := range s.events {
		entry, snake := ourEntries(hooks[event])[0], agent.Of(s.agent).Event(event).Spec().Snake
		definition, _ := entry.handler.Value().(object)
		definition["async"] = entry.handler.Get("async").Bool()
		hash := "sha256:" + sum(compact(object{"event_name": snake, "hooks": []object{definition}}))
		if !slices.ContainsFunc([]string{s.Dir, realPath(s.Dir)}, func(dir string) bool {
			approval := approvals[fmt.Sprintf("%s:%s:%d:%d", filepath.Join(dir, s.hooksFile), snake, entry.group, entry.index)]
			return approval.Get("trusted_hash").Str == hash && approval.Get("enabled").Type != gjson.False
		}) {
			events = append(events, event)
		}
	}
	return events, err
}

// switchedOff is a setting that keeps our entries from running.
type switchedOff struct {
	layer
	setting string
}

func (s *site) switchesOff(project string, w wiring) (found []switchedOff) {
	for _, layer := range s.layers(project) {
		values, _ := s.values(layer.path) // Doctor reports a file that cannot be read.
		for _, off := range s.offSwitches {
			key, _, inList := strings.Cut(off.key, ".#")
			// Managed entries outrank all but a list, which the layers add to.
			outranked := w.managed && !inList && (!layer.managed || off.managedOnly)
			if values.Get(off.key).String() != off.value || off.managedOnly && !layer.managed || outranked {
				continue
			}
			setting := key + " = " + off.value
			if inList {
				setting = off.value + " in " + key
			}
			found = append(found, switchedOff{layer, setting})
		}
	}
	return found
}
