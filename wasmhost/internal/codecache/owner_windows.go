package codecache

import "io/fs"

// ownerOnly holds on Windows, where a folder inherits the access list of the
// user's profile and has no mode to check.
func ownerOnly(fs.FileInfo) bool { return true }
