package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tenterhook/tenterhook/engine/internal/verdict"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/job"
)

// partsAtOnce bounds how many files of one patch one hook judges at a time.
const partsAtOnce = 4

// runTogether starts every task at once, and returns the runs in the tasks' order.
func (d *delivery) runTogether(ctx context.Context, tasks []*task) []run {
	runs := make([][]run, len(tasks))
	var others sync.WaitGroup
	for i, task := range tasks {
		if i == len(tasks)-1 {
			runs[i] = d.runTask(ctx, task) // Here, which spares a lone hook a thread's waking.
		} else {
			others.Go(func() { runs[i] = d.runTask(ctx, task) })
		}
	}
	others.Wait()
	return slices.Concat(runs...)
}

func (d *delivery) runTask(ctx context.Context, t *task) []run {
	runs := make([]run, len(t.views))
	if len(runs) == 1 {
		runs[0] = d.runView(ctx, t, t.views[0])
		return runs
	}
	var parts errgroup.Group
	parts.SetLimit(partsAtOnce)
	for i, view := range t.views {
		parts.Go(func() error {
			runs[i] = d.runView(ctx, t, view)
			return nil
		})
	}
	_ = parts.Wait()
	return runs
}

func (d *delivery) runView(ctx context.Context, t *task, view partView) (r run) {
	r = run{hook: &t.bound, view: view.View, Run: verdict.Run{
		Name: t.Name(), StatusMessage: t.Hook.StatusMessage, Part: view.part, Parts: view.parts,
		OnFailure: t.OnFailure, Chosen: t.terms.OnFailure != "" || t.Hook.OnFailure != "",
	}}
	// A panic would end the program, and some agents read its exit code as a verdict.
	defer func() {
		if fault := recover(); fault != nil {
			r.Answer = verdict.Failed("internal error: %v", fault)
		}
	}()
	limit, size := t.version.Definition.Format.Contract().PayloadLimit, int64(len(view.Payload))+d.request.Unread
	switch {
	case t.copy.fault != nil:
		r.Answer, r.OnFailure = verdict.Failed("%v", t.alteration()), blockTools(d.event.Spec, r.OnFailure)
	case size > int64(limit) || d.request.Unread > 0:
		r.Answer = verdict.Skipped(size, limit)
	case d.event.Malformed:
		r.Answer = verdict.Failed("the agent's payload is not valid JSON")
		r.OurFault = true
	default:
		r.Outcome = d.execute(ctx, t, view.Payload)
		r.Answer = verdict.Read(d.question(t, view.Input), r.Outcome)
		if r.Status == hook.RunCancelled && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			r.Answer = verdict.Answer{Status: hook.RunTimedOut, Fault: "hook was still running when the agent's own time limit came"}
		}
	}
	return r
}

func (d *delivery) question(t *task, input []byte) verdict.Question {
	return verdict.Question{Event: d.event.Spec, Format: t.version.Definition.Format, Hook: t.Hook, Input: input}
}

func (d *delivery) execute(ctx context.Context, t *task, payload []byte) job.Outcome {
	work, err := d.jobFor(t)
	if errors.Is(err, errNoRunDir) {
		return job.Outcome{End: job.Unavailable, Fault: err.Error()}
	}
	if err != nil {
		return job.Outcome{Fault: err.Error()}
	}
	work.Stdin = payload
	if p := t.Hook.Permissions; work.Sandbox != nil && d.request.Repeated && (p.Data || p.Workspace == "write" || len(p.HTTP) > 0) {
		return job.Outcome{End: job.Unavailable, Fault: `the server was lost while it ran this hook; try again, and if it happens again run "tenter serve --stop"`}
	}
	if work.Sandbox != nil {
		return d.engine.modules.Run(ctx, work)
	}
	if d.request.Processes == nil {
		return job.Outcome{Fault: "this program runs only sandboxed hooks"}
	}
	defer d.engine.store.Restore(t.version.Digest)
	return d.request.Processes.Run(ctx, work)
}

// startInBackground runs a hook that never joins the decision.
func (d *delivery) startInBackground(t *task) {
	e, release := d.engine, d.engine.store.Hold(t.version.Digest)
	e.background.Go(func() {
		defer release()
		began := time.Now()
		runs := d.runTask(e.lifetime, t)
		for _, r := range runs {
			d.leaveFeedback(t, verdict.Feedback(d.question(t, r.view.Input), r.Outcome, r.Answer))
		}
		d.remember(runs, nil, began)
	})
}

// alteration names the repair of a task's copy. An update cannot restore the
// earlier package that a session keeps.
func (t *task) alteration() *Error {
	fault := altered(t.Plugin, t.copy.fault)
	if t.version.Digest != t.record.Current.Digest {
		return fault.hint(`this session still has the copy from before an update; run "tenter review %s" to move on to the new one`, t.Plugin)
	}
	return fault
}
