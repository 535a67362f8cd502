package edit

import "io/fs"

// keepOwner has nothing to do: a new file takes its folder's access rules.
func keepOwner(string, fs.FileInfo) error { return nil }
