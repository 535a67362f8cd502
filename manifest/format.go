package manifest

import "github.com/tenterhook/tenterhook/hook"

// Format is the kind of manifest that a package has.
type Format string

// The formats, in the order of detection.
const (
	Tenter Format = "tenter"
	Muse   Format = "muse"
	Claude Format = "claude"
	Codex  Format = "codex"
)

// Contract is what a format promises its plugins, so that each behaves as its
// author saw it behave.
type Contract struct {
	// Family is the format's name in JSON output.
	Family string
	// PayloadLimit bounds a hook's stdin, and OutputLimit each of its streams.
	PayloadLimit, OutputLimit int
	// MaxEntries bounds a package's files, with its folders if CountsFolders.
	MaxEntries    int
	CountsFolders bool
	MaxDepth      int
	MaxBytes      int64
	// CopiesLinks is whether a link that stays inside the package is copied as
	// what it points to. Otherwise any link is refused.
	CopiesLinks bool
	// GuardsFailClosed is whether a failed PreToolUse hook blocks by default.
	GuardsFailClosed bool
	// ProjectDir is whether a process gets CLAUDE_PROJECT_DIR.
	ProjectDir bool
}

const (
	kib = 1 << 10
	mib = 1 << 20
)

// Contract returns the format's row. An unknown format allows nothing.
func (f Format) Contract() Contract { return contracts[f] }

var contracts = map[Format]Contract{
	Tenter: {Family: "tenter", PayloadLimit: 16 * mib, OutputLimit: mib, MaxEntries: 50_000, MaxDepth: 64, MaxBytes: 512 * mib, GuardsFailClosed: true},
	Muse:   {Family: "native", PayloadLimit: 256 * kib, OutputLimit: 16 * kib, MaxEntries: 4096, CountsFolders: true, MaxDepth: 16, MaxBytes: 512 * mib},
	Claude: {Family: "claude-compatible", PayloadLimit: 16 * mib, OutputLimit: mib, MaxEntries: 50_000, MaxDepth: 64, MaxBytes: 512 * mib, CopiesLinks: true, ProjectDir: true},
	Codex:  {Family: "codex-compatible", PayloadLimit: 16 * mib, OutputLimit: mib, MaxEntries: 50_000, MaxDepth: 64, MaxBytes: 512 * mib, CopiesLinks: true, ProjectDir: true},
}

// DefaultOnFailure applies to a hook for which nobody has chosen.
func (f Format) DefaultOnFailure(event hook.Event) OnFailure {
	if event == hook.PreToolUse && f.Contract().GuardsFailClosed {
		return FailBlock
	}
	return FailContinue
}
