// Package connect wires coding agents to Tenterhook. It adds the relay to their
// settings, gives them copies of active skills, commands, servers and agent
// definitions, brings their own hooks under review, and says what is wrong.
//
// Text in its results is as it was found, and must be escaped to be shown.
package connect

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/home"
	"github.com/tenterhook/tenterhook/nativehost"
)

// Machine is all that the package knows of its surroundings.
type Machine struct {
	// Env gives the user's home, PATH, and the variables that move an agent's folder.
	Env []string
	// Dir is a folder in the project whose settings count too. It may be empty.
	Dir string
	// Relay and CLI are the absolute paths of our two programs.
	Relay, CLI string
	// System is put before the paths of managed settings. It is empty but in tests.
	System string
}

// Local describes the machine as this process sees it.
func Local() Machine {
	dir, _ := os.Getwd()
	return Machine{Env: os.Environ(), Dir: dir, Relay: home.Program(home.Relay), CLI: home.Program(home.CLI)}
}

func (m Machine) getenv(name string) string { return nativehost.Getenv(m.Env, name) }

func (m Machine) userHome() string {
	if runtime.GOOS == "windows" {
		return cmp.Or(m.getenv("USERPROFILE"), m.getenv("HOME"))
	}
	return m.getenv("HOME")
}

// folder is where a variable points, or else a place in the user's home.
func (m Machine) folder(variable string, otherwise ...string) string {
	if moved := m.getenv(variable); moved != "" && !filepath.IsAbs(moved) {
		return filepath.Join(m.Dir, moved)
	} else if moved != "" {
		return filepath.Clean(moved)
	}
	return filepath.Join(append([]string{m.userHome()}, otherwise...)...)
}

// project is the nearest folder at or above Dir that has settings for an agent.
func (m Machine) project(h *host) string {
	own := realPath(m.userHome())
	for dir := realPath(m.Dir); m.Dir != "" && dir != own && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if settings := filepath.Join(dir, h.projectDir); exists(settings) && settings != realPath(h.locate(m).Dir) {
			return dir
		}
	}
	return ""
}

// Agents are the coding agents of one machine, as one Tenterhook folder sees
// them. It is safe for concurrent use, also with other processes.
type Agents struct {
	engine  *engine.Engine
	machine Machine
}

// New reads and changes nothing yet.
func New(e *engine.Engine, m Machine) *Agents { return &Agents{e, m} }

// Names lists the agents that can be connected.
func Names() (names []engine.Agent) {
	for _, h := range hosts {
		names = append(names, h.agent)
	}
	return names
}

func hostOf(agent engine.Agent) (*host, error) {
	if i := slices.IndexFunc(hosts, func(h *host) bool { return h.agent == agent }); i >= 0 {
		return hosts[i], nil
	}
	return nil, &engine.Error{Code: engine.CodeInvalidArgument, Message: fmt.Sprintf("there is no agent %q", agent), Hint: "the agents are claude, codex, gemini and muse"}
}

func (a *Agents) locate(agent engine.Agent) (place, error) {
	h, err := hostOf(agent)
	if err != nil {
		return place{}, err
	}
	at := h.locate(a.machine)
	if at.Agent, at.System = agent, a.machine.System; !filepath.IsAbs(at.Dir) {
		return at, &engine.Error{Code: CodeSettings, Message: "cannot tell where " + h.title + " keeps its settings", Hint: "set HOME to your home folder"}
	}
	return at, nil
}

// The codes of an [engine.Error] from this package.
const (
	CodeSettings = "agent-settings-unusable"
	CodeNoRelay  = "relay-missing"
	CodeBusy     = "agent-settings-busy"
)

func unusable(path string, why any) error {
	return &engine.Error{Code: CodeSettings, Message: fmt.Sprintf("cannot use %s: %v", path, why), Hint: "it was left as it is; mend it and try again"}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// realPath follows links as far as they go, even to a file that is yet to be made.
func realPath(path string) string {
	const maxLinks = 40
	for range maxLinks {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		if parent := filepath.Dir(path); parent != path {
			path = filepath.Join(realPath(parent), filepath.Base(path))
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		if strings.HasPrefix(target, path+string(filepath.Separator)) {
			break // A link into itself.
		}
		path = target
	}
	return path
}

// slug keeps what every agent allows in a name.
func slug(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
}
