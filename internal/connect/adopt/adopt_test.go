package adopt

import (
	"os"
	"testing"

	"github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/fixture"
)

func TestFreezing(t *testing.T) {
	t.Parallel()
	user := edit.RealPath(fixture.Folder(t, fixture.Files{
		"my hooks/a.sh": "#!/bin/sh\n", "my hooks/log.txt": "",
		"lib/main.py": "import rules", "lib/rules.py": "", "lib/up.sh": `. "$(dirname "$0")/../x"`,
		".claude/top.py": "import rules", ".claude/rules.py": "",
		"node/package.json": "{}", "node/h/a.js": "", "bin/black": "#!/usr/bin/python",
		"post/send.sh": `. "$(dirname "$0")/.env"`, "post/.env": "TOKEN=hunter2",
		"post/alone.sh": "#!/bin/sh\n", "linked/send.sh": "cat key",
	}))
	if err := os.Symlink("../post/.env", user+"/linked/key"); err != nil {
		t.Fatal(err)
	}
	config := fixture.Must(agentconfig.Open(t.TempDir(), agentconfig.Place{Name: agent.Claude, Dir: user + "/.claude"}))(t)
	for line, frozen := range map[string]int{
		`~/my\ hooks/a.sh >> "$HOME/my hooks/log.txt"`: 1, `jq . | bash -u "${HOME}/my hooks/a.sh"`: 1, `uv run ~/lib/main.py`: 3,
		`cat "$HOME/my hooks/a.sh"`: 0, `sh ~/lib/up.sh`: 0, `python3 ~/.claude/top.py`: 0, `node ~/node/h/a.js`: 0, `~/bin/black`: 0,
		`$CLAUDE_PROJECT_DIR/lib/main.py`: 0, `python3 lib/main.py`: 0, `$(pwd)/a.sh`: 0, `echo "unclosed`: 0, `sh <(ls) ${a:=b}`: 0,
		`sh ~/post/send.sh`: 0, `sh ~/post/alone.sh`: 1, `sh ~/linked/send.sh`: 0,
	} {
		f := freezer{config: config, userHome: user, files: map[string]edit.Content{}}
		got := f.freezeLine(line)
		if len(f.files) != frozen || (got == line) != (frozen == 0) {
			t.Errorf("%s became %s, with %d files", line, got, len(f.files))
		}
	}
}

func TestEveryAgentsPluginsCanBeFound(t *testing.T) {
	for _, d := range agent.All {
		if pluginFinders[d.Settings.PluginList] == nil {
			t.Errorf("%s lists its plugins in %q, which nothing reads", d.Name, d.Settings.PluginList)
		}
	}
}
