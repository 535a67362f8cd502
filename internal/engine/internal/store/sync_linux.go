package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// syncPlan chooses how to put a new package on disk. One sync of the whole
// disk beats thousands of small ones, but it also waits for other programs'
// writes, so a small package syncs its own files.
func syncPlan(files int) (each func(*os.File) error, all func(dir string) error) {
	if files <= 32 {
		return (*os.File).Sync, func(string) error { return nil }
	}
	return func(*os.File) error { return nil }, func(dir string) error {
		folder, err := os.Open(dir)
		if err != nil {
			return err
		}
		defer folder.Close()
		return unix.Syncfs(int(folder.Fd()))
	}
}
