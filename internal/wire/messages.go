package wire

import (
	"github.com/tenterhook/tenterhook/job"
)

// Hello opens every connection.
type Hello struct{ Protocol, Build string }

// Call is one event, with what is known of its caller.
type Call struct {
	// Expects is the only server that may start it.
	Expects Hello
	Agent   string
	// Deadline, in Unix nanoseconds, is when hooks must give up. Zero is never.
	Deadline int64
	Env      []string
	// Unread counts the bytes past the limit that followed Payload.
	Unread  int64
	Payload []byte
}

// Run asks the relay to run a process hook.
type Run struct {
	ID int
	// SameStdin spares sending the Call's payload back.
	SameStdin bool
	Job       job.Job
}

// Ran answers the Run with the same ID.
type Ran struct {
	ID      int
	Outcome job.Outcome
}

// Reply is what the relay prints.
type Reply struct {
	// Fault is why there is no answer. The relay then exits 1.
	Fault string
	// Deferred is whether async hooks wait to be handed to a detached tenter.
	Deferred bool
	Answer   []byte
}

type (
	// Ping says that the server is still at work.
	Ping struct{}
	// Cancel asks the server to end the Call's hooks and reply.
	Cancel struct{}
	// Stop takes the place of a Call, and asks the server to finish its work and exit.
	Stop struct{}
)

func (*Hello) kind() byte  { return 'H' }
func (*Call) kind() byte   { return 'C' }
func (*Run) kind() byte    { return 'J' }
func (*Ran) kind() byte    { return 'O' }
func (*Reply) kind() byte  { return 'R' }
func (*Ping) kind() byte   { return 'P' }
func (*Cancel) kind() byte { return 'X' }
func (*Stop) kind() byte   { return 'S' }

func newMessage(kind byte) Message {
	for _, message := range [...]Message{&Hello{}, &Call{}, &Run{}, &Ran{}, &Reply{}, &Ping{}, &Cancel{}, &Stop{}} {
		if message.kind() == kind {
			return message
		}
	}
	return nil
}

func (m *Hello) fields(c *codec) {
	text(c, &m.Protocol)
	text(c, &m.Build)
}

func (m *Call) fields(c *codec) {
	m.Expects.fields(c)
	text(c, &m.Agent)
	number(c, &m.Deadline)
	list(c, &m.Env, text)
	number(c, &m.Unread)
	c.rest(&m.Payload)
}

func (m *Run) fields(c *codec) {
	number(c, &m.ID)
	c.flag(&m.SameStdin)
	jobFields(c, &m.Job)
}

func (m *Ran) fields(c *codec) {
	number(c, &m.ID)
	outcomeFields(c, &m.Outcome)
}

func (m *Reply) fields(c *codec) {
	text(c, &m.Fault)
	c.flag(&m.Deferred)
	c.rest(&m.Answer)
}

func (*Ping) fields(*codec)   {}
func (*Cancel) fields(*codec) {}
func (*Stop) fields(*codec)   {}
