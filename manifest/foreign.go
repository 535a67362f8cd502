package manifest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// foreignRules are the ways in which Claude Code and Codex read a package
// differently.
type foreignRules struct {
	host string
	// needsName is whether a manifest must name its plugin.
	needsName bool
	// addsToDefaults is whether the default hook and MCP files are read even
	// when the manifest names others.
	addsToDefaults bool
	// hasCommands and hasAgents are whether the host has these kinds at all.
	hasCommands, hasAgents bool
	// namesSkills is whether a skill's front matter, not its folder, names it.
	namesSkills bool
	// execForm is whether a hook may have args, and conditions whether an if.
	execForm, conditions bool
	// dropsRepeats is whether a hook that is declared twice runs once.
	dropsRepeats bool
}

var foreignHosts = map[Format]foreignRules{
	Claude: {host: "Claude Code", needsName: true, addsToDefaults: true, hasCommands: true, hasAgents: true, namesSkills: true, execForm: true, conditions: true, dropsRepeats: true},
	Codex:  {host: "Codex"},
}

// foreignParts are those that Tenterhook has no kind for, each with the key
// that declares it and the place where a host finds it undeclared.
var foreignParts = []struct{ key, defaultPath, what string }{
	{"lspServers", ".lsp.json", "language servers"},
	{"outputStyles", "output-styles", "output styles"},
	{"workflows", "workflows", "workflows"},
	{"themes", "themes", "themes"},
	{"monitors", "monitors/monitors.json", "background monitors"},
	{"settings", "settings.json", "an agent's settings"},
	{"channels", "", "message channels"},
	{"dependencies", "", "dependencies on other plugins"},
	{"requiredPlugins", "", "dependencies on other plugins"},
	{"apps", ".app.json", "app connectors"},
	{"tools", "", "tools outside an MCP server"},
	{"developerPrompts", "", "developer prompts"},
	{"allowed-tools", "", "tool grants for a whole plugin"},
}

const (
	defaultHooks   = "hooks/hooks.json"
	defaultServers = ".mcp.json"
	skillFile      = "SKILL.md"
)

// foreign reads a Claude Code or Codex package.
type foreign struct {
	*loader
	foreignRules
	// manifests are the package's own, if any, then a catalogue's entry, if any.
	manifests []object
}

// hasClaudeDefaults reports whether a folder is a plugin without a manifest.
func (t tree) hasClaudeDefaults() bool {
	return t.isFile(defaultHooks) || t.isFile(defaultServers) || t.isFile(skillFile) ||
		len(t.skillsUnder("skills")) > 0 || len(t.markdownUnder("commands")) > 0 || len(t.markdownUnder("agents")) > 0
}

func (l *loader) readForeign() bool {
	f := &foreign{loader: l, foreignRules: foreignHosts[l.plugin.Format]}
	if !f.readManifests() {
		return false
	}
	f.readIdentity()
	f.readOptions()
	f.readHooks()
	f.readServers()
	f.readSkills()
	f.readCommands()
	if f.hasAgents {
		f.readAgents(f.markdownFiles("agents"), false)
	} else if f.declares("agents") {
		f.leaveOut(f.at(f.plugin.ManifestPath), "agents", f.host+" takes no agent definitions from a plugin")
	}
	for _, part := range foreignParts {
		if f.declares(part.key) || part.defaultPath != "" && f.has(part.defaultPath) {
			f.leaveOut(f.at(f.plugin.ManifestPath), part.key, "Tenterhook does not provide "+part.what)
		}
	}
	return true
}

func (f *foreign) readManifests() bool {
	if file := f.plugin.ManifestPath; file != "" {
		top, ok := f.readObject(f.at(file))
		if !ok {
			return false
		}
		if schema := top.label("$schema"); file == rootManifest && schema != agentSchemaVersion {
			top.failf(codeAgentSchema, "`$schema` is %q, and Tenterhook reads only %s", schema, agentSchemaVersion)
		}
		f.manifests = append(f.manifests, top)
	}
	if len(f.options.Inline) > 0 {
		at := f.at("marketplace.json")
		document, err := parseJSON(f.options.Inline)
		if err != nil {
			at.failf(codeJSON, "the catalogue's entry is %v", err)
			return false
		}
		entry, _ := asObject(at, document)
		f.manifests = append(f.manifests, entry)
	}
	if len(f.manifests) == 0 {
		f.at("").warnf(codeNoManifest, "the folder has no manifest, so it is read as a Claude Code plugin and named after the folder")
	}
	return true
}

// foreignID is the id for a name in which a host allows capitals and spaces.
func foreignID(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(name), "-"))
}

func (f *foreign) readIdentity() {
	p := f.plugin
	for _, m := range f.manifests {
		p.ID = cmp.Or(p.ID, foreignID(m.text("name")))
		p.Version = cmp.Or(p.Version, strings.TrimSpace(scalarText(m.values["version"])))
		p.Description = cmp.Or(p.Description, m.label("description"))
		p.DisplayName = cmp.Or(p.DisplayName, m.label("displayName"), m.values["interface"].Get("displayName").Str)
	}
	p.Version = cmp.Or(p.Version, "0.0.0")
	if p.ID == "" && (!f.needsName || p.ManifestPath == "") {
		p.ID = idSet{}.claim(f.options.FolderName, "plugin")
	}
	checkPluginID(f.at(p.ManifestPath), p.ID)
}

// scalarText is a string's value, or a number or boolean as it is written.
func scalarText(value gjson.Result) string {
	if value.Type == gjson.Number || value.IsBool() {
		return value.Raw
	}
	return value.Str
}

// declares reports whether a manifest has a key with anything in it.
func (f *foreign) declares(key string) bool {
	return slices.ContainsFunc(f.manifests, func(m object) bool {
		return !isEmpty(m.values[key]) || !isEmpty(m.values["experimental"].Get(key))
	})
}

func isEmpty(value gjson.Result) bool {
	return value.Type == gjson.Null || value.Type == gjson.JSON && strings.Trim(value.Raw, "[]{} \t\r\n") == ""
}

func (f *foreign) leaveOut(at place, name, reason string) {
	f.plugin.Unsupported = append(f.plugin.Unsupported, UnsupportedPart{Name: name, Reason: reason})
	at.warnf(codeCapability, "%s is inactive: %s", name, reason)
}

// tolerate reads one entry with its errors made warnings, since a malformed
// entry must not cost the package its others. It returns the faults as a
// Usability's Invalid.
func (l *loader) tolerate(read func()) string {
	before := len(l.found)
	read()
	var faults []string
	for i := before; i < len(l.found); i++ {
		if d := &l.found[i]; d.Severity == SeverityError {
			d.Severity = SeverityWarning
			if !strings.Contains(d.Message, d.Path) {
				d.Message = d.Path + ": " + d.Message
			}
			faults = append(faults, d.Message)
		}
	}
	return strings.Join(faults, "; ")
}

// component is a path in the package, or a value written in the manifest.
type component struct {
	place
	path   string
	inline gjson.Result
}

// components returns what the manifests give for a key, which may be one or a
// list of either sort, and whether any has the key. A path that is not there
// is reported with the given severity.
func (f *foreign) components(key string, missing Severity) (found []component, declared bool) {
	for _, m := range f.manifests {
		declared = declared || m.has(key)
		for i, value := range m.values[key].Array() {
			at := m.in(key)
			if m.values[key].IsArray() {
				at = m.in(fmt.Sprintf("%s[%d]", key, i))
			}
			if !isString(value) {
				found = append(found, component{place: at, inline: value})
			} else if name, local := localPath(strings.TrimPrefix(value.Str, "${CLAUDE_PLUGIN_ROOT}/")); !local {
				failUnsafePath(m.place, key, value.Str)
			} else if !f.has(name) {
				m.report(missing, codeMissingPath, fmt.Sprintf("`%s` names %q, which is not in the package", key, value.Str))
			} else {
				found = append(found, component{place: f.at(name), path: name})
			}
		}
	}
	return found, declared
}

// configs returns the hook or MCP configurations, each file once.
func (f *foreign) configs(key, defaultFile string, missing Severity) []component {
	configs, declared := f.components(key, missing)
	if (f.addsToDefaults || !declared) && f.has(defaultFile) {
		configs = slices.Insert(configs, 0, component{place: f.at(defaultFile), path: defaultFile})
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(configs, func(c component) bool {
		repeated := seen[c.path]
		seen[c.path] = c.path != ""
		return repeated
	})
}

// open returns a configuration's object, from under its wrapping key if it has one.
func (f *foreign) open(c component, wrapper string) (config object, ok bool) {
	if c.path != "" {
		config, ok = f.readObject(c.place)
	} else {
		config, ok = asObject(c.place, c.inline)
	}
	if ok && config.values[wrapper].IsObject() {
		return config.child(wrapper), true
	}
	return config, ok
}

// paths returns the paths that the manifests give for a key, each once.
func (f *foreign) paths(key string) (paths []string, declared bool) {
	components, declared := f.components(key, SeverityWarning)
	for _, c := range components {
		if c.path != "" {
			paths = append(paths, c.path)
			continue
		}
		// Claude Code also takes {"name": {"source": "./file.md"}}.
		for _, entry := range c.inline.ForEach {
			if name, ok := f.packaged(cmp.Or(entry.Get("source").Str, entry.Str)); ok {
				paths = append(paths, name)
			} else if !isString(entry) {
				c.warnf(codeSchema, "an entry names no file in the package, and is left out")
			}
		}
	}
	return distinct(paths), declared
}

func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

func (t tree) skillsUnder(dir string) []string {
	var files []string
	for _, folder := range t.list(dir) {
		if file := path.Join(folder, skillFile); t.isFile(file) {
			files = append(files, file)
		}
	}
	return files
}
