// Package export gives an agent copies of the active skills, commands, servers and
// agent definitions, in the form that it loads.
package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/connect/entries"
	"github.com/tenterhook/tenterhook/internal/home"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/manifest"
)

// Update drafts a copy of each active part of the plugins, and the removal of
// every other copy of ours.
func Update(config *agentconfig.Config, plugins []*engine.Plugin, thorough bool) error {
	parts := map[*engine.Plugin][]engine.Capability{}
	identity := fmt.Sprintln(home.Version, config.Record.CLI)
	for _, p := range plugins {
		for _, c := range p.Capabilities {
			if c.Hook != nil || !c.Active {
				continue
			}
			if why := WhyLeftOut(config, p.Definition, c.Capability, p.OnlyProject); why != "" {
				noteLeftOut(config, c, why)
				continue
			}
			parts[p] = append(parts[p], c)
			identity += fmt.Sprintln(c.Hash, p.DataDir, p.Settings, passedTo(c))
		}
	}
	if identity = edit.Sum(identity); identity == config.Record.Exported && !thorough && !config.Stored.Unfinished {
		return nil
	}
	config.Record.Exported = ""

	files, servers := map[string]edit.Content{}, map[string]string{}
	var failed error
	for _, p := range plugins {
		if len(parts[p]) == 0 {
			continue
		}
		b, err := newBundle(config, p, parts[p])
		if err != nil {
			failed = cmp.Or(failed, err)
			continue
		}
		for path := range b.files {
			if _, taken := files[path]; taken {
				config.Note("%s is not in %s: its name there is too like another plugin's", p.ID, config.Agent.Title)
				b = &bundle{}
				break
			}
		}
		maps.Copy(files, b.files)
		maps.Copy(servers, b.tables)
	}
	for _, path := range slices.Sorted(maps.Keys(config.Record.Copies)) {
		if !files[path].Exists && !entries.IsLauncher(config, path) {
			config.CopyTo(path, edit.Content{})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		config.CopyTo(path, files[path])
	}
	if failed = cmp.Or(failed, exportServers(config, servers)); failed == nil {
		config.Record.Exported = identity
	}
	return failed
}

func noteLeftOut(config *agentconfig.Config, c engine.Capability, why string) {
	config.Note("the %s %s is not in %s: %s", review.Kind(c.Kind), c.Name(), config.Agent.Title, why)
}

// exportServers keeps our tables in a TOML config file.
func exportServers(config *agentconfig.Config, want map[string]string) error {
	if len(want)+len(config.Record.Servers) == 0 {
		return nil
	}
	path := config.ConfigPath()
	values, err := config.Draft.Values(path)
	if err != nil {
		return err
	}
	was, err := config.Draft.ReadSettings(path)
	if err != nil {
		return err
	}
	text, present := was.Text, values.Get(edit.ServersKey).Map()
	for _, name := range slices.Sorted(maps.Keys(config.Record.Servers)) {
		if table := want[name]; table != "" && strings.Contains(text, edit.AsIn(text, table)) {
			config.Record.Servers[name] = []string{table}
			delete(want, name)
			continue
		}
		gone := !present[name].Exists()
		for _, table := range config.Record.Servers[name] {
			if !gone {
				text, gone = edit.RemoveServer(text, name, table)
			}
		}
		if gone {
			delete(config.Record.Servers, name)
		} else {
			config.Note("the server %s in %s was left alone, since you edited it", name, path)
			delete(want, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if added, ok := edit.AddServer(text, name, want[name]); ok {
			text, config.Record.Servers[name] = added, []string{want[name]}
		} else {
			config.Note("the server %s is not in %s: %s has one of that name, or lists its servers inline", name, config.Agent.Title, path)
		}
	}
	if text != was.Text {
		config.Rewrite(path, was, text)
	}
	return nil
}

// WhyLeftOut says why the agent has no place for a part that is not a hook, if so.
func WhyLeftOut(config *agentconfig.Config, plugin *manifest.Plugin, c manifest.Capability, onlyProject string) string {
	form := forms[config.Agent.Name]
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
	if config.Agent.Files.ConfigFile != "" && (c.MCPServer.Transport == "sse" || strings.Contains(plugin.Expand(address, manifest.Places{}), "${")) {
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
