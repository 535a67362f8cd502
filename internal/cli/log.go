package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/internal/safetext"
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
	command.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing new runs; with --json, one object per line")
	command.Flags().BoolVar(&summary, "summary", false, "give each hook's counts, times and last error")
	command.Flags().IntVarP(&filter.Limit, "limit", "n", 200, "show the last `n` runs; 0 shows all that are kept")
	command.MarkFlagsMutuallyExclusive("follow", "summary")
	return command
}

func runRow(run engine.Run) row {
	return row{
		run.Time.Format(time.DateTime), cmp.Or(run.Agent, "-"), run.Event, cmp.Or(run.Tool, "-"), run.Plugin + ":" + run.Hook,
		run.Status, cmp.Or(run.Effect, "-"), pair("hook", short(run.HookTime)), pair("engine", short(run.EngineTime)), remarks(run),
	}
}

// remarks gives a run's reason, and what it was refused.
func remarks(run engine.Run) string {
	if len(run.Refusals) == 0 {
		return safetext.Flowed(run.Reason)
	}
	refused := "refused: " + run.Refusals[0].Access + " " + run.Refusals[0].Target
	if run.Refused > 1 {
		refused += fmt.Sprintf(", and %d more", run.Refused-1)
	}
	return strings.TrimPrefix(safetext.Flowed(run.Reason)+"; "+refused, "; ")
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
			if _, ran := activities[c.Name()]; !ran && c.Hook != nil && c.Active() && cmp.Or(filter.Plugin, p.ID) == p.ID && cmp.Or(filter.Hook, c.ID) == c.ID {
				activities[c.Name()] = review.Activity{}
			}
		}
	}
	return a.print(object{"hooks": activities}, orSay(each(slices.Sorted(maps.Keys(activities)), func(name string) row {
		h := activities[name]
		return row{
			name, pair("runs", h.Runs), pair("quiet", h.Quiet), pair("blocked", h.Blocked), pair("failed", h.Failed),
			pair("median", short(h.Median)), pair("p95", short(h.P95)), safetext.Flowed(h.LastError),
		}
	}), "no runs")...)
}
