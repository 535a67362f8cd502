package connect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/home"
)

// goneNotice is the answer when the relay is missing. Being in every entry, it
// also tells ours from the user's. Changing it would withdraw Codex's approvals.
const goneNotice = `{"systemMessage":"Tenterhook is missing, so no hook ran. Install it again, or remove its entries."}`

const failedNotice = "Tenterhook could not judge this call. Run: tenter doctor"

func isOurs(command string) bool {
	return strings.Contains(command, home.Relay) && strings.Contains(command, "Tenterhook is missing")
}

// shell is the language of an entry's command.
type shell struct {
	quote func(string) string
	// plain and closed take the relay, its flags and goneNotice. Closed turns any
	// failure into a refusal, for an agent that has no setting for that.
	plain, closed string
	// accountHome is the default Tenterhook folder of whoever runs the entry,
	// found without the variables that a project can set.
	accountHome string
}

var (
	// dataFolder is the platform's, within a user's home.
	dataFolder = cmp.Or(map[string]string{"darwin": "Library/Application Support", "windows": "AppData/Local"}[runtime.GOOS], ".local/share")

	// The plain form also works in fish, which Codex uses if it is the user's shell.
	posix = shell{
		// Gemini CLI replaces $NAME in its settings, even between quotes.
		quote: func(text string) string {
			return "'" + strings.NewReplacer("'", `'\''`, "$", "$''").Replace(text) + "'"
		},
		plain:       `test -x %[1]s && exec %[1]s %[2]s; cat >/dev/null; echo '%[3]s'`,
		closed:      `if test -x %[1]s; then %[1]s %[2]s || { echo '` + failedNotice + `' >&2; exit 2; }; else cat >/dev/null; echo '%[3]s'; fi`,
		accountHome: `"/$(eval echo "~$(/usr/bin/id -un)")/` + dataFolder + `/tenterhook"`,
	}
	powerShell = shell{
		quote: func(text string) string {
			return "'" + strings.NewReplacer("'", "''", "’", "’’", "‘", "‘‘").Replace(text) + "'"
		},
		plain:       `if (Test-Path -LiteralPath %[1]s) { & %[1]s %[2]s; exit $LASTEXITCODE }; '%[3]s'; exit 0`,
		closed:      `if (Test-Path -LiteralPath %[1]s) { & %[1]s %[2]s; if ($LASTEXITCODE -eq 0) { exit 0 }; [Console]::Error.WriteLine('` + failedNotice + `'); exit 2 }; '%[3]s'; exit 0`,
		accountHome: `(Join-Path ([Environment]::GetFolderPath('LocalApplicationData')) tenterhook)`,
	}
)

func (h *host) shell() *shell {
	if runtime.GOOS == "windows" && !h.asPlugin {
		return &powerShell
	}
	return &posix
}

func (h *host) timeout(event string) time.Duration { return cmp.Or(h.timeoutCaps[event], entryTimeout) }

// command starts the relay. HomeWord is the Tenterhook folder, quoted already.
func (h *host) command(event, relay, homeWord string) string {
	form := h.shell().plain
	if agent.Of(h.agent).Event(event) == hook.PreToolUse && !h.failsClosed {
		form = h.shell().closed
	}
	flags := fmt.Sprintf("--home %s --agent %s --agent-timeout %ds", homeWord, h.agent, h.timeout(event)/time.Second)
	return fmt.Sprintf(form, h.shell().quote(relay), flags, goneNotice)
}

// handler is one hook in an agent's settings.
type handler struct {
	Type      string `json:"type" toml:"type"`
	Name      string `json:"name,omitempty" toml:"-"`
	Command   string `json:"command" toml:"command"`
	Shell     string `json:"shell,omitempty" toml:"-"`
	Timeout   int64  `json:"timeout" toml:"timeout"`
	OnFailure string `json:"onFailure,omitempty" toml:"onFailure,omitempty"`
}

type group struct {
	Hooks []handler `json:"hooks" toml:"hooks"`
}

func (h *host) entry(event, relay, homeWord string) handler {
	entry := handler{Type: "command", Command: h.command(event, relay, homeWord), Timeout: int64(h.timeout(event) / h.timeoutUnit)}
	// At any other event, failing closed would lock the agent or make it loop.
	if h.failsClosed && agent.Of(h.agent).Event(event) == hook.PreToolUse {
		entry.OnFailure = "block"
	}
	if h.namesHooks {
		entry.Name = ourName
	}
	if h.agent == engine.Claude && h.shell() == &powerShell {
		entry.Shell = "powershell"
	}
	return entry
}

type object = map[string]any

// compact encodes JSON on one line, with keys in order and &, < and > as they are.
func compact(value any) string { return strings.TrimSuffix(encode(value, ""), "\n") }

func indented(value any) string { return encode(value, "  ") }

func encode(value any, indent string) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // Every value here is plain data.
	return text.String()
}
