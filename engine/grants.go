package engine

import (
	"cmp"
	"encoding/hex"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/engine/internal/policy"
	"github.com/tenterhook/tenterhook/engine/internal/store"
	"github.com/tenterhook/tenterhook/internal/paths"
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/nativehost"
)

// Where a module finds its folders.
const (
	guestPlugin    = "/plugin"
	guestData      = "/data"
	guestWorkspace = "/workspace"
)

// guardedNames hold what other programs execute or obey: git's hooks and
// configuration, and agents' settings.
var guardedNames = []string{".git", ".claude", ".claude.json", ".mcp.json", ".codex", ".agents", ".gemini", ".muse", ".cursor", ".copilot"}

// moduleOf names a hook's module, with no grants.
func moduleOf(declared *manifest.Hook, dir string, listing store.Listing) *job.Sandbox {
	file, _ := listing.Find(declared.Module)
	return &job.Sandbox{
		Module: filepath.Join(dir, declared.Module), SHA256: hex.EncodeToString(file.SHA256[:]),
		Memory: cmp.Or(declared.Permissions.Memory, manifest.DefaultMemory),
	}
}

func (d *delivery) moduleJob(t *task, options map[string]string, passed []string) (job.Job, error) {
	e, permissions := d.engine, t.Hook.Permissions
	sandbox := moduleOf(t.Hook, t.copy.dir, t.copy.listing)
	sandbox.Mounts = []job.Mount{{Guest: guestPlugin, Host: e.inRealHome(t.copy.dir)}}
	env := make([]string, 0, 16)
	for _, name := range passed {
		if value := nativehost.Getenv(d.request.Env, name); value != "" {
			env = setEnv(env, name, value)
		}
	}
	work := job.Job{
		Argv:    append([]string{guestPlugin + "/" + t.Hook.Module}, t.Hook.Args...),
		Env:     pluginEnv(env, t.version.Definition, manifest.Places{Root: guestPlugin, Data: guestData, Options: options}),
		Sandbox: sandbox,
	}
	if t.unapproved {
		return work, nil
	}
	if permissions.Data {
		data := e.dataDir(t.version)
		if err := os.MkdirAll(data, 0o700); err != nil {
			return work, err
		}
		sandbox.Mounts = append(sandbox.Mounts, job.Mount{Guest: guestData, Host: e.inRealHome(data), Writable: true})
	}
	if mount, granted := d.workspaceMount(permissions.Workspace); granted {
		sandbox.Mounts = append(sandbox.Mounts, mount)
	}
	sandbox.Origins = t.origins()
	return work, nil
}

// inRealHome spells a path in the engine's folder without links.
func (e *Engine) inRealHome(path string) string {
	return e.realHome() + strings.TrimPrefix(path, e.options.Home)
}

// workspaceMount shows the event's directory, unless that would expose the
// user's home or the Tenterhook folder.
func (d *delivery) workspaceMount(access manifest.WorkspaceAccess) (job.Mount, bool) {
	if access == manifest.WorkspaceNone || !filepath.IsAbs(d.cwd()) {
		return job.Mount{}, false
	}
	dir, err := filepath.EvalSymlinks(d.cwd())
	if err != nil || paths.WithinOnDisk(d.engine.realHome(), dir) || slices.ContainsFunc(systemFolders, func(folder string) bool { return paths.Within(folder, dir) }) {
		return job.Mount{}, false
	}
	homes := d.userHomes()
	if slices.ContainsFunc(homes, func(home string) bool { return paths.WithinOnDisk(dir, home) }) {
		return job.Mount{}, false
	}
	mount := job.Mount{Guest: guestWorkspace, Alias: filepath.ToSlash(filepath.Clean(d.cwd())), Host: dir, Hidden: []string{d.engine.realHome()}}
	if parent := d.engine.options.Parent; parent != "" {
		mount.Hidden = append(mount.Hidden, paths.Real(parent))
	}
	if access == manifest.WorkspaceWrite {
		mount.Writable, mount.Guarded, mount.GuardedNames = true, d.guardedPaths(dir, homes), guardedNames
		// A guarded name counts above the mount too, but the worktrees that an agent
		// keeps in its own folder are ordinary projects.
		for _, folder := range []string{".claude", ".codex"} {
			if strings.Contains(filepath.ToSlash(dir), "/"+folder+"/worktrees/") {
				mount.Guarded = append(mount.Guarded, filepath.Join(dir, folder))
				mount.GuardedNames = slices.DeleteFunc(slices.Clone(mount.GuardedNames), func(name string) bool { return name == folder })
			}
		}
	}
	return mount, true
}

// systemFolders show other processes' memory and environments as plain files.
var systemFolders = []string{"/proc", "/sys", "/dev"}

// userHomes asks the account too, since a project can set a hook's environment.
func (d *delivery) userHomes() (homes []string) {
	candidates := []string{nativehost.Getenv(d.request.Env, "HOME"), nativehost.Getenv(d.request.Env, "USERPROFILE")}
	if account, err := user.Current(); err == nil {
		candidates = append(candidates, account.HomeDir)
	}
	for _, home := range slices.Compact(slices.DeleteFunc(candidates, func(home string) bool { return home == "" })) {
		homes = append(homes, paths.Real(home))
	}
	return homes
}

func (d *delivery) guardedPaths(workspace string, homes []string) []string {
	guarded := append([]string{
		filepath.Dir(policy.SystemFile()), "/etc/claude-code", "/etc/codex", "/etc/gemini-cli",
		filepath.Join(workspace, ".github", "hooks"), filepath.Join(workspace, ".github", "copilot"),
	}, d.engine.options.Protected...)
	for _, home := range homes {
		guarded = append(guarded, filepath.Join(home, ".config", "muse"), filepath.Join(home, ".local", "share", "muse"))
		// A dotfiles repository holds agents' settings behind links.
		for _, settings := range []string{".claude/settings.json", ".codex/hooks.json", ".codex/config.toml", ".gemini/settings.json"} {
			guarded = append(guarded, filepath.Join(home, settings))
		}
	}
	for _, moved := range [][2]string{{"CLAUDE_CONFIG_DIR", ""}, {"CODEX_HOME", ""}, {"XDG_CONFIG_HOME", "muse"}, {"XDG_DATA_HOME", "muse"}} {
		if dir := nativehost.Getenv(d.request.Env, moved[0]); dir != "" {
			guarded = append(guarded, filepath.Join(dir, moved[1]))
		}
	}
	for i, path := range guarded {
		guarded[i] = paths.Real(path)
	}
	return guarded
}
