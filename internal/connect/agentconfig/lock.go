package agentconfig

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/engine"
)

// CodeBusy is the code of an [engine.Error] about a lock that another program holds.
const CodeBusy = "agent-settings-busy"

const (
	lockWait = 30 * time.Second
	// lapseLockWait is short, because an agent is waiting for its answer.
	lapseLockWait = time.Second
	// lapseLockFile is in the agent's folder.
	lapseLockFile = "tenterhook.lock"
)

// Locked runs work while no other process or goroutine changes an agent's files.
// The Tenterhook folder must exist.
func Locked(home string, work func() error) error {
	return withLock(filepath.Join(home, "agents.lock"), lockWait, work)
}

// LockedInLapse is Locked for one agent whose Tenterhook folder, and so the usual lock, is gone.
func LockedInLapse(at Place, work func() error) error {
	return withLock(filepath.Join(at.Dir, lapseLockFile), lapseLockWait, work)
}

func removeLapseLock(config *Config) { _ = os.Remove(filepath.Join(config.Dir, lapseLockFile)) }

func withLock(path string, wait time.Duration, work func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	lock := flock.New(path)
	_, err := lock.TryLockContext(ctx, 5*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return &engine.Error{Code: CodeBusy, Message: "another program holds " + path, Hint: "wait for the other tenter to finish"}
	}
	if err != nil {
		return edit.Unusable(path, err)
	}
	defer lock.Close()
	return work()
}
