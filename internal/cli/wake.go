package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/wire"
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/nativehost"
)

// wake is what an agent starts in place of an asyncRewake hook. It prints and exits as the hook did.
func (a *app) wake() *cobra.Command {
	var flags wire.Flags
	run := func(ctx context.Context, e *engine.Engine, args []string) error {
		call, err := flags.ReadCall(a.stdin, time.Now())
		if err != nil {
			return err
		}
		outcome, err := e.Wake(ctx, args[0], engine.Request{
			Payload: call.Payload, Unread: call.Unread, Agent: engine.Agent(call.Agent), Env: call.Env, Processes: nativehost.Host{},
		})
		if err != nil {
			return err
		}
		if outcome.End != job.Exited {
			return fmt.Errorf(`%s did not finish: %s`, args[0], cmp.Or(outcome.Fault, `"tenter log" says why`))
		}
		_, stdoutErr := a.stdout.Write(outcome.Stdout)
		_, stderrErr := a.stderr.Write(outcome.Stderr)
		if outcome.ExitCode != 0 {
			return exitCode(outcome.ExitCode)
		}
		return errors.Join(stdoutErr, stderrErr)
	}
	command := a.verb("wake <hook>", "Run one approved asyncRewake hook for the event on stdin", run,
		"wake review:stop-check --agent claude < event.json")
	command.Hidden = true
	shared := flag.NewFlagSet("", flag.ContinueOnError)
	flags.Register(shared)
	command.Flags().AddGoFlagSet(shared)
	return command
}
