package agentconfig

import "slices"

// Lapse is noted in the record when an event finds that the Tenterhook folder is
// gone, or has lost what the agent depends on. It ends when the folder is back,
// or when the user connects or disconnects the agent.
type Lapse struct {
	// Plugins are the adopted copies that were in use. Their originals have been put back.
	Plugins []string `json:"plugins,omitempty"`
	// Guards are those of the Plugins that have a guard.
	Guards []string `json:"guards,omitempty"`
	// Guarded lists the sessions that read the agent's settings after the originals were back.
	Guarded []string `json:"guarded_sessions,omitempty"`
	// NextIsGuarded is set between the end of a session and the start of the next
	// one in the same process, which does not read the settings again.
	NextIsGuarded *bool `json:"next_is_guarded,omitempty"`
}

func (l *Lapse) clone() *Lapse {
	if l == nil {
		return nil
	}
	return &Lapse{slices.Clone(l.Plugins), slices.Clone(l.Guards), slices.Clone(l.Guarded), l.NextIsGuarded}
}
