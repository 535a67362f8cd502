package relay

import (
	"os"
	"path/filepath"
	"time"

	"github.com/tenterhook/tenterhook/internal/home"
)

const (
	// settledAfter is how long after its last change an installation counts as over.
	settledAfter = 3 * time.Second
	// maxInstallation bounds the wait for one that never settles.
	maxInstallation = 15 * time.Second
)

// startTenter calls start with the path of tenter until it succeeds; when start
// fails, it must have started nothing. While tenter is being replaced, the file
// is in turn missing, incomplete, busy and not executable. That is waited out.
func startTenter(start func(program string) error) error {
	program, began := home.Program(home.CLI), time.Now()
	for {
		_, err := home.Build(program)
		if err == nil {
			err = start(program)
		}
		installing := err != nil && (changedLately(program) || changedLately(filepath.Dir(program)))
		if !installing || time.Since(began) > maxInstallation {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func changedLately(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < settledAfter
}
