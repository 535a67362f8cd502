package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/nativehost"
)

// jobFor turns a hook into work for a host, all but its stdin.
func (d *delivery) jobFor(t *task) (work job.Job, err error) {
	options, err := t.options()
	if err != nil {
		return work, err
	}
	var passed []string
	if !t.unapproved {
		passed = slices.Concat(t.Hook.Permissions.Env, t.terms.Env)
	}
	if t.Hook.Runtime() == manifest.RuntimeModule {
		work, err = d.moduleJob(t, options, passed)
	} else {
		work, err = d.processJob(t, options, passed)
	}
	// Agents name the folder with a flag, and a project can set the variable.
	if slices.Contains(passed, "TENTER_HOME") {
		work.Env = setEnv(work.Env, "TENTER_HOME", d.engine.options.Home)
	}
	work.Timeout, work.OutputLimit = t.Hook.Timeout, t.version.Definition.Format.Contract().OutputLimit
	return work, err
}

// options gives the plugin's options their values, or names one that is missing.
func (t *task) options() (map[string]string, error) {
	values := optionsIn(t.record, t.version)
	for _, option := range t.version.Definition.Options {
		switch {
		case t.unapproved && option.Sensitive:
			delete(values, option.ID)
		case option.Required && values[option.ID] == "":
			return nil, fmt.Errorf(`its option %s is not set; run "tenter config %s %s VALUE"`, option.ID, t.Plugin, option.ID)
		}
	}
	return values, nil
}

func (d *delivery) processJob(t *task, options map[string]string, passed []string) (job.Job, error) {
	if t.version.Definition.Format == manifest.Claude && d.event.Spec.Event == hook.SessionStart {
		passed = append(passed, "CLAUDE_ENV_FILE")
	}
	work, _, err := d.engine.launch(t, t.Hook.Process, manifest.Places{Project: d.projectDir(), Options: options}, nativehost.Environment(d.request.Env, passed...))
	if session := d.event.Session; session != "" {
		work.Env = setEnv(setEnv(work.Env, "MUSE_SESSION_ID", session), "MUSE_THREAD_ID", cmp.Or(d.event.Subagent, session))
	}
	work.Dir = d.cwd()
	if _, missing := os.Stat(work.Dir); missing != nil && err == nil {
		// An agent that has deleted its own directory must still get past its
		// guards, and no other folder of the user's is safe to offer.
		work.Dir = filepath.Join(d.engine.options.Home, "nowhere")
		err = os.MkdirAll(work.Dir, 0o700)
	}
	return work, err
}

// errNoRunDir marks a fault of ours, and gives the way out of it.
var errNoRunDir = errors.New("check that the folder is writable and that its disk has room")

// launch prepares a hook's or a server's process, and completes its places.
func (e *Engine) launch(t *task, process manifest.Process, at manifest.Places, env []string) (work job.Job, _ manifest.Places, err error) {
	plugin := t.version.Definition
	at.Data = e.dataDir(t.version)
	at.Root, err = e.store.RunDir(t.version.Digest, plugin)
	if err != nil {
		return work, at, fmt.Errorf("%w; %w", err, errNoRunDir)
	}
	// Python would otherwise write its caches into the package.
	work.Env = setEnv(pluginEnv(env, plugin, at), "PYTHONDONTWRITEBYTECODE", "1")
	if plugin.Format.Contract().ProjectDir {
		work.Env = setEnv(work.Env, "CLAUDE_PROJECT_DIR", at.Project)
	}
	allowed := work.Env
	at.Getenv = func(name string) string { return nativehost.Getenv(allowed, name) }
	work.Argv, work.Script = plugin.Launch(process, at)
	// Muse leaves making the data folder to the plugin.
	if plugin.Format == manifest.Muse {
		return work, at, os.MkdirAll(filepath.Dir(at.Data), 0o700)
	}
	return work, at, os.MkdirAll(at.Data, 0o700)
}

// pluginEnv adds the variables that every hook gets, under each host's names.
func pluginEnv(env []string, plugin *manifest.Plugin, at manifest.Places) []string {
	for _, group := range [...]struct {
		value string
		names []string
	}{
		{plugin.ID, []string{"TENTER_PLUGIN_ID", "MUSE_PLUGIN_ID"}},
		{at.Root, []string{"TENTER_PLUGIN_ROOT", "MUSE_PLUGIN_ROOT", "PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"}},
		{at.Data, []string{"TENTER_PLUGIN_DATA", "MUSE_PLUGIN_DATA_DIR", "PLUGIN_DATA", "CLAUDE_PLUGIN_DATA"}},
	} {
		for _, name := range group.names {
			env = setEnv(env, name, group.value)
		}
	}
	for _, option := range plugin.Options {
		if value := at.Options[option.ID]; value != "" {
			env = setEnv(env, plugin.OptionVariable(option.ID), value)
		}
	}
	return env
}

func setEnv(env []string, name, value string) []string {
	entry := name + "=" + value
	if i := slices.IndexFunc(env, func(old string) bool { return strings.HasPrefix(old, entry[:len(name)+1]) }); i >= 0 {
		env[i] = entry
		return env
	}
	return append(env, entry)
}
