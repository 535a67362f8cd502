//go:build unix

package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/wire"
	"github.com/tenterhook/tenterhook/job"
)

// caller is one relay with one event. It is also the job.Host of that event's
// process hooks, since the server itself starts none.
type caller struct {
	conn *wire.Conn
	call *wire.Call

	mu sync.Mutex
	// running holds, by id, where each process hook's outcome goes.
	running []chan job.Outcome
}

func newCaller(conn *wire.Conn, call *wire.Call) *caller { return &caller{conn: conn, call: call} }

func (c *caller) serve(e *engine.Engine) *wire.Reply {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		defer cancel()
		c.listen()
	}()
	var ping atomic.Pointer[time.Timer]
	ping.Store(time.AfterFunc(wire.PingEvery, func() {
		if ctx.Err() == nil && c.conn.Send(&wire.Ping{}) == nil {
			ping.Load().Reset(wire.PingEvery)
		}
	}))
	defer ping.Load().Stop()
	return Answer(ctx, e, c.call, engine.Request{Processes: c, Background: engine.DeferBackground})
}

// listen returns when the relay has gone away or cancelled.
func (c *caller) listen() {
	for {
		message, _ := c.conn.Receive()
		ran, ok := message.(*wire.Ran)
		if !ok {
			return
		}
		c.mu.Lock()
		if ran.ID >= 0 && ran.ID < len(c.running) && c.running[ran.ID] != nil {
			c.running[ran.ID] <- ran.Outcome
			c.running[ran.ID] = nil
		}
		c.mu.Unlock()
	}
}

// Run has the relay run a process. The relay enforces the timeout, and kills
// whatever is still running when it gets the reply.
func (c *caller) Run(ctx context.Context, work job.Job) job.Outcome {
	began, outcome := time.Now(), make(chan job.Outcome, 1)
	c.mu.Lock()
	run := &wire.Run{ID: len(c.running), Job: work}
	c.running = append(c.running, outcome)
	c.mu.Unlock()
	if payload := c.call.Payload; len(work.Stdin) == len(payload) && len(payload) > 0 && &work.Stdin[0] == &payload[0] {
		run.SameStdin, run.Job.Stdin = true, nil
	}
	if ctx.Err() != nil || c.conn.Send(run) != nil {
		return job.Outcome{End: job.Cancelled}
	}
	select {
	case ended := <-outcome:
		return ended
	case <-ctx.Done():
		return job.Outcome{End: job.Cancelled, Duration: time.Since(began)}
	case <-time.After(work.Timeout + wire.SilenceLimit):
		return job.Outcome{End: job.TimedOut, Duration: time.Since(began)}
	}
}
