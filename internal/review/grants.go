package review

import (
	"maps"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/manifest"
)

// Grant is one thing that a capability may do: in Words, and as its manifest's Key.
type Grant struct {
	Words string `json:"words"`
	Key   string `json:"key"`
}

// Unsandboxed is the headline of whatever runs with the user's rights.
const Unsandboxed = "Runs as you, with no sandbox"

// Touches says in one line what a capability can reach.
func Touches(c engine.Capability) string {
	switch {
	case c.Unsandboxed():
		return Unsandboxed
	case c.MCPServer != nil:
		return "Runs elsewhere, and gets whatever the model sends it"
	case c.Hook == nil:
		return "Text for the model: it runs no code itself"
	}
	permissions := c.Hook.Permissions
	files := map[manifest.WorkspaceAccess]string{
		manifest.WorkspaceNone: "none of your files", manifest.WorkspaceRead: "reads this project", manifest.WorkspaceWrite: "reads and changes this project",
	}[permissions.Workspace]
	network := "no network"
	if len(permissions.HTTP) > 0 {
		network = "talks to " + Count(len(permissions.HTTP), "site")
	}
	return "Sandboxed: " + files + ", " + network
}

// Grants lists what a capability asks for beyond running.
func Grants(c manifest.Capability, plugin *manifest.Plugin) (grants []Grant) {
	add := func(has bool, words, key string) {
		if has {
			grants = append(grants, Grant{safetext.Line(words), safetext.Line(key)})
		}
	}
	variables := func(names []string) {
		for _, name := range names {
			add(true, "Gets your variable "+name, `env = ["`+name+`"]`)
		}
	}
	switch {
	case c.Hook != nil:
		p := c.Hook.Permissions
		add(p.Workspace != manifest.WorkspaceNone, "Reads this project's files", `workspace = "`+string(p.Workspace)+`"`)
		add(p.Workspace == manifest.WorkspaceWrite, "Changes this project's files, except .git and agents' settings", `workspace = "write"`)
		add(p.Data, "Keeps files in a folder of its own", "data = true")
		variables(p.Env)
		for _, origin := range p.HTTP {
			add(true, "Sends what it sees to "+originInWords(origin), `http = ["`+origin+`"]`)
			for _, secret := range plugin.Secrets {
				add(secret.Origin == origin, "Has your secret "+secret.ID+" sent to "+originInWords(origin)+", without seeing it", "secret "+secret.ID)
			}
		}
		add(p.Rewrite, "Changes what a tool does, which can run any code", `answers = ["rewrite"]`)
		add(p.Allow, "Grants permissions in your place", `answers = ["allow"]`)
		memory := units.BytesSize(float64(p.Memory))
		add(p.Memory > manifest.DefaultMemory, "Uses up to "+memory+" of memory", `memory = "`+memory+`"`)
	case c.MCPServer != nil:
		variables(c.MCPServer.PassEnv)
		for _, name := range slices.Sorted(maps.Keys(c.MCPServer.Env)) {
			add(true, "Starts with "+name+"="+c.MCPServer.Env[name], "env")
		}
		for _, name := range slices.Sorted(maps.Keys(c.MCPServer.Headers)) {
			add(true, "Sends the header "+name+": "+c.MCPServer.Headers[name], "headers")
		}
	case c.Prompt != nil:
		for _, way := range c.Prompt.RunsCode {
			add(true, "Can run code: "+way, "front matter or body")
		}
	case c.Agent != nil:
		add(true, "Uses "+toolsInWords(c.Agent.Tools), "tools")
	case c.Reminder != nil:
		add(len(c.Reminder.Tools) > 0, "Uses "+toolsInWords(c.Reminder.Tools), "tools")
	}
	return grants
}

func toolsInWords(tools []string) string {
	if len(tools) == 0 {
		return "all the agent's tools"
	}
	return "the tools " + strings.Join(tools, ", ")
}

func originInWords(origin string) string {
	if option, is := strings.CutPrefix(origin, "${option."); is {
		return "the address in your option " + strings.TrimSuffix(option, "}")
	}
	return origin
}
