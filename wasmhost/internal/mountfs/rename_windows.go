package mountfs

import (
	"io/fs"

	"github.com/tetratelabs/wazero/experimental/sys"
)

// copyPermissions does nothing: here a file has no mode, and takes its rights from its folder.
func copyPermissions(*place, fs.FileInfo) sys.Errno { return 0 }

func rename(source, target *place) error { return source.mount.root.Rename(source.rel, target.rel) }
