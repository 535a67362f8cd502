// Package relay is what an agent starts on every event. It hands the event to
// the resident server, or else to "tenter dispatch", and runs process hooks on
// the server's behalf so that they keep the agent's terminal and sandbox.
//
// Its start-up time is the product's, so it imports as little as it can.
package relay

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/tenterhook/tenterhook/internal/home"
	"github.com/tenterhook/tenterhook/internal/wire"
	"github.com/tenterhook/tenterhook/nativehost"
)

// Main runs the relay and returns its exit code. Agents read 2 as a verdict, so
// no fault gives that.
func Main(args []string) (code int) {
	defer func() {
		if fault := recover(); fault != nil {
			code = complain(fmt.Errorf("internal error: %v", fault))
		}
	}()
	r := relay{began: time.Now()}
	set := flag.NewFlagSet(home.Relay, flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.StringVar(&r.home, "home", "", "the Tenterhook `folder`")
	set.Bool("json", false, "no effect: the answer is always JSON")
	r.flags.Register(set)
	err := set.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Println("Answers one event, as \"tenter dispatch\" does, through the resident server.\n\n" +
			"Example:\n  tenter-relay --agent claude < event.json\n\nFlags:")
		set.SetOutput(os.Stdout)
		set.PrintDefaults()
		return 0
	}
	if err == nil && set.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q; the payload goes on stdin", set.Arg(0))
	}
	if err == nil {
		r.home, err = home.Resolve(r.home)
	}
	if err != nil {
		return complain(err)
	}
	return r.answer()
}

type relay struct {
	home  string
	flags wire.Flags
	began time.Time
}

func complain(err error) int {
	fmt.Fprintf(os.Stderr, "%s: %v\n", home.Relay, err)
	return 1
}

func cannotStart(err error) error {
	return fmt.Errorf("cannot start tenter, which must be beside this program: %w; if this keeps happening, install Tenterhook again", err)
}

// withoutTenter lets an agent go on working once the programs have been removed.
func (r relay) withoutTenter(err error) int {
	if r.flags.Agent == "" || !errors.Is(err, os.ErrNotExist) {
		return complain(cannotStart(err))
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	fmt.Println(`{"systemMessage":"Tenterhook: the tenter program is missing, so no hook ran. ` +
		`Install Tenterhook again, or remove its entries from this agent's settings."}`)
	return 0
}

// RefusalCode is the exit code with which a hook blocks.
const RefusalCode = 2

// ErrRefused is how Finish says that the program must exit with RefusalCode.
var ErrRefused = errors.New("a hook refused")

// Finish prints a reply, and hands the async hooks that it left out to a
// detached tenter, which outlives this program.
func Finish(reply *wire.Reply, call *wire.Call, flags wire.Flags, dir string, stdout io.Writer) error {
	if reply.Fault != "" {
		return errors.New(reply.Fault)
	}
	_, err := stdout.Write(reply.Answer)
	if reply.Deferred {
		flags.AgentTimeout = 0 // The agent does not wait for these.
		failed := startTenter(func(program string) error {
			return nativehost.Detach(program, append(flags.Args(dir), "--background"), call.Env, call.Payload)
		})
		if failed != nil {
			// The answer stands, so this must not become a failing exit code.
			fmt.Fprintf(os.Stderr, "tenter: background hooks did not start: %v\n", failed)
		}
	}
	if reply.Refusal != "" {
		fmt.Fprintln(os.Stderr, reply.Refusal)
		return ErrRefused
	}
	return err
}
