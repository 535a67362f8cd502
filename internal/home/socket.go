package home

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tenterhook/tenterhook/internal/paths"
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
	return paths.InTmp(folder) + socketSuffix
}

// ViewSocket is where the server for a view listens if the server of another
// view has taken Socket.
func ViewSocket(folder, view string) string { return viewSocketPrefix(folder) + view + socketSuffix }

// ViewSockets lists every ViewSocket of a folder that exists.
func ViewSockets(folder string) (sockets []string) {
	dir, prefix := filepath.Split(viewSocketPrefix(folder))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && strings.HasSuffix(entry.Name(), socketSuffix) {
			sockets = append(sockets, dir+entry.Name())
		}
	}
	return sockets
}

func viewSocketPrefix(folder string) string {
	if prefix := filepath.Join(folder, "server-"); len(prefix)+maxViewLength+len(socketSuffix) < maxSocketPath {
		return prefix
	}
	return paths.InTmp(folder) + "-"
}
