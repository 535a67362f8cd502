package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/internal/author"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/internal/safetext"
)

func (a *app) test() *cobra.Command {
	var options author.Options
	var only string
	var watch bool
	var allow []string
	command := a.verb("test [dir]", "Build a plugin and run the cases in its tests.toml; nothing is installed", func(ctx context.Context, e *engine.Engine, args []string) error {
		options.Dir = argument(args, 0, ".")
		var err error
		options.Allow, err = parseAllowed(allow)
		if err != nil {
			return err
		}
		if !watch {
			return a.runCases(ctx, e, options, only)
		}
		author.Watch(ctx, options.Dir, func() {
			if err := a.runCases(ctx, e, options, only); err != nil && ctx.Err() == nil {
				a.fail(err)
			}
			a.suggest("Watching for changes; press Ctrl-C to stop.")
		})
		return nil
	}, "test", "test ./guard --watch", "test --run force", "test ./claude-plugin --allow network")
	command.Long = command.Short + `.

Each [[case]] gets a scratch home, workspace and data folder. A hook that is a command
is confined to what its manifest declares and --allow adds. It has all your rights if it
declares that, or if this machine cannot confine it.

` + author.CaseKeys
	command.Flags().StringArrayVar(&allow, "allow", nil, "give each command this `permission` too; may be repeated")
	command.Flags().BoolVar(&watch, "watch", false, "run again whenever a file changes")
	command.Flags().StringVar(&only, "run", "", "run only the cases with this `text` in their name")
	noBuildFlag(command, &options)
	return command
}

func (a *app) runCases(ctx context.Context, e *engine.Engine, options author.Options, only string) error {
	began := time.Now()
	report, err := author.Test(ctx, e, options, only)
	if err != nil {
		return err
	}
	a.warnOf(report.Built)
	if a.json {
		err = a.printJSON(report)
	} else {
		a.printCases(report, time.Since(began))
	}
	if err == nil && report.Failed > 0 {
		return exitCode(1)
	}
	return err
}

// printCases puts the failures last, where they stay on the screen.
func (a *app) printCases(report *author.Report, took time.Duration) {
	detail := func(s style, indent, text string) {
		fmt.Fprintln(a.stdout, indent+a.paint(s, strings.ReplaceAll(safetext.Block(text), "\n", "\n"+indent)))
	}
	for _, failures := range []bool{false, true} {
		for _, c := range report.Cases {
			if failures != (len(c.Differences) > 0) {
				continue
			}
			mark, name := a.paint(green, "ok  "), safetext.Line(c.Name)
			if failures {
				mark = a.paint(red, "FAIL")
				if c.Line > 0 {
					name += fmt.Sprintf("  (tests.toml:%d)", c.Line)
				}
			}
			fmt.Fprintf(a.stdout, "%s  %-7s %6.1f ms  %s\n", mark, c.Outcome, c.Time.Seconds()*1000, name)
			for _, difference := range c.Differences {
				detail("", "      ", difference)
			}
			for _, note := range c.Notes {
				detail(yellow, "      ", "note: "+note)
			}
		}
	}
	for _, note := range report.Notes {
		detail(yellow, "", "note: "+note)
	}
	fmt.Fprintf(a.stdout, "%s, %d failed, in %.1f s\n", review.Count(len(report.Cases), "case"), report.Failed, took.Seconds())
}
