package wire

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"
)

// maxPayload is twice the largest that any hook takes. Of a longer payload only
// the start is kept, which is enough to say which guards did not get to judge.
const maxPayload = 32 << 20

// Flags are the flags that the relay and "tenter dispatch" share.
type Flags struct {
	Agent        string
	AgentTimeout time.Duration
}

// Register declares the flags in a set.
func (f *Flags) Register(set *flag.FlagSet) {
	set.StringVar(&f.Agent, "agent", "", "answer in the dialect of this `agent`: claude, codex, gemini or muse")
	set.DurationVar(&f.AgentTimeout, "agent-timeout", 0, "the agent's own time `limit`; the answer comes two seconds before it")
}

// Args spells the flags for another program, with the home that was chosen.
func (f Flags) Args(home string) []string {
	return []string{"dispatch", "--home", home, "--agent", f.Agent, "--agent-timeout", f.AgentTimeout.String()}
}

// ReadCall reads a payload and makes this process's Call of it.
func (f Flags) ReadCall(stdin io.Reader, began time.Time) (*Call, error) {
	call := &Call{Agent: f.Agent, Env: os.Environ()}
	if f.AgentTimeout > 0 {
		call.Deadline = began.Add(f.AgentTimeout - min(2*time.Second, f.AgentTimeout/2)).UnixNano()
	}
	var err error
	if call.Payload, err = readPayload(stdin); err == nil && len(call.Payload) == maxPayload {
		// An agent that cannot finish writing may not read the answer.
		call.Unread, err = io.Copy(io.Discard, io.LimitReader(stdin, 1<<30))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the payload: %w", err)
	}
	return call, nil
}

// readPayload grows its buffer in a few large steps. Pages that are never
// filled cost nothing, while io.ReadAll would touch a large payload twice.
func readPayload(stdin io.Reader) (payload []byte, err error) {
	for size := 4 << 10; len(payload) < maxPayload && err == nil; size *= 16 {
		larger := make([]byte, min(size, maxPayload))
		filled := copy(larger, payload)
		var n int
		n, err = io.ReadFull(stdin, larger[filled:])
		payload = larger[:filled+n]
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return payload, err
}
