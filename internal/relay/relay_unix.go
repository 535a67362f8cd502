//go:build unix

package relay

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/tenterhook/tenterhook/internal/home"
	"github.com/tenterhook/tenterhook/internal/wire"
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/nativehost"
)

func (r relay) answer() int {
	if os.Getenv("TENTER_NO_SERVER") == "1" {
		return r.becomeDispatch()
	}
	build, err := home.Build(home.Program(home.CLI))
	if err != nil {
		return r.withoutTenter(err)
	}
	server, err := wire.Dial(home.Socket(r.home))
	if err != nil {
		r.startServer()
		return r.becomeDispatch()
	}
	call, err := r.flags.ReadCall(os.Stdin, r.began)
	if err != nil {
		return complain(err)
	}
	if call.Expects = (wire.Hello{Protocol: wire.Protocol, Build: build}); !server.Offer(call) {
		_ = server.Close()
		r.startServer()
		return r.dispatchAgain(call)
	}
	reply, err := await(server.Conn, call)
	if err != nil {
		_ = server.Close()
		return r.dispatchAgain(call, "--lost")
	}
	if err := Finish(reply, call, r.flags, r.home, os.Stdout); err != nil {
		return complain(err)
	}
	return 0
}

// startServer is for the next event; this one is answered whether it works or not.
func (r relay) startServer() {
	if _, err := os.Stat(r.home); err == nil {
		_ = nativehost.Detach(home.Program(home.CLI), []string{"serve", "--home", r.home}, []string{}, nil)
	}
}

// becomeDispatch replaces this process, with stdin still unread.
func (r relay) becomeDispatch() int {
	program := home.Program(home.CLI)
	return r.withoutTenter(syscall.Exec(program, append([]string{program}, r.flags.Args(r.home)...), os.Environ()))
}

// dispatchAgain gives "tenter dispatch" a payload that has been read already.
func (r relay) dispatchAgain(call *wire.Call, extra ...string) int {
	argv := append(append([]string{home.Program(home.CLI)}, r.flags.Args(r.home)...), extra...)
	outcome := nativehost.Host{}.Run(context.Background(), job.Job{Argv: argv, Env: call.Env, Stdin: call.Payload})
	_, _ = os.Stdout.Write(outcome.Stdout)
	_, _ = os.Stderr.Write(outcome.Stderr)
	if outcome.End != job.Exited {
		return complain(errors.New(outcome.Fault))
	}
	return min(outcome.ExitCode, 1)
}

// await runs the process hooks that the server asks for, until it replies.
func await(conn *wire.Conn, call *wire.Call) (*wire.Reply, error) {
	ctx, cancel := context.WithCancel(context.Background())
	var hooks sync.WaitGroup
	defer hooks.Wait()
	defer cancel()
	// Catching signals takes two more threads, so it waits for a process that is
	// slow anyway. Until then Linux kills a hook's group with the relay.
	catchSignals := sync.OnceFunc(func() {
		if runtime.GOOS == "linux" {
			time.Sleep(5 * time.Millisecond)
		}
		interrupted := make(chan os.Signal, 1)
		signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		<-interrupted
		cancel()
		_ = conn.Send(&wire.Cancel{})
	})
	for {
		message, err := conn.Receive()
		if err != nil {
			return nil, err
		}
		switch message := message.(type) {
		case *wire.Reply:
			return message, nil
		case *wire.Run:
			if message.SameStdin {
				message.Job.Stdin = call.Payload
			}
			go catchSignals()
			hooks.Go(func() {
				// If this is lost, the next Receive says so.
				_ = conn.Send(&wire.Ran{ID: message.ID, Outcome: nativehost.Host{}.Run(ctx, message.Job)})
			})
		}
	}
}
