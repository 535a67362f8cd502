package connect

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/manifest"
)

// place is where one agent keeps its files. It is stored, so that a program
// with another environment finds the same ones.
type place struct {
	Agent engine.Agent `json:"agent"`
	Dir   string       `json:"dir"`
	// Data is set for an agent that keeps its plugins apart from its settings.
	Data   string `json:"data,omitempty"`
	System string `json:"system,omitempty"`
}

// host is how one agent is configured.
type host struct {
	agent  engine.Agent
	title  string
	locate func(Machine) place
	// hooksFile, in the agent's folder, holds the user's hooks. Our entries go
	// there too, unless the agent takes them asPlugin.
	hooksFile string
	asPlugin  bool
	// configFile is a TOML file of other settings, in the user's folder and a project's.
	configFile   string
	projectDir   string
	projectFiles []string
	// managedDirs has a folder for each system. Our entries go in the first of managedFiles.
	managedDirs  map[string]string
	managedFiles []string

	// events are those that get an entry, by the agent's names.
	events []string
	// timeoutUnit is what a hook's timeout counts, and timeoutCaps the most that
	// the agent allows at an event.
	timeoutUnit time.Duration
	timeoutCaps map[string]time.Duration
	// failsClosed is whether it has onFailure. Otherwise the entry exits 2 itself.
	failsClosed bool
	// namesHooks is whether an entry has a name.
	namesHooks bool
	// runsTwinsOnce is whether a command that several groups have runs only once.
	runsTwinsOnce bool
	// approvesByPosition is whether moving a group of hooks withdraws its approval.
	approvesByPosition bool
	// offSwitches are the settings that keep our entries from running.
	offSwitches []offSwitch
	// approveStep is what the user must do in the agent, if anything.
	approveStep string

	// format is the one that its adopted hooks are packaged in, and dialect
	// what they speak if that is not the format's own.
	format  manifest.Format
	dialect string
}

// offSwitch is a setting, as a gjson path, and the value that switches us off.
type offSwitch struct {
	key, value  string
	managedOnly bool
}

// entryTimeout outlasts any hook, so that an entry need never change. It is the
// longest round figure that fits a JavaScript timer.
const entryTimeout = 24 * 24 * time.Hour

// geminiDisabled is the setting that lists single hooks for Gemini CLI to skip.
const geminiDisabled = "hooksConfig.disabled"

const commonEvents = "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse PreCompact PostCompact SubagentStart SubagentStop Stop SessionEnd"

var hosts = []*host{
	{
		agent: engine.Claude, title: "Claude Code",
		locate:    func(m Machine) place { return place{Dir: m.folder("CLAUDE_CONFIG_DIR", ".claude")} },
		hooksFile: "settings.json", projectDir: ".claude", projectFiles: []string{"settings.json", "settings.local.json"},
		managedDirs:  map[string]string{"linux": "/etc/claude-code", "darwin": "/Library/Application Support/ClaudeCode", "windows": `C:\Program Files\ClaudeCode`},
		managedFiles: []string{"managed-settings.d/tenterhook.json", "managed-settings.json", "managed-settings.d/*.json"},
		events:       strings.Fields(commonEvents + " PostToolUseFailure PostToolBatch StopFailure Notification"),
		timeoutUnit:  time.Second, timeoutCaps: map[string]time.Duration{"SessionEnd": time.Minute}, failsClosed: true, runsTwinsOnce: true,
		offSwitches: []offSwitch{{"disableAllHooks", "true", false}, {"allowManagedHooksOnly", "true", true}},
		format:      manifest.Claude,
	},
	{
		agent: engine.Codex, title: "Codex",
		locate:    func(m Machine) place { return place{Dir: m.folder("CODEX_HOME", ".codex")} },
		hooksFile: "hooks.json", configFile: "config.toml", projectDir: ".codex", projectFiles: []string{"hooks.json", "config.toml"},
		managedDirs:  map[string]string{"linux": "/etc/codex", "darwin": "/etc/codex", "windows": `C:\ProgramData\OpenAI\Codex`},
		managedFiles: []string{"requirements.toml"},
		events:       strings.Fields(commonEvents + " Interrupt"),
		timeoutUnit:  time.Second, timeoutCaps: map[string]time.Duration{"SessionEnd": 3 * time.Second, "Interrupt": 3 * time.Second},
		failsClosed: true, approvesByPosition: true,
		offSwitches: []offSwitch{{"features.hooks", "false", false}, {"features.codex_hooks", "false", false}, {"allow_managed_hooks_only", "true", true}},
		approveStep: "start codex, type /hooks, and trust each Tenterhook entry; Codex skips them until you do",
		format:      manifest.Codex,
	},
	{
		agent: engine.Gemini, title: "Gemini CLI",
		locate:    func(m Machine) place { return place{Dir: filepath.Join(m.folder("GEMINI_CLI_HOME"), ".gemini")} },
		hooksFile: "settings.json", projectDir: ".gemini", projectFiles: []string{"settings.json"},
		managedDirs:  map[string]string{"linux": "/etc/gemini-cli", "darwin": "/Library/Application Support/GeminiCli", "windows": `C:\ProgramData\gemini-cli`},
		managedFiles: []string{"settings.json"},
		events:       strings.Fields("SessionStart BeforeAgent BeforeTool AfterTool AfterAgent SessionEnd Notification"),
		timeoutUnit:  time.Millisecond, namesHooks: true, runsTwinsOnce: true,
		offSwitches: []offSwitch{{"hooksConfig.enabled", "false", false}, {geminiDisabled + `.#(=="` + ourName + `")`, ourName, false}},
		format:      manifest.Claude, dialect: "gemini",
	},
	{
		agent: engine.Muse, title: "Muse Code",
		locate: func(m Machine) place {
			return place{Dir: filepath.Join(m.folder("XDG_CONFIG_HOME", ".config"), "muse"), Data: filepath.Join(m.folder("XDG_DATA_HOME", ".local", "share"), "muse")}
		},
		hooksFile: "settings.json", asPlugin: true, projectDir: ".muse", projectFiles: []string{"hooks.json"},
		events:      strings.Fields(commonEvents + " PostToolUseFailure PostToolBatch StopFailure Notification PreLLMCall PostLLMCall"),
		timeoutUnit: time.Second,
		approveStep: "muse plugins approve " + ourName,
		format:      manifest.Claude, dialect: "muse",
	},
}

// ourName is what agents call our entries and our plugin.
const ourName = "tenterhook"

// delivers reports whether the agent's entries cover an event.
func (h *host) delivers(event hook.Event) bool {
	return slices.ContainsFunc(h.events, func(name string) bool { return agent.Of(h.agent).Event(name) == event })
}

func (h *host) managedPath(system, file string) string {
	return filepath.Join(system, h.managedDirs[runtime.GOOS], file)
}
