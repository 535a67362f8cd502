package engine

import (
	"os"
	"path/filepath"
	"time"
)

// stampEvery keeps all but one event a minute from writing.
const stampEvery = time.Minute

func (e *Engine) stampOf(agent Agent) string {
	return filepath.Join(e.options.Home, "seen-"+string(agent))
}

// LastEvent is when an agent last delivered an event, whether or not a hook
// matched, to within a minute. It is zero if the agent never has.
func (e *Engine) LastEvent(agent Agent) time.Time {
	info, err := os.Stat(e.stampOf(agent))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// ForgetEvents makes LastEvent zero until the agent's next event.
func (e *Engine) ForgetEvents(agent Agent) { _ = os.Remove(e.stampOf(agent)) }

// stamp notes an event. It fails quietly, and creates no Tenterhook folder.
func (e *Engine) stamp(agent Agent) {
	if agent == "" || time.Since(e.LastEvent(agent)).Abs() < stampEvery {
		return
	}
	if os.WriteFile(e.stampOf(agent), []byte{'\n'}, 0o600) == nil && e.options.OnAgent != nil {
		e.background.Go(func() { e.options.OnAgent(e) })
	}
}
