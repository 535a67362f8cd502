package server

import (
	"context"
	"errors"

	"github.com/tenterhook/tenterhook/internal/engine"
)

// Serve fails: on Windows a socket does not tell which user is at its other end.
func Serve(context.Context, *engine.Engine, Options) error {
	return errors.New(`there is no resident server on Windows; the relay answers through "tenter dispatch"`)
}

// Stop reports that there is no server.
func Stop(string) (bool, error) { return false, nil }
