package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/trustdb"
)

func (a *app) log() *cobra.Command {
	var follow, summary bool
	var filter engine.RunFilter
	command := a.verb("log [plugin]", "Show past runs: outcomes, reasons and times", func(ctx context.Context, e *engine.Engine, args []string) error {
		selector := trustdb.ParseSelector(argument(args, 0, ""))
		filter.Plugin, filter.Hook = selector.Plugin, selector.ID
		switch {
		case summary:
			return a.printActivity(e, filter)
		case follow:
			return a.follow(ctx, e, filter)
		}
		runs, err := e.Runs(filter)
		if err != nil {
			return err
		}
		return a.print(object{"runs": runs}, orSay(each(runs, runRow), "no runs")...)
	}, "log", "log guard:shell --follow", "log --summary", "log --follow --json")
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing new runs; with --json, one object to a line")
	command.Flags().BoolVar(&summary, "summary", false, "give each hook's counts, times and last error")
	command.Flags().IntVarP(&filter.Limit, "limit", "n", 200, "show the last `n` runs; 0 shows all that are kept")
	command.MarkFlagsMutuallyExclusive("follow", "summary")
	return command
}

func runRow(run engine.Run) row {
	return row{
		run.Time.Format(time.DateTime), cmp.Or(run.Agent, "-"), run.Event, cmp.Or(run.Tool, "-"), run.Plugin + ":" + run.Hook, run.Status, cmp.Or(run.Effect, "-"),
		pair("hook", short(run.HookTime)), pair("engine", short(run.EngineTime)), run.Reason,
	}
}

func short(d time.Duration) time.Duration { return d.Round(10 * time.Microsecond) }

func (a *app) follow(ctx context.Context, e *engine.Engine, filter engine.RunFilter) error {
	for tick := time.Tick(200 * time.Millisecond); ; filter.Limit = 0 {
		runs, err := e.Runs(filter)
		if err == nil && !a.json {
			err = a.printRows(each(runs, runRow)...)
		}
		for _, run := range runs {
			filter.After = run.ID
			if a.json && err == nil {
				err = a.encode(run, "")
			}
		}
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
	}
}

// printActivity includes the approved hooks that have never run.
func (a *app) printActivity(e *engine.Engine, filter engine.RunFilter) error {
	filter.Limit = 0
	runs, err := e.Runs(filter)
	if err != nil {
		return err
	}
	plugins, err := e.Plugins()
	if err != nil {
		return err
	}
	activities := review.Activities(runs)
	for _, p := range plugins {
		for _, c := range p.Capabilities {
			if _, ran := activities[c.Name()]; !ran && c.Hook != nil && c.Active && cmp.Or(filter.Plugin, p.ID) == p.ID && cmp.Or(filter.Hook, c.ID) == c.ID {
				activities[c.Name()] = review.Activity{}
			}
		}
	}
	return a.print(object{"hooks": activities}, orSay(each(slices.Sorted(maps.Keys(activities)), func(name string) row {
		h := activities[name]
		return row{name, pair("runs", h.Runs), pair("quiet", h.Quiet), pair("blocked", h.Blocked), pair("failed", h.Failed), pair("median", short(h.Median)), pair("p95", short(h.P95)), h.LastError}
	}), "no runs")...)
}

func (a *app) audit() *cobra.Command {
	var verify bool
	var limit int
	command := a.verb("audit", "Show every install, update, decision and removal", func(_ context.Context, e *engine.Engine, _ []string) error {
		if verify {
			return a.verifyAudit(e)
		}
		entries, err := e.Audit(max(limit, 0))
		if err != nil {
			return err
		}
		return a.print(object{"entries": entries}, orSay(each(entries, func(entry trustdb.Entry) row {
			return row{entry.Time.Local().Format(time.DateTime), entry.User, entry.Program, string(entry.Action), cmp.Or(entry.Subject, entry.Plugin), entry.Digest, entry.Hash, entry.Detail}
		}), "no entries")...)
	}, "audit", "audit --verify", "audit --json")
	command.Flags().BoolVar(&verify, "verify", false, "check the chain, the decisions and every package; exit 1 on a discrepancy")
	command.Flags().IntVarP(&limit, "limit", "n", 0, "show only the last `n` entries")
	return command
}

func (a *app) verifyAudit(e *engine.Engine) error {
	findings, err := e.VerifyAudit()
	if err != nil {
		return err
	}
	last, err := e.Audit(1)
	if err != nil {
		return err
	}
	var head trustdb.Entry
	if len(last) > 0 {
		head = last[0]
	}
	document := object{"valid": len(findings) == 0, "findings": orEmpty(findings), "entries": head.Seq, "head": orNull(head.Chain)}
	if len(findings) == 0 {
		return a.print(document, row{"ok", pair("entries", head.Seq), pair("head", head.Chain)})
	}
	return cmp.Or[error](a.print(document, each(findings, func(finding string) row { return row{"altered", finding} })...), exitCode(1))
}
