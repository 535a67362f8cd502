package export

import (
	"encoding/json"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/connect/entries"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/manifest"
)

const (
	hooksFile = "hooks/hooks.json"
	// wakeAllowance is added to the agent's timeout, so that ours comes first and is recorded.
	wakeAllowance = 5 * time.Second
)

// agentParts gathers what Claude Code runs by itself and reads from shared files.
type agentParts struct {
	groups          map[hook.Event][]edit.Object
	languageServers edit.Object
	// module is a path from the hook file, and options are that module's userConfig.
	module  string
	options edit.Object
}

func (a *agentParts) addHandler(event hook.Event, matcher string, handler any) {
	group := edit.Object{"hooks": []any{handler}}
	if matcher != "" {
		group["matcher"] = matcher
	}
	if a.groups == nil {
		a.groups = map[hook.Event][]edit.Object{}
	}
	a.groups[event] = append(a.groups[event], group)
}

// finish adds the shared files to the bundle, and the module's options to its manifest.
func (a *agentParts) finish(b *bundle, declared edit.Object) {
	hooks := edit.Object{}
	if len(a.groups) > 0 {
		hooks["hooks"] = a.groups
	}
	if a.module != "" {
		hooks["modules"] = []string{a.module}
	}
	if len(hooks) > 0 {
		b.add(jsonFile(hooks), b.root, hooksFile)
	}
	if len(a.languageServers) > 0 {
		b.add(jsonFile(a.languageServers), b.root, ".lsp.json")
	}
	if len(a.options) > 0 {
		declared["userConfig"] = a.options
	}
}

// filled is a declaration with the placeholders in all of its texts filled.
func (b *bundle) filled(value gjson.Result) any {
	switch {
	case value.IsObject():
		return b.filledObject(value)
	case value.IsArray():
		elements := []any{}
		for _, element := range value.Array() {
			elements = append(elements, b.filled(element))
		}
		return elements
	case value.Type == gjson.String:
		return b.expand(value.Str)
	}
	return json.RawMessage(value.Raw)
}

func (b *bundle) filledObject(value gjson.Result) edit.Object {
	members := edit.Object{}
	for key, member := range value.Map() {
		members[key] = b.filled(member)
	}
	return members
}

func addAgentHook(b *bundle, c engine.Capability) {
	part := c.AgentPart
	b.agentParts.addHandler(part.Event, part.Matcher, b.filled(gjson.ParseBytes(part.Declaration)))
}

// StartsItself reports whether the agent is given an entry of its own for a command hook.
func StartsItself(d *agent.Descriptor, plugin *manifest.Plugin, h *manifest.Hook) bool {
	return plugin.WakesAgent(h) && layouts[d.Exports.Layout].parts[manifest.KindHook] != nil
}

// addWakingHook has the agent start the hook through "tenter wake", which checks
// its approval and its project each time.
func addWakingHook(b *bundle, c engine.Capability) {
	handler := edit.Object{
		"type": "command", "asyncRewake": true, "timeout": math.Ceil((c.Hook.Timeout + wakeAllowance).Seconds()),
		"command": b.config.Record.CLI, "args": []string{"wake", c.Name(), "--agent", string(b.config.Agent.Name), "--home", b.config.Home},
	}
	for key, text := range map[string]string{
		"if": c.Hook.If, "statusMessage": c.Hook.StatusMessage, "rewakeMessage": c.Hook.RewakeMessage, "rewakeSummary": c.Hook.RewakeSummary,
	} {
		if text != "" {
			handler[key] = text
		}
	}
	b.agentParts.addHandler(c.Hook.Event, c.Hook.Matcher, handler)
}

// HasWakingHook reports whether the agent's copy of a plugin has an entry for one of its hooks.
func HasWakingHook(config *agentconfig.Config, plugin, hookID string) bool {
	copied, _ := edit.ReadFile(filepath.Join(config.Dir, rootOf(config, plugin), hooksFile))
	return strings.Contains(copied.Text, edit.Compact(plugin+":"+hookID))
}

// addHooksModule copies the package around the module, since the agent loads no code
// from outside a plugin's folder. It leaves out what the agent would take for another part.
func addHooksModule(b *bundle, c engine.Capability) {
	for _, file := range b.listing() {
		if manifest.LoadsByItself(file.Path) || b.files[b.pathOf(b.root, file.Path)].Exists {
			continue
		}
		b.add(b.copyOf(file), b.root, file.Path)
	}
	b.agentParts.module, b.agentParts.options = "../"+c.File, edit.Object{}
	for id, declared := range gjson.ParseBytes(c.AgentPart.Declaration).Map() {
		option := b.filledObject(declared)
		// The agent keeps no values for our copy, so the user's become its defaults.
		switch value := c.Package.Options[id]; {
		case value == "" || declared.Get("multiple").Bool():
		case slices.Contains([]string{"boolean", "number"}, declared.Get("type").Str) && gjson.Valid(value):
			option["default"] = json.RawMessage(value)
		default:
			option["default"] = value
		}
		delete(option, "required")
		b.agentParts.options[id] = option
	}
}

func addLanguageServer(b *bundle, c engine.Capability) {
	server := b.filledObject(gjson.ParseBytes(c.AgentPart.Declaration))
	// The agent would give it the folders of this copy, which holds neither its code nor its data.
	env := edit.Object{"CLAUDE_PLUGIN_ROOT": b.expand("${CLAUDE_PLUGIN_ROOT}"), "CLAUDE_PLUGIN_DATA": b.source.DataDir}
	for name, value := range c.AgentPart.Field("env").Map() {
		env[name] = b.filled(value)
	}
	server["env"] = env
	if b.agentParts.languageServers == nil {
		b.agentParts.languageServers = edit.Object{}
	}
	b.agentParts.languageServers[c.AgentPart.Name] = server
}

// addProgram starts the program in the working copy, where it finds the files beside it.
func addProgram(b *bundle, c engine.Capability) {
	b.needWorkDir()
	program := filepath.ToSlash(filepath.Join(b.source.WorkDir, c.File))
	launcher := edit.TextFile("#!/bin/sh\nexec " + entries.QuotePOSIX(program) + ` "$@"` + "\n")
	launcher.Mode = 0o755
	b.add(launcher, b.root, c.File)
}

func addOutputStyle(b *bundle, c engine.Capability) {
	name := path.Base(c.File) // It names a style whose front matter does not.
	if b.files[b.pathOf(b.root, "output-styles", name)].Exists {
		name = c.ID + ".md"
	}
	b.add(edit.TextFile(b.text(c)), b.root, "output-styles", name)
}

func whyAgentPartIsLeftOut(plugin *manifest.Plugin, part *manifest.AgentPart) string {
	if part.Kind != manifest.KindHooksModule {
		return holdsSensitiveOption(plugin, string(part.Declaration))
	}
	// A module gets every option.
	if i := slices.IndexFunc(plugin.Options, func(option manifest.Option) bool { return option.Sensitive }); i >= 0 {
		return holdsSensitiveOption(plugin, "."+plugin.Options[i].ID)
	}
	return ""
}

// RunsAlone reports whether the agent runs such a part from a plugin that it loads
// by itself. If it does not, adopting the plugin cannot lose the part.
func RunsAlone(d *agent.Descriptor, part *manifest.AgentPart) bool {
	layout := layouts[d.Exports.Layout]
	return layout.parts[part.Kind] != nil || slices.Contains(layout.ownHookTypes, part.HookType())
}
