// Package entries adds and removes the hooks with which an agent starts the relay,
// and tells whether the agent will run them.
package entries

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/home"
)

// GoneNotice is the answer when the relay is missing. Being in every entry, it
// also tells ours from the user's. Changing it would withdraw Codex's approvals.
const GoneNotice = `{"systemMessage":"Tenterhook is missing, so no hook ran. Install it again, or remove its entries."}`

const failedNotice = "Tenterhook could not judge this call. Run: tenter doctor"

func IsOurs(command string) bool {
	return strings.Contains(command, home.Relay) && strings.Contains(command, "Tenterhook is missing")
}

// shell is the language of an entry's command.
type shell struct {
	Quote func(string) string
	// plain and closed take the relay, its flags and goneNotice. Closed turns any
	// failure into a refusal, for an agent that has no setting for that.
	plain, closed string
	// AccountHome is the default Tenterhook folder of whoever runs the entry,
	// found without the variables that a project can set.
	AccountHome string
}

var (
	// dataFolder is the platform's, within a user's home.
	dataFolder = cmp.Or(map[string]string{"darwin": "Library/Application Support", "windows": "AppData/Local"}[runtime.GOOS], ".local/share")

	// The plain form also works in fish, which Codex uses if it is the user's shell.
	Posix = shell{
		// Gemini CLI replaces $NAME in its settings, even between quotes.
		Quote: func(text string) string {
			return "'" + strings.NewReplacer("'", `'\''`, "$", "$''").Replace(text) + "'"
		},
		plain:       `test -x %[1]s && exec %[1]s %[2]s; cat >/dev/null; echo '%[3]s'`,
		closed:      `if test -x %[1]s; then %[1]s %[2]s || { echo '` + failedNotice + `' >&2; exit 2; }; else cat >/dev/null; echo '%[3]s'; fi`,
		AccountHome: `"/$(eval echo "~$(/usr/bin/id -un)")/` + dataFolder + `/tenterhook"`,
	}
	powerShell = shell{
		Quote: func(text string) string {
			return "'" + strings.NewReplacer("'", "''", "’", "’’", "‘", "‘‘").Replace(text) + "'"
		},
		plain:       `if (Test-Path -LiteralPath %[1]s) { & %[1]s %[2]s; exit $LASTEXITCODE }; '%[3]s'; exit 0`,
		closed:      `if (Test-Path -LiteralPath %[1]s) { & %[1]s %[2]s; if ($LASTEXITCODE -eq 0) { exit 0 }; [Console]::Error.WriteLine('` + failedNotice + `'); exit 2 }; '%[3]s'; exit 0`,
		AccountHome: `(Join-Path ([Environment]::GetFolderPath('LocalApplicationData')) tenterhook)`,
	}
)

func shellOf(d *agent.Descriptor) *shell {
	if runtime.GOOS == "windows" && !d.Settings.AsPlugin {
		return &powerShell
	}
	return &Posix
}

func timeout(d *agent.Descriptor, event string) time.Duration {
	return cmp.Or(d.Settings.TimeoutCaps[event], entryTimeout)
}

// Command starts the relay. HomeWord is the Tenterhook folder, quoted already.
func Command(d *agent.Descriptor, event, relay, homeWord string) string {
	form := shellOf(d).plain
	if d.Event(event) == hook.PreToolUse && !d.Settings.FailsClosed {
		form = shellOf(d).closed
	}
	flags := fmt.Sprintf("--home %s --agent %s --agent-timeout %ds", homeWord, d.Name, timeout(d, event)/time.Second)
	return fmt.Sprintf(form, shellOf(d).Quote(relay), flags, GoneNotice)
}

// Handler is one hook in an agent's settings.
type Handler struct {
	Type      string `json:"type" toml:"type"`
	Name      string `json:"name,omitempty" toml:"-"`
	Command   string `json:"command" toml:"command"`
	Shell     string `json:"shell,omitempty" toml:"-"`
	Timeout   int64  `json:"timeout" toml:"timeout"`
	OnFailure string `json:"onFailure,omitempty" toml:"onFailure,omitempty"`
}

type Group struct {
	Hooks []Handler `json:"hooks" toml:"hooks"`
}

func Entry(d *agent.Descriptor, event, relay, homeWord string) Handler {
	entry := Handler{Type: "command", Command: Command(d, event, relay, homeWord), Timeout: int64(timeout(d, event) / d.Settings.TimeoutUnit)}
	// At any other event, failing closed would lock the agent or make it loop.
	if d.Settings.FailsClosed && d.Event(event) == hook.PreToolUse {
		entry.OnFailure = "block"
	}
	if d.Settings.NamesHooks {
		entry.Name = agent.EntryName
	}
	if d.Name == agent.Claude && shellOf(d) == &powerShell {
		entry.Shell = "powershell"
	}
	return entry
}

// entryTimeout outlasts any hook, so that an entry need never change. It is the
// longest round figure that fits a JavaScript timer.
const entryTimeout = 24 * 24 * time.Hour
