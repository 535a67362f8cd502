package server

import "time"

// Options configure Serve.
type Options struct {
	// Build is what relays compare with the tenter program beside them.
	Build string
	// Idle is how long the server waits for an event before it exits.
	Idle time.Duration
	// Ready, when set, is told the socket's path once it takes events.
	Ready func(socket string)
}
