//go:build !linux

package store

import "os"

// syncPlan syncs each file, since only Linux can sync one disk in one call.
func syncPlan(int) (each func(*os.File) error, all func(dir string) error) {
	return (*os.File).Sync, func(string) error { return nil }
}
