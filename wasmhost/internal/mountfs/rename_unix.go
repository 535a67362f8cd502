//go:build unix

package mountfs

import "golang.org/x/sys/unix"

// rename works between the two open folders. Root.Rename would walk both paths
// again, following links, and will not replace an empty folder.
func rename(source, target *place) error {
	from, err := source.dir.Open(".")
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := target.dir.Open(".")
	if err != nil {
		return err
	}
	defer to.Close()
	return unix.Renameat(int(from.Fd()), source.name, int(to.Fd()), target.name)
}
