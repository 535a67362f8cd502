package agent_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/agent"
)

// isGuarded reports whether a path is one of the guarded ones, or lies in one.
func isGuarded(guarded []string, path string) bool {
	const separator = string(filepath.Separator)
	return slices.ContainsFunc(guarded, func(above string) bool { return strings.HasPrefix(path+separator, above+separator) })
}

func TestEveryAgentsFilesAreGuarded(t *testing.T) {
	root := t.TempDir()
	env := map[string]string{"CODEX_HOME": "relative"}
	for _, name := range []string{
		"CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "GEMINI_CLI_SYSTEM_SETTINGS_PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "COPILOT_HOME",
	} {
		env[name] = filepath.Join(root, name)
	}
	workspace := filepath.Join(root, "project")
	guarded := agent.GuardedPaths(func(name string) string { return env[name] }, []string{filepath.Join(root, "home")}, workspace)
	for path, want := range map[string]bool{
		"CLAUDE_CONFIG_DIR/plugins/a": true, "project/relative/hooks.json": true, "GEMINI_CLI_HOME/.gemini/settings.json": true,
		"GEMINI_CLI_SYSTEM_SETTINGS_PATH": true, "XDG_CONFIG_HOME/muse/settings.json": true, "XDG_DATA_HOME/muse/plugins": true,
		"COPILOT_HOME/hooks": true, "home/.config/muse/settings.json": true, "home/.local/share/muse/plugins": true,
		"home/.cursor/hooks.json": true, "project/.github/hooks/a.json": true, "project/.github/copilot/settings.json": true,
		"project/main.go": false, "project/.github/README.md": false, "GEMINI_CLI_HOME/notes": false, "XDG_CONFIG_HOME/other": false,
	} {
		if got := isGuarded(guarded, filepath.Join(root, path)); got != want {
			t.Errorf("%s: guarded is %v, want %v", path, got, want)
		}
	}
	// The caller follows links only in the paths that are listed.
	for _, file := range []string{".claude/settings.json", ".codex/hooks.json", ".codex/config.toml", ".gemini/settings.json"} {
		if !slices.Contains(guarded, filepath.Join(root, "home", file)) {
			t.Errorf("~/%s is not listed itself, in %q", file, guarded)
		}
	}
	names := agent.GuardedNames(workspace)
	for _, name := range strings.Fields(".git .claude .claude.json .mcp.json .codex .agents .gemini .muse .cursor .copilot") {
		if !slices.Contains(names, name) {
			t.Errorf("the name %s is not among %q", name, names)
		}
	}
}

func TestAnAgentsWorktreeIsAnOrdinaryProject(t *testing.T) {
	home := t.TempDir()
	for folder, workspace := range map[string]string{".claude": "project/.claude/worktrees/a", ".codex": ".codex/worktrees/1/project"} {
		workspace = filepath.Join(home, workspace)
		guarded := agent.GuardedPaths(func(string) string { return "" }, []string{home}, workspace)
		if isGuarded(guarded, filepath.Join(workspace, "main.go")) || slices.Contains(agent.GuardedNames(workspace), folder) {
			t.Errorf("nothing can be written in %s", workspace)
		}
		if !isGuarded(guarded, filepath.Join(workspace, folder, "hooks.json")) {
			t.Errorf("the worktree's own %s is not among %q", folder, guarded)
		}
	}
}
