//go:build unix

package codecache

import (
	"io/fs"
	"os"
	"syscall"
)

func ownerOnly(info fs.FileInfo) bool {
	return info.Mode().Perm()&0o077 == 0 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}
