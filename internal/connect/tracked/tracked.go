// Package tracked tells whether git tracks a file, in a project or among a
// user's dotfiles. It runs nothing that a repository configures.
package tracked

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/paths"
	"github.com/tenterhook/tenterhook/nativehost"
)

// homeRepositories are where people keep a repository whose work tree is their
// home folder. No pattern enters Documents and its like, at which macOS would ask the user.
var homeRepositories = []string{
	"[^A-Z]*", "*.git", "Dot*", "[^A-Z]*/*.git", ".config/*", ".local/share/*",
	".config/yadm/repo.git", ".local/share/yadm/repo.git", ".config/vcsh/repo.d/*",
}

const gitTimeout = 5 * time.Second

// By returns the repository that tracks the file at a path or behind its links,
// or "" if none does. A repository that cannot be asked counts as tracking it.
func By(path, userHome string, env []string) string {
	file := edit.RealPath(path)
	// An outer repository can track files inside an inner one.
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		gitDir := filepath.Join(dir, ".git")
		if isRepository(gitDir) && lists(gitDir, dir, file, env) {
			return dir
		}
	}
	home := edit.RealPath(userHome)
	if userHome == "" || !paths.Within(home, file) {
		return ""
	}
	for _, pattern := range homeRepositories {
		matches, _ := fs.Glob(os.DirFS(home), pattern) // It fails only on a malformed pattern.
		for _, match := range matches {
			gitDir := filepath.Join(home, match)
			if hasIndex(gitDir) && mayCoverHome(gitDir, home, file) && lists(gitDir, home, file, env) {
				return gitDir
			}
		}
	}
	return ""
}

func hasIndex(gitDir string) bool {
	return edit.Exists(filepath.Join(gitDir, "index")) && edit.Exists(filepath.Join(gitDir, "HEAD"))
}

// isRepository also accepts the file that leads from a worktree or submodule to its repository.
func isRepository(gitDir string) bool {
	info, err := os.Stat(gitDir)
	return err == nil && (info.Mode().IsRegular() || hasIndex(gitDir))
}

// mayCoverHome rules out an ordinary clone, whose files lie beside its .git.
func mayCoverHome(gitDir, home, file string) bool {
	if filepath.Base(gitDir) != ".git" {
		return true
	}
	beside, _ := os.ReadDir(filepath.Dir(gitDir))
	config, _ := edit.ReadFile(filepath.Join(gitDir, "config"))
	namesWorkTree := strings.Contains(config.Text, "worktree =")
	return (len(beside) == 1 || namesWorkTree) && !edit.Exists(filepath.Join(filepath.Dir(gitDir), strings.TrimPrefix(file, home)))
}

// lists asks a repository's index, which needs no filter, hook or pager. That
// leaves the file monitor and the fetch of a missing object, and both are off.
func lists(gitDir, workTree, file string, env []string) bool {
	git, err := nativehost.LookPath("git", env)
	if err != nil {
		return true
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, git, "--git-dir="+gitDir, "--work-tree="+workTree, "--no-pager", "--literal-pathspecs",
		"-c", "core.fsmonitor=", "-c", "core.hooksPath="+os.DevNull, "ls-files", "--cached", "--", file)
	// Inside a git hook, git's own variables would point at another repository.
	command.Env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	command.Env = append(command.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_OPTIONAL_LOCKS=0")
	command.Dir, command.WaitDelay = workTree, time.Second
	listed, err := command.Output()
	return err != nil || len(listed) > 0
}

// MainWorktree is the folder of the repository that a project is a worktree of, or else the project.
func MainWorktree(project string) string {
	link, _ := edit.ReadFile(filepath.Join(project, ".git"))
	gitDir, isLink := strings.CutPrefix(strings.TrimSpace(link.Text), "gitdir: ")
	main, _, isWorktree := strings.Cut(gitDir, "/.git/worktrees/")
	if !isLink || !isWorktree {
		return project
	}
	if !filepath.IsAbs(main) {
		main = filepath.Join(project, main)
	}
	return edit.RealPath(filepath.FromSlash(main))
}
