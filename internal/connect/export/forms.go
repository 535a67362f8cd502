package export

import (
	"path"
	"runtime"
	"strings"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/connect/entries"
	"github.com/tenterhook/tenterhook/manifest"
)

// form is how an agent takes a plugin's parts. None holds a hook: those reach
// the agent through its entries alone.
type form struct {
	// folder, in the agent's own, is where it looks for them.
	folder string
	parts  parts
	finish func(*bundle)
	// limitsTools is whether an agent definition can list the tools that it may
	// use, and forbidsTools those that it may not.
	limitsTools, forbidsTools bool
	// hidesSkills is whether a skill can be for the user alone to invoke.
	hidesSkills bool
}

type parts = map[manifest.Kind]func(*bundle, engine.Capability)

var forms = map[agent.Name]form{
	// Claude Code loads a plugin that lies among the user's skills.
	agent.Claude: {
		folder: "skills", limitsTools: true, forbidsTools: true, hidesSkills: true,
		parts: parts{
			manifest.KindSkill: func(b *bundle, c engine.Capability) {
				b.addSkill(c, edit.TextFile(b.text(c)), path.Join(b.root, "skills", c.ID))
			},
			manifest.KindCommand: func(b *bundle, c engine.Capability) { b.add(edit.TextFile(b.text(c)), b.root, "commands", c.ID+".md") },
			manifest.KindAgent:   func(b *bundle, c engine.Capability) { b.add(edit.TextFile(b.text(c)), b.root, "agents", c.ID+".md") },
			manifest.KindMCPServer: func(b *bundle, c engine.Capability) {
				server := b.server(c, "url", "headers")
				server["type"], b.servers[c.ID] = c.MCPServer.Transport, server
			},
		},
		finish: func(b *bundle) {
			b.add(edit.TextFile(edit.Indented(b.manifest(b.plugin.ID))), b.root, ".claude-plugin/plugin.json")
			if len(b.servers) > 0 {
				b.add(edit.TextFile(edit.Indented(edit.Object{"mcpServers": b.servers})), b.root, ".mcp.json")
			}
		},
	},
	// Codex names a skill after the nearest manifest above it.
	agent.Codex: {
		folder: "skills", hidesSkills: true,
		parts: parts{
			manifest.KindSkill: func(b *bundle, c engine.Capability) {
				dir := path.Join(b.root, "skills", c.ID)
				if b.addSkill(c, b.retitled(c, c.ID), dir); b.declares(c, userOnly) {
					b.hideFromCodex(dir)
				}
			},
			// It has no commands, so one becomes a skill that only the user invokes.
			manifest.KindCommand: func(b *bundle, c engine.Capability) {
				b.add(b.retitled(c, c.ID), b.root, "commands", c.ID, skillFile)
				b.hideFromCodex(path.Join(b.root, "commands", c.ID))
			},
			manifest.KindAgent: func(b *bundle, c engine.Capability) {
				role := edit.Object{"name": agentconfig.Slug(c.Name()), "description": describe(c), "developer_instructions": b.body(c)}
				b.add(edit.TextFile(edit.EncodeTOML(role)), "agents", agent.EntryName+"-"+agentconfig.Slug(c.Name())+".toml")
			},
			manifest.KindMCPServer: func(b *bundle, c engine.Capability) {
				server := b.server(c, "url", "http_headers")
				if passed := passedTo(c); len(passed) > 0 && c.MCPServer.URL == "" {
					server["env_vars"] = passed
				}
				b.tables[agentconfig.Slug(c.Name())] = edit.ServerTable(agentconfig.Slug(c.Name()), server)
			},
		},
		finish: func(b *bundle) {
			b.add(edit.TextFile(edit.Indented(b.manifest(b.plugin.ID))), b.root, ".codex-plugin/plugin.json")
		},
	},
	agent.Gemini: {
		folder: "extensions", limitsTools: true,
		parts: parts{
			manifest.KindSkill: func(b *bundle, c engine.Capability) {
				b.addSkill(c, b.retitled(c, c.Name()), path.Join(b.root, "skills", c.ID))
			},
			manifest.KindCommand: func(b *bundle, c engine.Capability) {
				command := edit.Object{"description": describe(c), "prompt": geminiPrompt(b.body(c), c.NeedsReview)}
				b.add(edit.TextFile(edit.EncodeTOML(command)), b.root, "commands", b.plugin.ID, c.ID+".toml")
			},
			manifest.KindAgent: func(b *bundle, c engine.Capability) {
				b.add(b.retitled(c, agentconfig.Slug(c.Name()), geminiTools(c.Agent.Tools)...), b.root, "agents", c.ID+".md")
			},
			manifest.KindMCPServer: func(b *bundle, c engine.Capability) {
				server := b.server(c, "url", "headers")
				if c.MCPServer.URL != "" {
					server["type"] = c.MCPServer.Transport
				} else if argv := append([]string{b.config.Record.CLI}, server["args"].([]string)...); strings.Contains(strings.Join(argv, ""), "$") && runtime.GOOS != "windows" {
					// Gemini CLI would replace $NAME in a path, and only a shell can hide it.
					for i, word := range argv {
						argv[i] = entries.Posix.Quote(word)
					}
					server = edit.Object{"command": "/bin/sh", "args": []string{"-c", "exec " + strings.Join(argv, " ")}}
				}
				b.servers[agentconfig.Slug(c.Name())] = server
			},
		},
		finish: func(b *bundle) {
			extension := b.manifest(path.Base(b.root))
			extension["mcpServers"] = b.servers
			b.add(edit.TextFile(edit.Indented(extension)), b.root, "gemini-extension.json")
		},
	},
	agent.Muse: {
		parts: parts{
			manifest.KindSkill: func(b *bundle, c engine.Capability) {
				b.addSkill(c, b.retitled(c, agentconfig.Slug(c.Name())), path.Join("skills", agentconfig.Slug(c.Name())))
			},
		},
	},
}

// hideFromCodex leaves the skill in a folder for the user alone to invoke.
func (b *bundle) hideFromCodex(dir string) {
	b.add(edit.TextFile("policy:\n  allow_implicit_invocation: false\n"), dir, "agents/openai.yaml")
}

var inlineShell = Pattern("(^|[^\\w`])!`([^`\n]+)`")

// geminiPrompt respells a command. Gemini CLI's own marks for running a command
// and reading a file were plain text when it was reviewed, and must stay so.
func geminiPrompt(body string, reviewed bool) string {
	body = strings.NewReplacer("!{", "! {", "@{", "@ {", "!$ARGUMENTS", "! {{args}}", "@$ARGUMENTS", "@ {{args}}", "$ARGUMENTS", "{{args}}").Replace(body)
	if reviewed {
		body = inlineShell().ReplaceAllString(body, "$1!{$2}")
	}
	return body
}

// geminiTools is a line of front matter that allows no more than the list does.
func geminiTools(tools []string) []string {
	if len(tools) == 0 {
		return nil
	}
	allowed := []string{}
	for _, tool := range tools {
		if own, known := agent.Of(agent.Gemini).Tool(tool); known {
			allowed = append(allowed, own)
		}
	}
	return []string{"tools: " + edit.Compact(allowed)}
}
