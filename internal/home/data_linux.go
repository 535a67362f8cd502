package home

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// dataFolder is xdg.DataHome. Loading that package reads a file and works out
// twenty other folders, which the relay would pay for at every event.
func dataFolder() string {
	user, chosen := cmp.Or(os.Getenv("HOME"), "/"), os.Getenv("XDG_DATA_HOME")
	for _, spelling := range []string{"~", "$HOME"} {
		if rest, found := strings.CutPrefix(chosen, spelling); found {
			return filepath.Join(user, rest)
		}
	}
	if filepath.IsAbs(chosen) {
		return chosen
	}
	return filepath.Join(user, ".local", "share")
}
