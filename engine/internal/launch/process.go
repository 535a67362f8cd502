package launch

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tenterhook/tenterhook/engine/internal/admission"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/nativehost"
)

func (l *Launcher) hookProcess(c *admission.Copy, caller Caller) (Prepared, error) {
	passed := c.Reach.Variables
	if c.Format() == manifest.Claude && c.Hook.Event == hook.SessionStart {
		passed = append(slices.Clip(passed), "CLAUDE_ENV_FILE")
	}
	prepared, _, err := l.process(c, caller, passed)
	if err != nil {
		return prepared, err
	}
	if caller.Session != "" {
		prepared.Env = setEnv(prepared.Env, "MUSE_SESSION_ID", caller.Session)
		prepared.Env = setEnv(prepared.Env, "MUSE_THREAD_ID", cmp.Or(caller.Subagent, caller.Session))
	}
	prepared.Dir = caller.Dir
	if _, missing := os.Stat(caller.Dir); missing != nil {
		// An agent that has deleted its own directory must still get past its
		// guards, and no other folder of the user's is safe to offer.
		prepared.Dir = filepath.Join(l.home, "nowhere")
		return prepared, makeFolder(prepared.Dir)
	}
	return prepared, nil
}

// Server prepares a stdio MCP server.
func (l *Launcher) Server(c *admission.Copy, caller Caller) (job.Job, error) {
	prepared, at, err := l.process(c, caller, c.Reach.Variables)
	if err := cmp.Or(err, prepared.Handicap); err != nil {
		return job.Job{}, err
	}
	server, plugin := c.MCPServer, c.Version.Definition
	work := prepared.Job
	work.Env = slices.Clone(work.Env) // Placeholders go on reading the variables that were passed.
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		work.Env = setEnv(work.Env, name, plugin.Expand(server.Env[name], at))
	}
	work.Dir = cmp.Or(plugin.Expand(server.Dir, at), caller.Dir)
	if server.Dir != "" && !filepath.IsAbs(work.Dir) {
		work.Dir = filepath.Join(at.Root, work.Dir)
	}
	return work, nil
}

// process prepares what a hook's and a server's process have in common, and
// returns what its placeholders stand for.
func (l *Launcher) process(c *admission.Copy, caller Caller, passed []string) (Prepared, manifest.Places, error) {
	plugin := c.Version.Definition
	root, err := l.WorkDir(c.Version, caller.Asked)
	if err != nil {
		return Prepared{}, manifest.Places{}, cannotPrepare(err)
	}
	at := manifest.Places{Root: root, Data: l.DataDir(c.Version), Project: caller.Project(), Options: c.Options}

	env := pluginEnv(nativehost.Environment(caller.Env, passed...), plugin, at)
	if plugin.Format.Contract().ProjectDir {
		env = setEnv(env, "CLAUDE_PROJECT_DIR", at.Project)
	}
	at.Getenv = func(name string) string { return nativehost.Getenv(env, name) }

	prepared := Prepared{Job: job.Job{Env: env}}
	prepared.Argv, prepared.Script = plugin.Launch(c.Process(), at)
	if plugin.Format == manifest.Muse {
		prepared.Handicap = makeFolder(filepath.Dir(at.Data)) // Muse leaves making the data folder to the plugin.
	} else {
		prepared.Handicap = makeFolder(at.Data)
	}
	return prepared, at, nil
}
