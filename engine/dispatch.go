package engine

import (
	"context"
	"slices"
	"time"

	"github.com/tenterhook/tenterhook/engine/internal/dialect"
	"github.com/tenterhook/tenterhook/engine/internal/verdict"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// Dispatch runs the approved hooks that match an event, all at once, and merges
// their answers. Ending ctx cancels them.
//
// It returns an error only for a payload that names no event. Any other fault,
// an unreadable ledger included, is part of the Result and never reads as consent.
func (e *Engine) Dispatch(ctx context.Context, request Request) (Result, error) {
	began := time.Now()
	event, err := dialect.Parse(string(request.Agent), request.Payload)
	if err != nil {
		return Result{}, coded(CodeInvalidPayload, err)
	}
	if event.Malformed && request.Unread == 0 {
		if request.Agent == "" {
			return Result{}, fail(CodeInvalidPayload, "the payload is not valid JSON")
		}
	}
	d := &delivery{engine: e, request: request, event: event}
	if event.Delivered() {
		d.deliver(ctx)
		e.stamp(request.Agent)
	}
	result := d.result()
	if !event.Delivered() && request.Agent == "" {
		result.Notices = append(result.Notices, "no hook can run at the event "+event.Name+"; if it is Gemini CLI's, pass --agent gemini")
	}
	if event.Delivered() && request.Background != OnlyBackground {
		d.settleSession(&result.Document)
	}
	request.Warning.addTo(&result.Document, event.Spec)
	if request.Agent != "" {
		result.Answer = event.Answer(result.Document)
	}
	d.remember(d.runs, result.Terminals, began)
	return result, nil
}

// delivery is one event on its way through the engine.
type delivery struct {
	engine  *Engine
	request Request
	event   *dialect.Event
	// dir, when set, stands in for the payload's cwd.
	dir string

	session  trustdb.Session
	notices  []notice
	runs     []run
	deferred bool
}

// run is one hook given one view of the event.
type run struct {
	verdict.Run
	// hook is nil where the engine itself answered.
	hook *bound
	view dialect.View
}

func (d *delivery) deliver(ctx context.Context) {
	plan, err := d.plan()
	if err != nil {
		d.refuse("tenterhook:ledger", err.Error())
		return
	}
	defer plan.release()

	var waited []*task
	for _, task := range plan.tasks {
		switch {
		case !task.Hook.Async:
			if d.request.Background != OnlyBackground {
				waited = append(waited, task)
			}
		case d.request.Background == DeferBackground:
			d.deferred = true
		default:
			d.startInBackground(task)
		}
	}
	d.runs = append(d.runs, d.runTogether(ctx, waited)...)
	d.judgeRewrite(ctx, waited)
}

// refuse answers in the engine's own name: a block before a tool call, and a
// notice at any other event.
func (d *delivery) refuse(name, why string) {
	d.runs = append(d.runs, run{Run: verdict.Run{Name: name, OnFailure: blockTools(d.event.Spec, manifest.FailContinue), Answer: verdict.Failed("%s", why), Engine: true}})
}

// blockTools is for faults so grave that no tool may run, whatever was chosen.
func blockTools(event hook.Spec, otherwise manifest.OnFailure) manifest.OnFailure {
	if event.Event == hook.PreToolUse {
		return manifest.FailBlock
	}
	return otherwise
}

// judgeRewrite translates the winning rewrite for the agent, and shows it to the
// other modules, so that a rewrite is no way round a guard.
func (d *delivery) judgeRewrite(ctx context.Context, tasks []*task) {
	runs := d.verdicts()
	i := verdict.WinningRewrite(runs)
	if i < 0 || verdict.Merge(d.event.Spec, runs).Decision.UpdatedInput == nil {
		return
	}
	winner := &d.runs[i]
	input, err := winner.view.Restore(winner.Rewrite)
	if err != nil {
		winner.Answer, winner.OnFailure = verdict.Failed("%v", err), manifest.FailBlock
		return
	}
	winner.Rewrite = input

	rewritten := d.event.WithInput(input)
	var judges []*task
	for _, first := range tasks {
		if first.Hook.Runtime() == manifest.RuntimeModule && first.key() != winner.hook.key() {
			again := *first
			again.views = viewsFor(&first.bound, rewritten)
			judges = append(judges, &again)
		}
	}
	for _, second := range d.runTogether(ctx, judges) {
		if second.Block || !second.Status.Judged() {
			second.Context, second.Message = "", ""
			d.runs = append(d.runs, second)
		}
	}
}

func (d *delivery) verdicts() []verdict.Run {
	runs := make([]verdict.Run, len(d.runs))
	for i, run := range d.runs {
		runs[i] = run.Run
	}
	return runs
}

func (d *delivery) result() Result {
	result := Result{Document: verdict.Merge(d.event.Spec, d.verdicts()), Deferred: d.deferred, Details: make([]RunDetail, len(d.runs))}
	for i, run := range d.runs {
		result.Details[i] = RunDetail{Duration: run.Outcome.Duration, Refusals: slices.Clip(run.Outcome.Refusals)}
	}
	return result
}
