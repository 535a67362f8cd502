package paths

import (
	"os"
	"path/filepath"
)

// GitRoot is the top of the worktree that holds a folder, or "".
func GitRoot(dir string) string {
	if dir == "" {
		return ""
	}
	for dir = Real(dir); ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}
