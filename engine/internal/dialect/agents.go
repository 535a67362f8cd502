// Package dialect translates between agents. A hook sees an event in the
// dialect that it was written for, and an agent is answered in its own.
// Claude Code's names are the common tongue.
package dialect

import (
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/manifest"
)

// dialect is how one agent speaks and what it understands.
type dialect struct {
	name string
	// events maps the agent's names to ours; nil means that they are the same.
	events map[string]hook.Event
	// fields maps its payload keys to the common ones.
	fields renames
	tools  []tool
	// patches is whether it changes files through apply_patch.
	patches bool
	// asks is whether a hook can make it prompt the user, and asksOfRewrite
	// whether it can do that while changing the input.
	asks, asksOfRewrite bool
	// allows is whether a PreToolUse hook can spare the user its prompt.
	allows bool
	// rewriteNeedsAllow is whether it takes a new input only beside an allow,
	// which it does not then treat as one.
	rewriteNeedsAllow bool
	// stopsAnywhere is whether it takes continue: false at every event.
	stopsAnywhere bool
	// blocksCompaction is whether a veto of PreCompact is spelled as a block.
	blocksCompaction bool
	// flatAnswers is whether a refusal goes at the top level, as in Gemini CLI.
	flatAnswers bool
	// answerLimit, when set, is the size past which it ignores an answer.
	answerLimit int
}

// tool pairs an agent's name for a tool, and for its inputs, with the common ones.
type tool struct {
	own, common string
	inputs      renames
}

// renames maps an agent's own keys to the common ones.
type renames map[string]string

var (
	claude = &dialect{name: "claude", asks: true, asksOfRewrite: true, allows: true, stopsAnywhere: true, blocksCompaction: true}
	codex  = &dialect{name: "codex", patches: true, rewriteNeedsAllow: true}
	gemini = &dialect{
		name: "gemini", flatAnswers: true, stopsAnywhere: true,
		// PreCompress is left out: it fires before every model request.
		events: map[string]hook.Event{
			"SessionStart": hook.SessionStart, "BeforeAgent": hook.UserPromptSubmit, "BeforeTool": hook.PreToolUse,
			"AfterTool": hook.PostToolUse, "AfterAgent": hook.Stop, "SessionEnd": hook.SessionEnd, "Notification": hook.Notification,
		},
		fields: renames{"prompt_response": "last_assistant_message"},
		tools: []tool{
			{"run_shell_command", "Bash", renames{"is_background": "run_in_background"}},
			{"write_file", "Write", nil},
			{"replace", "Edit", renames{"allow_multiple": "replace_all"}},
			{"read_file", "Read", renames{"start_line": "offset"}},
			{"grep_search", "Grep", renames{"dir_path": "path"}},
			{"glob", "Glob", renames{"dir_path": "path"}},
			{"list_directory", "LS", renames{"dir_path": "path"}},
			{"web_fetch", "WebFetch", nil},
			{"google_web_search", "WebSearch", nil},
		},
	}
	muse = &dialect{
		name: "muse", asks: true, rewriteNeedsAllow: true, answerLimit: 16 << 10,
		fields: renames{"turn_id": "prompt_id", "subagent_id": "agent_id"},
		tools: []tool{
			{"bash", "Bash", nil},
			{"powershell", "PowerShell", nil},
			{"write_file", "Write", renames{"path": "file_path"}},
			{"edit_file", "Edit", renames{"path": "file_path", "find": "old_string", "replace": "new_string"}},
			{"read_file", "Read", renames{"path": "file_path"}},
			{"search", "Grep", nil},
			{"web_fetch", "WebFetch", nil},
			{"web_search", "WebSearch", nil},
		},
	}
)

var agents = map[string]*dialect{claude.name: claude, codex.name: codex, gemini.name: gemini, muse.name: muse}

// spokenBy is the dialect that each format's hooks were written for.
var spokenBy = map[manifest.Format]*dialect{manifest.Tenter: claude, manifest.Claude: claude, manifest.Codex: codex, manifest.Muse: muse}

// EventOf returns the event that an agent knows by a name. It is empty for one
// that is not delivered.
func EventOf(agent, name string) hook.Event {
	if d := agents[agent]; d != nil && d.events != nil {
		return d.events[name]
	}
	spec, _ := hook.Lookup(name)
	return spec.Event
}

// ToolOf returns an agent's own name for a tool, if it has another than Claude Code's.
func ToolOf(agent, common string) (string, bool) {
	d := agents[agent]
	if d == nil {
		return common, false
	}
	own := d.byCommonName(common).own
	return own, own != common
}

func (d *dialect) byOwnName(name string) tool {
	for _, tool := range d.tools {
		if tool.own == name {
			return tool
		}
	}
	return tool{own: name, common: name}
}

func (d *dialect) byCommonName(name string) tool {
	for _, tool := range d.tools {
		if tool.common == name {
			return tool
		}
	}
	return tool{own: name, common: name}
}

func (r renames) reversed() renames {
	back := make(renames, len(r))
	for own, common := range r {
		back[common] = own
	}
	return back
}
