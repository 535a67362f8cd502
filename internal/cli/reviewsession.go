package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/engine/obstacle"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/internal/safetext"
)

// reviewSession is the review of one plugin.
type reviewSession struct {
	*app
	engine  *engine.Engine
	plugin  *engine.Plugin
	answers *bufio.Scanner
	// shown are the capabilities that the questions are about, on the terms that the user has chosen so far.
	shown []engine.Capability
}

var errQuit = errors.New("the user has stopped reviewing")

func unlessQuit(err error) error {
	if errors.Is(err, errQuit) {
		return nil
	}
	return err
}

func (s *reviewSession) canAsk() bool { return isTerminal(s.stdin) && isTerminal(s.stdout) }

// current gives some of the shown capabilities on the terms that they have now.
func (s *reviewSession) current(some []engine.Capability) []engine.Capability {
	return slices.DeleteFunc(slices.Clone(s.shown), func(c engine.Capability) bool {
		return !slices.ContainsFunc(some, func(other engine.Capability) bool { return other.StableID() == c.StableID() })
	})
}

// settle asks about what the hooks that run were refused. It then reads the plugin
// again, since the answers carry over to an update that waits.
func (s *reviewSession) settle(ctx context.Context, refusals []engine.Refusal) (err error) {
	defer s.line("", "")
	if !s.canAsk() {
		for _, request := range review.WaitingRequests(s.plugin, refusals) {
			s.printRequestCommands(request)
		}
		return nil
	}
	s.shown = review.RunningSheet(s.plugin)
	if err := s.askRequests(ctx, s.shown, refusals); err != nil {
		return err
	}
	s.plugin, err = s.engine.Plugin(s.plugin.ID)
	return err
}

// offerPermissions is the review of a plugin in which nothing waits.
func (s *reviewSession) offerPermissions(ctx context.Context) error {
	s.shown = review.RunningSheet(s.plugin)
	if !s.canAsk() || len(s.shown) == 0 {
		return nil
	}
	s.printPermissions(s.shown)
	s.line("", "")
	for {
		answer, err := s.prompt(ctx, s.plugin.ID+": "+s.permissionKeys(s.shown)+"[q]uit? ")
		if err != nil || answer == "" || answer == "q" || answer == "quit" {
			return err
		}
		if err := s.answerPermissionKey(ctx, answer, s.shown); err != nil {
			return err
		}
	}
}

func (s *reviewSession) run(ctx context.Context) error {
	p, change := s.plugin, changeSinceDecision(s.plugin)
	s.engine.NoteShown(p)
	s.shown = p.Waiting()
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
	s.printPermissions(s.sheet(s.shown))
	s.line("", "")
	if change != nil {
		s.line(bold, "Since %s", review.Version(change.Baseline))
		s.printChangeSummary(*change)
		s.printFileDiffs(*change)
		s.line("", "")
	}
	if !s.canAsk() {
		for _, selector := range review.Selectors(p) {
			s.line("", "To approve exactly this: tenter approve %s --expect %s", selector, p.Digest)
		}
		if review.UpdateWaits(p) {
			s.line("", "To keep what you have: tenter reject --update %s", p.ID)
		}
		s.line("", "")
		return nil
	}
	return s.ask(ctx, p.ID, s.shown)
}

func (s *reviewSession) field(style style, label, text string) {
	const labelWidth = 9
	if text == "" {
		return
	}
	lines := []string{safetext.Line(text)}
	if label != "runs" { // A command is shown exactly as it is.
		lines = s.wrapped(labelWidth+3, lines[0])
	}
	for _, line := range lines {
		fmt.Fprintf(s.stdout, "  %s %s\n", s.paint(dim, fmt.Sprintf("%-*s", labelWidth, label)), s.paint(style, line))
		label = ""
	}
}

func (s *reviewSession) describe(c engine.Capability, summary review.Summary) {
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
	} else if c.Reach.Confined {
		reach = cyan
	}
	s.field(reach, "touches", summary.Touches)
	for _, grant := range summary.Grants {
		if grant.Permission == "" {
			s.field("", "may", grant.Words)
		} else {
			s.field("", "may", review.DescribePermission(grant.Permission).Phrase()) // The rest is under Permissions.
		}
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
func (s *reviewSession) ask(ctx context.Context, name string, shown []engine.Capability) error {
	choices := "[a]pprove, [r]eject, "
	if len(shown) > 1 {
		choices = "[a]pprove all, [r]eject all, [o]ne by one, "
	}
	mayKeep := name == s.plugin.ID && review.UpdateWaits(s.plugin)
	if mayKeep {
		choices = strings.Replace(choices, ", ", ", [k]eep the approved version, ", 1)
	}
	for {
		shown = s.current(shown)
		options := review.AsSeen(s.plugin, shown)
		answer, err := s.prompt(ctx, name+": "+choices+s.permissionKeys(shown)+"[f]iles, [s]kip, [q]uit? ")
		if err := s.answerPermissionKey(ctx, answer, shown); err != nil {
			return err
		}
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

func (s *reviewSession) confirmed(ctx context.Context, shown []engine.Capability) bool {
	if !slices.ContainsFunc(shown, review.NeedsConfirmation) {
		return true
	}
	for _, c := range shown {
		if review.NeedsConfirmation(c) {
			s.line(red, "  %s %s", review.Kind(c.Kind), c.Name())
		}
	}
	answer, _ := s.prompt(ctx, `This runs with all your rights. Type "yes" to approve it: `)
	return answer == "yes"
}

func (s *reviewSession) prompt(ctx context.Context, question string) (string, error) {
	answer, err := s.promptExactly(ctx, question)
	return strings.ToLower(answer), err
}

// promptExactly keeps the answer's capitals, which a path needs.
func (s *reviewSession) promptExactly(ctx context.Context, question string) (string, error) {
	fmt.Fprint(s.stdout, s.paint(bold, question))
	answered := make(chan bool, 1)
	if ctx.Err() == nil {
		go func() { answered <- s.answers.Scan() }()
	}
	select {
	case more := <-answered:
		if more {
			return strings.TrimSpace(s.answers.Text()), nil
		}
	case <-ctx.Done():
	}
	fmt.Fprintln(s.stdout)
	return "", errQuit
}

// showFiles prints the files that are run, and says where the others are.
func (s *reviewSession) showFiles(shown []engine.Capability) {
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
