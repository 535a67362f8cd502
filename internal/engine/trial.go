package engine

import (
	"context"
	"slices"

	"github.com/tenterhook/tenterhook/engine/obstacle"
	"github.com/tenterhook/tenterhook/internal/engine/internal/admission"
	"github.com/tenterhook/tenterhook/internal/engine/internal/dialect"
	"github.com/tenterhook/tenterhook/internal/engine/internal/evaluate"
	"github.com/tenterhook/tenterhook/internal/engine/internal/verdict"
	"github.com/tenterhook/tenterhook/internal/paths"
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/manifest"
)

// Trial is a made-up event for one hook.
type Trial struct {
	// Payload is sent as it is, with nothing added.
	Payload []byte
	// Dir is the working directory, whatever the payload says.
	Dir string
	// MatcherInput, when set, must meet the hook's matcher for it to run.
	MatcherInput string
	// Expect, when set, is the definition hash that the user agreed to try.
	Expect string
	// Env and Processes are as in a Request.
	Env       []string
	Processes job.Host
}

// Hook finds the hook that Try would run: the newest copy, if an update waits.
func (e *Engine) Hook(selector string) (Capability, error) {
	plugin, slot, facts, err := e.findTriable(selector)
	if err != nil {
		return Capability{}, err
	}
	described := e.describe(plugin.Record, facts).Capabilities
	return described[slices.IndexFunc(described, func(c Capability) bool { return c.key() == slot.InUse().Key() })], nil
}

// Try really runs one hook of an enabled plugin, approved or not, and leaves no
// history. An unapproved module gets no files, variables or network. An
// unapproved process has the user's rights, so ask the user first.
func (e *Engine) Try(ctx context.Context, selector string, trial Trial) (Result, error) {
	plugin, slot, facts, err := e.findTriable(selector)
	if err != nil {
		return Result{}, err
	}
	c := shownCopy(slot)
	if now := e.readScripts(plugin.Record, facts); now.edit != nil && !slot.Dropped() {
		// The edited script is what would start, so the trial is of a copy that is not approved.
		edited, _ := admission.ReadHooks(now.record).Find(c.Key())
		c = edited.Newest
		c.Version = now.edit.installed
	}
	if trial.Expect != "" && trial.Expect != c.Hash {
		return Result{}, fail(CodeHookTest, "%s has changed since you saw it, so it was not run", c.Name()).hint("review it again")
	}
	event := evaluate.Event{Event: &dialect.Event{Spec: c.Hook.Event.Spec(), Cwd: paths.Real(trial.Dir)}}
	d := e.newDelivery(Request{Env: trial.Env, Processes: trial.Processes}, event)
	defer d.held.release()
	facts.Damage = d.held.hold

	h := d.hookOf(c.ForTrial(), evaluate.Whole(trial.Payload))
	switch found := admission.Check(c, facts, admission.Undecided...); {
	case found.Kind == obstacle.MissingOption:
		h.Start = failing(found)
	case found.Blocks():
		return Result{}, refusal(c.Name(), found, CodeHookTest)
	}
	if trial.MatcherInput != "" && !manifest.Matches(c.Format(), c.Hook.Selector(), trial.MatcherInput) {
		return resultOf(event, nil), nil
	}
	runs := evaluate.Evaluate(ctx, event, []evaluate.Hook{h})
	if c.Hook.Async {
		// It never joins a decision, so a trial must not show one.
		run := &runs[0]
		run.Answer, run.OnFailure, run.Chosen = verdict.Answer{Status: run.Status, Fault: run.Fault}, manifest.FailContinue, true
	}
	return resultOf(event, runs), nil
}

// notInTheWayOfFinding are the kinds that leave a hook to be shown, and that Try reports.
var notInTheWayOfFinding = slices.Concat(admission.Undecided, []obstacle.Kind{obstacle.Forbidden, obstacle.MissingOption})

func (e *Engine) findTriable(selector string) (*admission.Plugin, admission.Slot, admission.Facts, error) {
	plugin, slot, facts, err := e.find(selector, manifest.KindHook)
	if hasCode(err, CodeUnknownPlugin) || hasCode(err, CodeNotFound) || err == nil && !plugin.Record.Enabled {
		err = fail(CodeHookTest, "plugin hook `%s` is not installed and enabled", selector)
	}
	if err != nil {
		return nil, slot, facts, err
	}
	c := shownCopy(slot)
	if found := admission.Check(c, facts, notInTheWayOfFinding...); found.Blocks() {
		return nil, slot, facts, refusal(c.Name(), found, CodeHookTest)
	}
	return plugin, slot, facts, nil
}
