package nativehost

import (
	"errors"
	"strings"
)

// Shell returns the shell that runs a job's Script. That is bash where there is
// one, since published hooks use its syntax, and otherwise sh. On Windows it is
// the bash of Git for Windows.
func Shell(env []string) (string, error) {
	if onWindows {
		return windowsShell(env, isFile)
	}
	return firstProgram(env, "bash", "/bin/bash", "sh", "/bin/sh")
}

func firstProgram(env []string, shells ...string) (string, error) {
	for _, shell := range shells {
		if path, err := LookPath(shell, env); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no shell was found on PATH or in /bin; install bash")
}

// windowsShell chooses Git's bash. The first bash.exe on PATH is often the WSL
// launcher, which may have no distribution behind it and never sees Windows
// paths, so a bash counts only as part of a Git installation.
func windowsShell(env []string, exists func(path string) bool) (string, error) {
	get := func(name string) string {
		value, _ := platform{windows: true}.lookup(env, name)
		return value
	}
	var roots []string
	for entry := range strings.SplitSeq(get("PATH"), ";") {
		// Git puts its cmd, bin, usr\bin or mingw64\bin folder on PATH.
		dir := strings.TrimRight(strings.ReplaceAll(strings.Trim(entry, `"`), "/", `\`), `\`)
		roots = append(roots, windowsParent(dir), windowsParent(windowsParent(dir)))
		if strings.HasSuffix(strings.ToLower(dir), `\scoop\shims`) {
			roots = append(roots, windowsParent(dir)+`\apps\git\current`)
		}
	}
	drive, _, _ := strings.Cut(get("SystemRoot"), `\`)
	roots = append(roots, get("ProgramFiles")+`\Git`, get("LOCALAPPDATA")+`\Programs\Git`,
		drive+`\Program Files\Git`, drive+`\Program Files (x86)\Git`)
	for _, root := range roots {
		absolute := strings.HasPrefix(root, `\\`) || len(root) > 2 && root[1:3] == `:\`
		if absolute && exists(root+`\cmd\git.exe`) && exists(root+`\bin\bash.exe`) {
			return root + `\bin\bash.exe`, nil
		}
	}
	return "", errors.New("this hook needs Git's bash, and the WSL launcher cannot replace it; " +
		"install Git for Windows (winget install Git.Git)")
}

func windowsParent(path string) string { return path[:max(0, strings.LastIndex(path, `\`))] }
