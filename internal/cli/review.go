package cli

import (
	"bufio"
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/trustdb"
)

func (a *app) review() *cobra.Command {
	command := a.verb("review [plugin]", "Walk through what waits for your decision", a.runReview, "review", "review guard")
	command.Long = command.Short + `.

It also asks about what confined hooks were refused. For a plugin that you name, it offers its permissions even if nothing waits.
Without a terminal it prints what waits, asks nothing and decides nothing.`
	return command
}

func (a *app) runReview(ctx context.Context, e *engine.Engine, args []string) error {
	plugins, refusals, err := toReview(e, args)
	if err != nil {
		return err
	}
	waits := func(p *engine.Plugin) bool {
		return review.WaitingCount(p) > 0 || len(args) > 0 && len(p.Waiting()) > 0
	}
	if a.json {
		plugins = slices.DeleteFunc(plugins, func(p *engine.Plugin) bool { return !waits(p) })
		for _, p := range plugins {
			e.NoteShown(p)
		}
		return a.printJSON(object{"waiting": each(plugins, waitingJSON), "refusals": each(refusals, refusalJSON)})
	}
	answers, anyWaits := bufio.NewScanner(a.stdin), false
	for _, p := range plugins {
		hasRequests := len(review.WaitingRequests(p, refusals)) > 0
		anyWaits = anyWaits || hasRequests || waits(p)
		session := &reviewSession{app: a, engine: e, plugin: p, answers: answers}
		if hasRequests {
			err = session.settle(ctx, refusals)
		}
		if err == nil && waits(session.plugin) {
			err = session.run(ctx)
		}
		if err != nil {
			return unlessQuit(err)
		}
	}
	if anyWaits {
		return nil
	}
	a.line("", "nothing waits for review")
	if len(args) == 0 {
		return nil
	}
	session := &reviewSession{app: a, engine: e, plugin: plugins[0], answers: answers}
	return unlessQuit(session.offerPermissions(ctx))
}

// toReview reads the plugin that was named, or every one, and what their hooks were refused.
func toReview(e *engine.Engine, args []string) ([]*engine.Plugin, []engine.Refusal, error) {
	if len(args) == 0 {
		plugins, err := e.Plugins()
		refusals, refusalsErr := e.Refusals("")
		return plugins, refusals, cmp.Or(err, refusalsErr)
	}
	p, err := e.Plugin(trustdb.ParseSelector(args[0]).Plugin)
	if err != nil {
		return nil, nil, err
	}
	refusals, err := e.Refusals(p.ID)
	return []*engine.Plugin{p}, refusals, err
}

// changeSinceDecision is nil for a plugin on which nothing was decided.
func changeSinceDecision(p *engine.Plugin) *review.Change {
	if !review.HasChanged(p) {
		return nil
	}
	change, err := review.Compare(p)
	if err != nil {
		change.Declared = append(change.Declared, "the files cannot be compared: "+err.Error())
	}
	return &change
}

func waitingJSON(p *engine.Plugin) object {
	reviewer := review.New(p, os.Environ())
	return object{
		"id": p.ID, "version": p.Definition.Version, "source": p.Source, "package_sha256": p.Digest, "change": changeSinceDecision(p),
		"capabilities": each(p.Waiting(), func(c engine.Capability) object {
			return merged(confinementJSON(c), object{
				"stable_id": c.StableID(), "status": c.Status, "definition_hash": c.Hash, "summary": reviewer.Describe(c),
				"declared_permissions": orEmpty(c.Declared()), "keep_refusing": orEmpty(c.Terms.KeepRefusing),
			})
		}),
	}
}
