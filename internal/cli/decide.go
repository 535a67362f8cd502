package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

const selectorHelp = "\n\nA selector is <plugin>, <plugin>:<id>, <plugin>:<kind>:<id> or a stable id."

func (a *app) approve() *cobra.Command {
	var options engine.DecideOptions
	command := a.verb("approve <selector>", "Let a plugin's hooks and servers run, exactly as they are now",
		func(ctx context.Context, e *engine.Engine, args []string) error {
			if !options.OnFailure.Valid() {
				return usagef("--on-failure is block, ask or continue, not %q", options.OnFailure)
			}
			decided, err := e.Approve(ctx, args[0], options)
			for _, c := range decided.Capabilities {
				if earlier := c.Decision; err == nil && earlier != nil && earlier.Terms.String() != "" && earlier.Terms.String() != options.Terms.String() {
					a.say("%s no longer has what your last approval added: %s", c.Name(), earlier.Terms)
				}
			}
			return a.printDecided("approve", decided, err)
		}, "approve guard", "approve guard:shell --expect sha256:9f2c…", "approve notifier --env TMUX_PANE --on-failure continue")
	command.Long = command.Short + "." + selectorHelp
	command.Flags().Var((*digestFlag)(&options.Expect), "expect", "approve only if the package has this `digest`")
	command.Flags().StringVar((*string)(&options.OnFailure), "on-failure", "", "if a hook fails: block, ask or continue (default: as its manifest says)")
	command.Flags().StringArrayVar(&options.Env, "env", nil, "also pass the variable with this `name`; may be repeated")
	return command
}

func (a *app) reject() *cobra.Command {
	var options engine.DecideOptions
	command := a.verb("reject <selector>", "Stop a plugin's hooks and servers, in every session",
		func(ctx context.Context, e *engine.Engine, args []string) error {
			decided, err := e.Reject(ctx, args[0], options)
			return a.printDecided("reject", decided, err)
		}, "reject weather", "reject weather:log-tool-use")
	command.Long = command.Short + "." + selectorHelp
	command.Flags().Var((*digestFlag)(&options.Expect), "expect", "reject only if the package has this `digest`")
	return command
}

func (a *app) printDecided(verb string, decided engine.Decided, err error) error {
	if err != nil {
		return err
	}
	for _, c := range decided.Skipped {
		a.say("%s is %s and was left out: %s", c.StableID(), c.Status, c.Why)
	}
	if len(decided.Capabilities) == 0 {
		a.suggest("It has nothing that needs a decision.")
	}
	documents := each(decided.Capabilities, func(c engine.Capability) object {
		document := object{"stable_id": c.StableID(), "trusted_definition_hash": c.Hash, "enabled": c.Status == trustdb.TrustedEnabled}
		if c.Kind == manifest.KindAgent {
			merged(document, object{"kind": c.Kind, "plugin_id": c.Plugin, "scoped_definition_id": c.Plugin + "/" + c.ID, "original_ordinal": c.Agent.Ordinal})
		}
		return document
	})
	return a.print(object{"decision": verb, "runtime_capabilities": documents, "skipped": each(decided.Skipped, engine.Capability.StableID)},
		each(decided.Capabilities, func(c engine.Capability) row { return row{verb, c.StableID()} })...)
}
