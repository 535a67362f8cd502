package manifest

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func (f *foreign) readSkills() {
	named, declared := f.paths("skills")
	var files []string
	// An entry that picks its skills out of a shared repository gets only those.
	if pickedByEntry := f.plugin.ManifestPath == "" && len(named) > 0; !pickedByEntry {
		files = f.skillsUnder("skills")
	}
	if !declared && !f.has("skills") {
		named = []string{"."}
	}
	for _, name := range named {
		if own := path.Join(name, skillFile); f.isFile(own) {
			files = append(files, own)
		} else if path.Base(name) == skillFile && f.isFile(name) {
			files = append(files, name)
		} else if declared {
			files = append(files, f.skillsUnder(name)...)
		}
	}
	ids := idSet{}
	for _, file := range distinct(files) {
		skill, name := f.readPrompt(file)
		folder := path.Base(path.Dir(file))
		if folder == "." {
			folder = cmp.Or(name, f.plugin.ID)
		}
		if !f.namesSkills || slug(name, maxIDLength) == "" {
			name = folder
		}
		skill.ID = ids.claim(name, "skill")
		f.plugin.Skills = append(f.plugin.Skills, skill)
	}
}

// markdownFiles returns the files under the paths that a key names, or else
// under the folder of the same name.
func (f *foreign) markdownFiles(key string) []string {
	named, declared := f.paths(key)
	if !declared {
		return f.markdownUnder(key)
	}
	var files []string
	for _, name := range named {
		if f.isFile(name) {
			files = append(files, name)
		} else if len(files) <= maxDeclarations {
			files = append(files, f.markdownUnder(name)...)
		}
	}
	return distinct(files)
}

func (f *foreign) readCommands() {
	ids := idSet{}
	for _, file := range f.markdownFiles("commands") {
		command, _ := f.readPrompt(file)
		name := stem(file)
		if nested, ok := strings.CutPrefix(path.Dir(file), "commands/"); ok {
			name = nested + "-" + name
		}
		command.ID = ids.claim(name, "command")
		if !f.hasCommands {
			command.Inactive = f.host + " takes no commands from a plugin"
		}
		f.plugin.Commands = append(f.plugin.Commands, command)
	}
}

// readOptions reads userConfig, whose keys keep their case.
func (f *foreign) readOptions() {
	variables := map[string]bool{}
	for _, m := range f.manifests {
		var config object
		f.tolerate(func() { config = m.child("userConfig") })
		for _, key := range config.keys {
			var option Option
			variable := f.plugin.OptionVariable(key)
			fault := f.tolerate(func() {
				if key == "" || !madeOf(key, "-") || variables[variable] {
					config.failf(codeSchema, "%q cannot name an option; use letters, digits and \"_\", and each name once", key)
				}
				option = userOption(key, config.child(key))
			})
			if fault == "" {
				variables[variable] = true
				f.plugin.Options = append(f.plugin.Options, option)
			}
		}
	}
}

func userOption(key string, entry object) Option {
	var defaults []string
	for _, value := range entry.values["default"].Array() {
		defaults = append(defaults, scalarText(value))
	}
	option := Option{
		ID: key, Description: cmp.Or(entry.label("description"), entry.label("title")), Default: strings.Join(defaults, ","),
		Required: entry.flag("required"), Sensitive: entry.flag("sensitive"),
	}
	if entry.label("type") == "boolean" {
		option.Choices = []string{"true", "false"}
	}
	return option
}

func (f *foreign) readServers() {
	defaultFile := defaultServers
	if f.plugin.ManifestPath == rootManifest {
		defaultFile = "mcp.json"
	}
	// A later declaration of a name replaces the earlier, in its place.
	var names []string
	declaredIn := map[string]object{}
	var broken []MCPServer
	for _, c := range f.configs("mcpServers", defaultFile, SeverityWarning) {
		if extension := path.Ext(c.path); extension == ".mcpb" || extension == ".dxt" {
			f.leaveOut(c.place, c.path, "Tenterhook does not unpack MCP bundles")
			continue
		}
		var config object
		if fault := f.tolerate(func() { config, _ = f.open(c, "mcpServers") }); fault != "" {
			broken = append(broken, MCPServer{ID: "invalid-" + stem(c.file), Transport: "stdio", Usability: Usability{Invalid: fault}})
		}
		if config.values["mcp_servers"].IsObject() {
			config = config.child("mcp_servers")
		}
		for _, name := range config.keys {
			if !isAnnotation(name, config.values[name]) {
				names, declaredIn[name] = append(names, name), config
			}
		}
	}
	ids := idSet{}
	for _, name := range distinct(names) {
		var server MCPServer
		fault := f.tolerate(func() {
			if entry, ok := asObject(declaredIn[name].in(name), declaredIn[name].values[name]); ok {
				server = f.server(entry)
			}
		})
		server.ID, server.Invalid = name, fault
		f.plugin.MCPServers = append(f.plugin.MCPServers, server)
	}
	f.plugin.MCPServers = append(f.plugin.MCPServers, broken...)
	for i := range f.plugin.MCPServers {
		server := &f.plugin.MCPServers[i]
		server.ID = ids.claim(server.ID, "server")
	}
}

// isAnnotation recognises a member that is a comment among declarations.
func isAnnotation(key string, value gjson.Result) bool {
	return !value.IsObject() && (key == "description" || key == "version" || strings.IndexAny(key, "$_/") == 0)
}

func (f *foreign) server(entry object) MCPServer {
	server := MCPServer{
		URL: entry.text("url"), Dir: entry.text("cwd"), PassEnv: entry.texts("env_vars"),
		Env: scalarMap(entry, "env"), Headers: serverHeaders(entry),
	}
	server.Transport = cmp.Or(entry.text("type"), impliedTransport(server.URL))
	if slices.Contains([]string{"streamable-http", "streamable_http", "streamableHttp"}, server.Transport) {
		server.Transport = "http"
	}
	if server.Dir != "" && !isAbsolute(server.Dir) && !strings.HasPrefix(server.Dir, "${") {
		dir, local := localPath(server.Dir)
		if !local {
			failUnsafePath(entry.place, "cwd", server.Dir)
		}
		server.Dir = path.Join("${PLUGIN_ROOT}", dir)
	}
	switch server.Transport {
	case "stdio":
		server.Process = f.execProcess(entry)
		server.ExpandsEnv = true
	case "http", "sse":
		checkServerURL(entry.place, server.URL)
	default:
		server.Inactive = "Tenterhook does not know the transport " + server.Transport
	}
	switch {
	case entry.has("headersHelper"):
		server.Inactive = "Tenterhook does not run a `headersHelper` command"
	case entry.isFalse("enabled") || entry.flag("disabled"):
		server.Inactive = "its declaration switches it off"
	}
	f.finishServer(entry.place, &server)
	return server
}

// scalarMap reads an object whose values may be written without quotes.
func scalarMap(entry object, key string) map[string]string {
	child := entry.child(key)
	if len(child.keys) == 0 {
		return nil
	}
	texts := map[string]string{}
	for _, name := range child.keys {
		texts[name] = scalarText(child.typed(name, "a string", func(value gjson.Result) bool { return value.Type != gjson.JSON }))
	}
	return texts
}

// serverHeaders turns Codex's three ways to give a header into Claude Code's one.
func serverHeaders(entry object) map[string]string {
	headers := map[string]string{}
	maps.Copy(headers, scalarMap(entry, "headers"))
	maps.Copy(headers, scalarMap(entry, "http_headers"))
	for header, variable := range entry.textMap("env_http_headers") {
		headers[header] = "${" + variable + "}"
	}
	if variable := entry.text("bearer_token_env_var"); variable != "" {
		headers["Authorization"] = "Bearer ${" + variable + "}"
	}
	if len(headers) == 0 {
		return nil
	}
	return headers
}
