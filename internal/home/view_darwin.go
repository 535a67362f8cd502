package home

import "golang.org/x/sys/unix"

// appendSandbox adds the root folder. macOS has no namespaces, and does not tell
// a process which sandbox profile it is under.
func appendSandbox(facts []byte) ([]byte, error) {
	var root unix.Stat_t
	err := unix.Stat("/", &root)
	return appendNumbers(facts, uint64(root.Dev), root.Ino), err
}
