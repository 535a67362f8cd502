package home

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/cespare/xxhash/v2"
)

const (
	// maxSocketPath is about the room that a socket's address has.
	maxSocketPath = 100
	socketSuffix  = ".sock"
	// maxViewLength bounds what View returns.
	maxViewLength = 13
)

// Socket is where the first server for a Tenterhook folder listens. A long
// folder's goes in /tmp.
func Socket(folder string) string {
	if path := filepath.Join(folder, "server"+socketSuffix); len(path) < maxSocketPath {
		return path
	}
	return InTmp(folder) + socketSuffix
}

// ViewSocket is where the server for a view listens if the server of another
// view has taken Socket.
func ViewSocket(folder, view string) string { return viewSocketPrefix(folder) + view + socketSuffix }

// ViewSockets lists every ViewSocket of a folder that exists.
func ViewSockets(folder string) (paths []string) {
	dir, prefix := filepath.Split(viewSocketPrefix(folder))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && strings.HasSuffix(entry.Name(), socketSuffix) {
			paths = append(paths, dir+entry.Name())
		}
	}
	return paths
}

func viewSocketPrefix(folder string) string {
	if prefix := filepath.Join(folder, "server-"); len(prefix)+maxViewLength+len(socketSuffix) < maxSocketPath {
		return prefix
	}
	return InTmp(folder) + "-"
}

// ShortNames is the user's folder for what needs a shorter path than the Tenterhook folder has.
func ShortNames() string { return fmt.Sprintf("/tmp/tenterhook-%d", os.Getuid()) }

// InTmp is the path in ShortNames that stands for a folder.
func InTmp(folder string) string {
	return fmt.Sprintf("%s/%016x", ShortNames(), xxhash.Sum64String(folder))
}
