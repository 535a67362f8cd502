//go:build e2e

package e2e

import (
	"maps"
	"os"

	"github.com/tenterhook/tenterhook/internal/fixture"
)

// twoStepPlugin runs one script as a session starts, and another at its prompt.
// The line that the second prints goes to the model.
func twoStepPlugin(start, prompt string) fixture.Files {
	const answer = `{"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "%s"}}`
	return fixture.Files{
		".claude-plugin/plugin.json": `{"name": "steps", "version": "1.0.0"}`,
		"hooks/hooks.json": encode(object{"hooks": hookGroups(
			userHook{event: "SessionStart", command: `sh "${CLAUDE_PLUGIN_ROOT}/start.sh"`},
			userHook{event: "UserPromptSubmit", command: `printf '` + answer + `' "$(sh "${CLAUDE_PLUGIN_ROOT}/prompt.sh")"`},
		)}),
		"start.sh": start, "prompt.sh": prompt,
	}
}

func withFiles(files, more fixture.Files) fixture.Files {
	maps.Copy(files, more)
	return files
}

// commitRepository makes a repository of a folder.
func (r *rig) commitRepository(dir string, initOptions ...string) {
	r.must(append([]string{"git", "-C", dir, "init", "-q"}, initOptions...)...)
	r.must("git", "-C", dir, "add", ".")
	r.must("git", "-C", dir, "-c", "user.name=e2e", "-c", "user.email=e2e@example.com", "commit", "-qm", "first")
}

// installListed has Claude Code install the plugin "steps" from a marketplace in a folder.
func (r *rig) installListed(market string, source any) {
	catalogue := object{"name": "port", "owner": object{"name": "e2e"}, "plugins": []object{{"name": "steps", "source": source}}}
	fixture.Write(r.t, market, fixture.Files{".claude-plugin/marketplace.json": encode(catalogue)})
	r.must(r.argv("plugin", "marketplace", "add", market)...)
	r.must(r.argv("plugin", "install", "steps@port")...)
}

// loadsLibrary is a plugin whose hooks run a script that is not in its own folder of the source.
func loadsLibrary() fixture.Files {
	return twoStepPlugin("", `sh "$CLAUDE_PLUGIN_ROOT/lib/say.sh"`)
}

var library = fixture.Files{"say.sh": "echo the library ran"}

// installFromGit installs a plugin whose library is a submodule, in repositories of one object format.
func installFromGit(objectFormat string) func(*rig) {
	return func(r *rig) {
		fixture.Write(r.t, r.user, fixture.Files{".gitconfig": "[protocol \"file\"]\nallow = always\n"})
		fixture.Write(r.t, r.root+"/lib", library)
		r.commitRepository(r.root+"/lib", objectFormat)
		plugin := r.root + "/steps"
		fixture.Write(r.t, plugin, loadsLibrary())
		r.must("git", "-C", plugin, "init", "-q", objectFormat)
		r.must("git", "-C", plugin, "submodule", "add", "../lib", "lib")
		r.commitRepository(plugin, objectFormat)
		r.installListed(r.root+"/market", object{"source": "url", "url": "file://" + plugin})
	}
}

var _ = rows(
	row{
		name: "a plugin sets itself up", agents: []agent{claude},
		plugin: withFiles(twoStepPlugin(
			`cd "$CLAUDE_PLUGIN_ROOT" && mkdir -p node_modules/dep && echo installed > node_modules/dep/state && chmod +x tool.sh`,
			`"$CLAUDE_PLUGIN_ROOT/tool.sh"; cp "$CLAUDE_PLUGIN_ROOT/template.md" notes.md; ls -l notes.md | cut -c1-10 > mode`,
		), fixture.Files{
			"tool.sh": `echo "the dependency is $(cat "$CLAUDE_PLUGIN_ROOT/node_modules/dep/state")"`, "template.md": "notes",
		}),
		fired: evidence{heard: []string{"the dependency is installed"}, files: fixture.Files{"mode": "-rw-r--r--"}},
	},
	row{
		name: "a hook edits its own package", agents: []agent{claude},
		plugin: withFiles(
			twoStepPlugin(`echo edited > "$CLAUDE_PLUGIN_ROOT/state"`, `echo "the state is $(cat "$CLAUDE_PLUGIN_ROOT/state")"`),
			fixture.Files{"state": "approved"},
		),
		differences: []difference{{
			documented: "A hook changes or deletes a file of its own package", pattern: `the state is \w+`,
			alone: evidence{heard: []string{"the state is edited"}}, adopted: evidence{heard: []string{"the state is approved"}},
		}},
	},
	row{
		name: "a script in a submodule", agents: []agent{claude}, prepare: installFromGit("--object-format=sha1"),
		fired: evidence{heard: []string{"the library ran"}},
	},
	row{
		name: "a repository with SHA-256", agents: []agent{claude}, prepare: installFromGit("--object-format=sha256"),
		fired: evidence{heard: []string{"the library ran"}},
	},
	row{
		name: "a link to a shared folder", agents: []agent{claude},
		prepare: func(r *rig) {
			market := r.root + "/market"
			fixture.Write(r.t, market+"/steps", loadsLibrary())
			fixture.Write(r.t, market+"/shared", library)
			if err := os.Symlink("../shared", market+"/steps/lib"); err != nil {
				r.t.Fatal(err)
			}
			r.installListed(market, "./steps")
		},
		fired: evidence{heard: []string{"the library ran"}},
	},
)
