package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/internal/engine"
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
			return a.printDecided("approve", decided, err)
		}, "approve guard", "approve guard:shell --expect sha256:9f2c…", "approve notifier --env TMUX_PANE --on-failure continue")
	command.Long = command.Short + "." + selectorHelp + `
Approving a whole plugin accepts its update, and ends the hooks that the update takes out.
What you added with --env and --on-failure carries over, until you revoke it.`
	command.Flags().Var((*digestFlag)(&options.Expect), "expect", "approve only if the package has this `digest`")
	command.Flags().StringVar((*string)(&options.OnFailure), "on-failure", "", "if a hook fails: block, ask or continue (default: as before)")
	command.Flags().StringArrayVar(&options.Env, "env", nil, "also pass the variable with this `name`; may be repeated")
	command.Flags().StringArrayVar(&options.Revoke, "revoke", nil, "take away a `term` that would carry over: env:NAME or on-failure")
	return command
}

func (a *app) reject() *cobra.Command {
	var options engine.DecideOptions
	var onlyUpdate bool
	command := a.verb("reject <selector>", "Stop a plugin's hooks and servers, in every session",
		func(ctx context.Context, e *engine.Engine, args []string) error {
			if onlyUpdate {
				return a.rejectUpdate(e, args[0], options.Expect)
			}
			decided, err := e.Reject(ctx, args[0], options)
			return a.printDecided("reject", decided, err)
		}, "reject weather", "reject weather:log-tool-use", "reject --update guard")
	command.Long = command.Short + "." + selectorHelp
	command.Flags().Var((*digestFlag)(&options.Expect), "expect", "reject only if the package has this `digest`")
	command.Flags().BoolVar(&onlyUpdate, "update", false, "discard the version that waits, and keep the approved one running")
	return command
}

func (a *app) rejectUpdate(e *engine.Engine, plugin, expect string) error {
	if !trustdb.ParseSelector(plugin).Whole() {
		return usagef("--update takes a whole plugin, not %q", plugin)
	}
	p, err := e.RejectUpdate(plugin, expect)
	if err != nil {
		return err
	}
	return a.printChange(p, changeJSON(e, p, "kept"), row{"kept", p.ID, p.Definition.Version, p.Digest})
}

func (a *app) printDecided(verb string, decided engine.Decided, err error) error {
	if err != nil {
		return err
	}
	for _, c := range decided.Skipped {
		a.say("%s is %s and was left out: %s", c.StableID(), c.Status, c.Obstacle)
	}
	if len(decided.Capabilities)+len(decided.Ended) == 0 {
		a.suggest("It has nothing that needs a decision.")
	}
	var rows []row
	for _, c := range decided.Capabilities {
		line := row{verb, c.StableID()}
		if terms := c.Terms.String(); terms != "" {
			line = append(line, terms)
		}
		rows = append(rows, line)
	}
	for _, c := range decided.Ended {
		rows = append(rows, row{"ended", c.StableID()})
	}
	return a.print(object{
		"decision": verb, "runtime_capabilities": each(decided.Capabilities, decidedJSON),
		"ended": each(decided.Ended, engine.Capability.StableID), "skipped": each(decided.Skipped, engine.Capability.StableID),
	}, rows...)
}

func decidedJSON(c engine.Capability) object {
	document := object{
		"stable_id": c.StableID(), "trusted_definition_hash": c.Hash, "enabled": c.Status == trustdb.TrustedEnabled, "terms": c.Terms,
	}
	if c.Kind == manifest.KindAgent {
		merged(document, object{
			"kind": c.Kind, "plugin_id": c.Plugin, "scoped_definition_id": c.Plugin + "/" + c.ID, "original_ordinal": c.Agent.Ordinal,
		})
	}
	return document
}
