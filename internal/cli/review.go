package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/engine/obstacle"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/trustdb"
)

func (a *app) review() *cobra.Command {
	command := a.verb("review [plugin]", "Walk through what waits for your decision", func(ctx context.Context, e *engine.Engine, args []string) error {
		plugins, err := waitingPlugins(e, args)
		if err != nil {
			return err
		}
		for _, p := range plugins {
			e.NoteShown(p)
		}
		if a.json {
			return a.printJSON(object{"waiting": each(plugins, waitingJSON)})
		}
		if len(plugins) == 0 {
			a.line("", "nothing waits for review")
		}
		answers := bufio.NewScanner(a.stdin)
		for _, p := range plugins {
			session := reviewSession{app: a, engine: e, plugin: p, answers: answers}
			if err := session.run(ctx); errors.Is(err, errQuit) {
				break
			} else if err != nil {
				return err
			}
		}
		return nil
	}, "review", "review guard")
	command.Long = command.Short + ".\n\nWithout a terminal it prints what waits, asks nothing and decides nothing."
	return command
}

func waitingPlugins(e *engine.Engine, args []string) ([]*engine.Plugin, error) {
	if len(args) == 0 {
		plugins, err := e.Plugins()
		return slices.DeleteFunc(plugins, func(p *engine.Plugin) bool { return review.WaitingCount(p) == 0 }), err
	}
	p, err := e.Plugin(trustdb.ParseSelector(args[0]).Plugin)
	if err != nil || len(p.Waiting()) == 0 {
		return nil, err
	}
	return []*engine.Plugin{p}, nil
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
			return object{"stable_id": c.StableID(), "status": c.Status, "definition_hash": c.Hash, "summary": reviewer.Describe(c)}
		}),
	}
}

// reviewSession is the review of one plugin.
type reviewSession struct {
	*app
	engine  *engine.Engine
	plugin  *engine.Plugin
	answers *bufio.Scanner
}

var errQuit = errors.New("the user has stopped reviewing")

func (s reviewSession) run(ctx context.Context) error {
	p, change := s.plugin, changeSinceDecision(s.plugin)
	s.line(bold, "%s %s", p.ID, p.Definition.Version)
	s.field("", "about", p.Definition.Description)
	s.field("", "from", p.Source)
	s.field("", "digest", p.Digest)
	s.field("", "running", review.WhichPackageRuns(p))
	reviewer := review.New(p, os.Environ())
	for _, c := range p.Capabilities {
		if trouble := review.Trouble(c); trouble.Blocks() && !c.Undecided {
			s.field(dim, strings.ToLower(review.Status(c)), review.Kind(c.Kind)+" "+c.ID+": "+trouble.String())
		}
	}
	for _, c := range p.Waiting() {
		s.describe(c, reviewer.Describe(c))
	}
	s.line("", "")
	if change != nil {
		s.line(bold, "Since %s", review.Version(change.Baseline))
		s.printChangeSummary(*change)
		s.printFileDiffs(*change)
		s.line("", "")
	}
	if !isTerminal(s.stdin) || !isTerminal(s.stdout) {
		for _, selector := range review.Selectors(p) {
			s.line("", "To approve exactly this: tenter approve %s --expect %s", selector, p.Digest)
		}
		if review.UpdateWaits(p) {
			s.line("", "To keep what you have: tenter reject --update %s", p.ID)
		}
		s.line("", "")
		return nil
	}
	return s.ask(ctx, p.ID, p.Waiting())
}

func (s reviewSession) field(style style, label, text string) {
	if text != "" {
		fmt.Fprintf(s.stdout, "  %s %s\n", s.paint(dim, fmt.Sprintf("%-9s", label)), s.paint(style, safetext.Line(text)))
	}
}

func (s reviewSession) describe(c engine.Capability, summary review.Summary) {
	s.line("", "")
	s.line(bold, "%s %s: %s", review.Kind(c.Kind), c.Name(), strings.ToLower(review.Status(c)))
	if c.Dropped {
		s.field(yellow, "update", c.Obstacle.Cause()+". If you approve, it stops running.")
	}
	if c.Obstacle.Kind == obstacle.ScriptChanged {
		s.field(yellow, "script", c.Obstacle.Cause()+". The hook does not run until you decide.")
	}
	s.field("", "when", summary.When)
	s.field("", "sees", summary.Sees)
	s.field("", "decides", summary.Decides)
	reach := green
	if c.Reach.RunsCommands() {
		reach = red
	}
	s.field(reach, "touches", summary.Touches)
	for _, grant := range summary.Grants {
		s.field("", "may", grant.Words)
	}
	s.field("", "gets", summary.Gets)
	s.field(cyan, "runs", summary.Runs)
	s.field("", "failure", summary.OnFailure)
	if summary.Terms != "" {
		s.field("", "terms", summary.Terms+` (from your last approval; "tenter approve --revoke" takes one away)`)
	}
	for _, warning := range summary.Warnings {
		s.field(yellow, "warning", warning)
	}
	if len(summary.Withheld) > 0 {
		s.field(yellow, "withheld", strings.Join(summary.Withheld, ", ")+` (it does not get these; "tenter approve --env NAME" passes one)`)
	}
}

// ask decides on capabilities together, at the hashes that were shown.
func (s reviewSession) ask(ctx context.Context, name string, shown []engine.Capability) error {
	choices := "[a]pprove, [r]eject, [f]iles, [s]kip, [q]uit"
	if len(shown) > 1 {
		choices = "[a]pprove all, [r]eject all, [o]ne by one, [f]iles, [s]kip, [q]uit"
	}
	mayKeep := name == s.plugin.ID && review.UpdateWaits(s.plugin)
	if mayKeep {
		choices = strings.Replace(choices, ", ", ", [k]eep the approved version, ", 1)
	}
	options := review.AsSeen(s.plugin, shown)
	for {
		answer, err := s.prompt(ctx, name+": "+choices+"? ")
		switch {
		case err != nil || answer == "q" || answer == "quit":
			return errQuit
		case answer == "s" || answer == "skip" || answer == "":
			return nil
		case answer == "f" || answer == "files":
			s.showFiles(shown)
		case mayKeep && (answer == "k" || answer == "keep"):
			return s.rejectUpdate(s.engine, s.plugin.ID, s.plugin.Digest)
		case answer == "r" || answer == "reject":
			decided, err := s.engine.Reject(ctx, s.plugin.ID, options)
			return s.printDecided("reject", decided, err)
		case (answer == "a" || answer == "approve") && s.confirmed(ctx, shown):
			decided, err := s.engine.Approve(ctx, s.plugin.ID, options)
			return s.printDecided("approve", decided, err)
		case answer == "o" && len(shown) > 1:
			for i, c := range shown {
				if err := s.ask(ctx, c.Name(), shown[i:i+1]); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

func (s reviewSession) confirmed(ctx context.Context, shown []engine.Capability) bool {
	if !slices.ContainsFunc(shown, review.NeedsConfirmation) {
		return true
	}
	answer, _ := s.prompt(ctx, `This runs with all your rights. Type "yes" to approve it: `)
	return answer == "yes"
}

func (s reviewSession) prompt(ctx context.Context, question string) (string, error) {
	fmt.Fprint(s.stdout, s.paint(bold, question))
	answered := make(chan bool, 1)
	if ctx.Err() == nil {
		go func() { answered <- s.answers.Scan() }()
	}
	select {
	case more := <-answered:
		if more {
			return strings.ToLower(strings.TrimSpace(s.answers.Text())), nil
		}
	case <-ctx.Done():
	}
	fmt.Fprintln(s.stdout)
	return "", errQuit
}

// showFiles prints the files that are run, and says where the others are.
func (s reviewSession) showFiles(shown []engine.Capability) {
	files, err := s.plugin.Files()
	if err != nil {
		s.say("%v", err)
	}
	runBy := review.RunBy(s.plugin.Definition)
	for _, file := range files {
		if slices.ContainsFunc(shown, func(c engine.Capability) bool { return review.RunsFile(c, file.Path) }) {
			s.printText(fileTitle(review.PathOf(s.plugin.Package, file.Path), runBy[file.Path]), review.Show(s.plugin.Package, file), "| ")
		}
	}
	s.line("", "")
	s.line("", "The package has %s in all, in %s", review.Count(len(files), "file"), s.plugin.Dir)
}
