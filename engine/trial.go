package engine

import (
	"context"
	"slices"

	"github.com/tenterhook/tenterhook/engine/internal/dialect"
	"github.com/tenterhook/tenterhook/engine/internal/verdict"
	"github.com/tenterhook/tenterhook/internal/paths"
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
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

// Hook finds the hook that Try would run.
func (e *Engine) Hook(selector string) (Capability, error) {
	found, _, err := e.triable(selector)
	return found.Capability, err
}

// Try really runs one hook of an enabled plugin, approved or not, and leaves no
// history. An unapproved module gets no files, variables or network. An
// unapproved process has the user's rights, so ask the user first.
func (e *Engine) Try(ctx context.Context, selector string, trial Trial) (Result, error) {
	found, rules, err := e.triable(selector)
	if err != nil {
		return Result{}, err
	}
	if rule := rules.forbids(found); rule != "" {
		return Result{}, fail(CodePolicy, "%s is blocked: %s", found.Name(), rule)
	}
	if trial.Expect != "" && trial.Expect != found.Hash {
		return Result{}, fail(CodeHookTest, "%s has changed since you saw it, so it was not run", found.Name()).hint("review it again")
	}
	t := &task{bound: found, copy: e.hold(found.version.Digest), unapproved: found.Status != trustdb.TrustedEnabled}
	defer t.copy.release()
	if t.copy.fault != nil {
		return Result{}, altered(found.Plugin, t.copy.fault)
	}
	d := &delivery{engine: e, dir: paths.Real(trial.Dir), event: &dialect.Event{Spec: found.Hook.Event.Spec()}, request: Request{Env: trial.Env, Processes: trial.Processes}}
	if trial.MatcherInput == "" || manifest.Matches(found.version.Definition.Format, found.Hook.Selector(), trial.MatcherInput) {
		t.views = []partView{{View: dialect.View{Payload: trial.Payload}}}
		d.runs = d.runTask(ctx, t)
	}
	if found.Hook.Async && len(d.runs) > 0 {
		// It never joins a decision, so a trial must not show one.
		tried := &d.runs[0]
		tried.Answer, tried.OnFailure, tried.Chosen = verdict.Answer{Status: tried.Status, Fault: tried.Fault}, manifest.FailContinue, true
	}
	return d.result(), nil
}

func (e *Engine) triable(selector string) (bound, rules, error) {
	found, rules, err := e.find(selector, manifest.KindHook)
	switch {
	case hasCode(err, CodeUnknownPlugin), hasCode(err, CodeNotFound), err == nil && !found.record.Enabled:
		err = fail(CodeHookTest, "plugin hook `%s` is not installed and enabled", selector)
	case err == nil && found.Why != "":
		err = fail(CodeHookTest, "%s cannot run: %s", found.Name(), found.Why)
	case err == nil && rules.suspends(found.version) != "" && rules.forbidsPackage(found.version) == "":
		err = fail(CodeHookTest, "%s cannot run: %s", found.Name(), rules.suspends(found.version))
	}
	return found, rules, err
}

// find resolves a selector to one capability of one kind. A plugin's name alone
// will do if it has only one.
func (e *Engine) find(text string, kind manifest.Kind) (bound, rules, error) {
	selector := trustdb.ParseSelector(text)
	record, rules, err := e.record(selector.Plugin)
	if err != nil {
		return bound{}, rules, err
	}
	found := slices.DeleteFunc(record.Current.Definition.Capabilities(), func(c manifest.Capability) bool {
		return c.Kind != kind || !selector.Selects(c.Kind, c.ID)
	})
	switch len(found) {
	case 0:
		return bound{}, rules, noMatch(text).hint(`"tenter inspect %s" lists them`, record.ID)
	case 1:
		return bind(record, record.Current, found[0]), rules, nil
	}
	return bound{}, rules, fail(CodeAmbiguous, "`%s` names several capabilities", text).hint("name one, such as %s:%s", record.ID, found[0].ID)
}
