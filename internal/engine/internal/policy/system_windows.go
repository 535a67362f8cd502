package policy

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// SystemFile is the policy that only an administrator can write. No flag or
// variable moves it.
func SystemFile() string {
	folder, err := windows.KnownFolderPath(windows.FOLDERID_ProgramFiles, 0)
	if err != nil {
		folder = `C:\Program Files`
	}
	return filepath.Join(folder, "Tenterhook", FileName)
}
