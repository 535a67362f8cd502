//go:build unix

package policy

import "runtime"

// SystemFile is the policy that only an administrator can write. No flag or
// variable moves it.
func SystemFile() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/Tenterhook/" + FileName
	}
	return "/etc/tenterhook/" + FileName
}
