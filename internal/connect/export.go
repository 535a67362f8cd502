package connect

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/home"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/manifest"
)

// export drafts a copy of each active part of the plugins, and the removal of
// every other copy of ours.
func (s *site) export(plugins []*engine.Plugin, thorough bool) error {
	parts := map[*engine.Plugin][]engine.Capability{}
	identity := fmt.Sprintln(home.Version, s.record.CLI)
	for _, p := range plugins {
		for _, c := range p.Capabilities {
			if c.Hook != nil || !c.Active {
				continue
			}
			if why := s.lacks(p.Definition, c.Capability, p.OnlyProject); why != "" {
				s.noteLeftOut(c, why)
				continue
			}
			parts[p] = append(parts[p], c)
			identity += fmt.Sprintln(c.Hash, p.DataDir, p.Settings, passedTo(c))
		}
	}
	if identity = sum(identity); identity == s.record.Exported && !thorough && !s.stored.Unfinished {
		return nil
	}
	s.record.Exported = ""

	files, servers := map[string]content{}, map[string]string{}
	var failed error
	for _, p := range plugins {
		if len(parts[p]) == 0 {
			continue
		}
		b, err := s.bundle(p, parts[p])
		if err != nil {
			failed = cmp.Or(failed, err)
			continue
		}
		for path := range b.files {
			if _, taken := files[path]; taken {
				s.note("%s is not in %s: its name there is too like another plugin's", p.ID, s.title)
				b = &bundle{}
				break
			}
		}
		maps.Copy(files, b.files)
		maps.Copy(servers, b.tables)
	}
	for _, path := range slices.Sorted(maps.Keys(s.record.Copies)) {
		if !files[path].exists && !s.isLauncher(path) {
			s.copyTo(path, content{})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		s.copyTo(path, files[path])
	}
	if failed = cmp.Or(failed, s.exportServers(servers)); failed == nil {
		s.record.Exported = identity
	}
	return failed
}

func (s *site) noteLeftOut(c engine.Capability, why string) {
	s.note("the %s %s is not in %s: %s", review.Kind(c.Kind), c.Name(), s.title, why)
}

func textFile(text string) content { return content{text, 0o644, true} }

// copyTo writes or deletes a file of ours, and never one that the user wrote or edited.
func (s *site) copyTo(path string, want content) {
	if !strings.HasPrefix(path, s.Dir+string(filepath.Separator)) {
		delete(s.record.Copies, path) // The record came with a folder that was moved or copied.
		return
	}
	now, err := s.read(path)
	info, missing := os.Lstat(path)
	isLink := missing == nil && info.Mode()&fs.ModeSymlink != 0
	ours := slices.Contains(s.record.Copies[path], sum(now.text)) || want.exists && now.text == want.text
	if err != nil || isLink || now.exists && !ours {
		s.note("%s was left alone, since you wrote or edited it; delete it to let Tenterhook manage it", path)
		return
	}
	if runtime.GOOS == "windows" && now.exists && want.exists {
		want.mode = now.mode
	}
	s.put(path, now, want, true)
	if s.record.Copies[path] = []string{sum(want.text)}; !want.exists {
		delete(s.record.Copies, path)
	}
}

// exportServers keeps our tables in a TOML config file.
func (s *site) exportServers(want map[string]string) error {
	if len(want)+len(s.record.Servers) == 0 {
		return nil
	}
	path := s.configPath()
	values, err := s.values(path)
	if err != nil {
		return err
	}
	was, err := s.readSettings(path)
	if err != nil {
		return err
	}
	text, present := was.text, values.Get(serversKey).Map()
	for _, name := range slices.Sorted(maps.Keys(s.record.Servers)) {
		if table := want[name]; table != "" && strings.Contains(text, asIn(text, table)) {
			s.record.Servers[name] = []string{table}
			delete(want, name)
			continue
		}
		gone := !present[name].Exists()
		for _, table := range s.record.Servers[name] {
			if !gone {
				text, gone = removeServer(text, name, table)
			}
		}
		if gone {
			delete(s.record.Servers, name)
		} else {
			s.note("the server %s in %s was left alone, since you edited it", name, path)
			delete(want, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if added, ok := addServer(text, name, want[name]); ok {
			text, s.record.Servers[name] = added, []string{want[name]}
		} else {
			s.note("the server %s is not in %s: %s has one of that name, or lists its servers inline", name, s.title, path)
		}
	}
	if text != was.text {
		s.rewrite(path, was, text)
	}
	return nil
}

// lacks says why the agent has no place for a part that is not a hook, if so.
func (s *site) lacks(plugin *manifest.Plugin, c manifest.Capability, onlyProject string) string {
	form := forms[s.agent]
	switch {
	case form.parts[c.Kind] == nil:
		return "it has no place for one"
	case onlyProject != "":
		return "a copy would reach every project"
	case len(plugin.WhenEnv) > 0:
		return "its plugin loads only under a condition, which a copy cannot keep"
	case c.Agent != nil && len(c.Agent.Tools) > 0 && !form.limitsTools:
		return "it cannot limit an agent to a list of tools"
	case c.MCPServer == nil || c.MCPServer.URL == "":
		return ""
	}
	address := c.MCPServer.URL + fmt.Sprint(c.MCPServer.Headers)
	for _, option := range plugin.Options {
		if option.Sensitive && strings.Contains(address, "."+option.ID) {
			return "a copy would hold the sensitive option " + option.ID
		}
	}
	if s.configFile != "" && (c.MCPServer.Transport == "sse" || strings.Contains(plugin.Expand(address, manifest.Places{}), "${")) {
		return "it takes neither SSE servers nor variables in an address or header"
	}
	return ""
}

// passedTo lists the variables that a server may have from the agent.
func passedTo(c engine.Capability) []string {
	if c.MCPServer == nil || c.Decision == nil {
		return nil
	}
	return slices.Concat(c.MCPServer.PassEnv, c.Decision.Env)
}
