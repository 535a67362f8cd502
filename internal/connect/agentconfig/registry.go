package agentconfig

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
)

// CodeBusy is the code of an [engine.Error] about a lock that another program holds.
const CodeBusy = "agent-settings-busy"

// placesFile, in the Tenterhook folder, lists the agents' folders that have a record.
const placesFile = "agents.json"

func Registered(home string) (places map[string]Place, err error) {
	places = map[string]Place{}
	return places, load(filepath.Join(home, placesFile), &places)
}

func (config *Config) register(wanted bool) error {
	was, err := Registered(config.Home)
	if err != nil || was == nil {
		was = map[string]Place{} // Connecting each agent again rebuilds it.
	}
	places, path := maps.Clone(was), filepath.Join(config.Home, placesFile)
	if places[config.Dir] = config.Place; !wanted {
		delete(places, config.Dir)
	}
	switch {
	case maps.Equal(places, was):
		return nil
	case len(places) == 0:
		return os.Remove(path)
	}
	return edit.WriteFile(path, edit.Indented(places), 0o600)
}

const lockWait = 30 * time.Second

// Locked runs work while no other process or goroutine changes an agent's files.
func Locked(home string, work func() error) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(home, "agents.lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return &engine.Error{Code: CodeBusy, Message: fmt.Sprintf("cannot lock %s: %v", lock.Path(), err), Hint: "wait for the other tenter to finish"}
	}
	defer lock.Close()
	return work()
}
