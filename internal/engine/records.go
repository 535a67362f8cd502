package engine

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/engine/internal/admission"
	"github.com/tenterhook/tenterhook/internal/engine/internal/evaluate"
	"github.com/tenterhook/tenterhook/internal/engine/internal/history"
	"github.com/tenterhook/tenterhook/internal/engine/internal/verdict"
	"github.com/tenterhook/tenterhook/trustdb"
)

// Run is one past run of one hook. History keeps the last 50,000, with no
// payloads or raw output.
type Run struct {
	ID     int64     `json:"id"`
	Time   time.Time `json:"time"`
	Plugin string    `json:"plugin"`
	Hook   string    `json:"hook"`
	Agent  string    `json:"agent"`
	Event  string    `json:"event"`
	Tool   string    `json:"tool"`
	// Status is a hook.RunStatus.
	Status string `json:"status"`
	// Effect is the strongest thing that the run did: stop, block, ask, allow,
	// rewrite, feedback or context. It is empty for a quiet run.
	Effect string `json:"effect"`
	// Reason is the fault of a run that failed, and otherwise the hook's reason.
	Reason string `json:"reason"`
	// EngineTime is what the whole event took beyond its slowest hook.
	HookTime   time.Duration `json:"hook_ns"`
	EngineTime time.Duration `json:"engine_ns"`
	// Refusals are the first few things that it was kept from doing, and Refused counts them all.
	Refusals []hook.Refusal `json:"refusals"`
	Refused  int            `json:"refused"`
}

// RunFilter picks runs. Its zero value picks all.
type RunFilter struct {
	// After is the ID of the last run that the caller has.
	After        int64
	Plugin, Hook string
	// Limit keeps only so many of the newest.
	Limit int
}

// Runs returns past runs, oldest first.
func (e *Engine) Runs(filter RunFilter) ([]Run, error) {
	stored, err := e.history.Runs(history.Filter(filter))
	runs := make([]Run, len(stored))
	for i, run := range stored {
		runs[i] = Run(run)
	}
	if err != nil {
		return nil, fail(codeStoreRead, "the history cannot be read: %v", err).hint("delete history.db in %s to start a new one",
			e.options.Home)
	}
	return runs, nil
}

// Audit returns the last limit installs and decisions, or all if limit is 0,
// oldest first.
func (e *Engine) Audit(limit int) ([]trustdb.Entry, error) {
	return ask(e, func(r *trustdb.Reader) ([]trustdb.Entry, error) { return r.Audit(limit) })
}

// VerifyAudit checks the audit chain against the ledger, and rehashes every
// installed package. It returns one sentence for each discrepancy.
func (e *Engine) VerifyAudit() ([]string, error) {
	findings, err := ask(e, (*trustdb.Reader).Verify)
	if err := cmp.Or(err, e.checkNotLost()); err != nil {
		return nil, err
	}
	records, err := ask(e, (*trustdb.Reader).Plugins)
	for _, record := range records {
		plugin := admission.Read(record)
		for _, decision := range record.Decisions {
			if plugin.CopyDecidedBy(&decision) == nil {
				findings = append(findings, "the definition of "+decision.Key.String()+" was edited in the ledger")
			}
		}
		for _, version := range record.Versions() {
			if fault := e.rehash(version.Digest); fault != nil {
				findings = append(findings, "the package "+version.Digest+" of "+record.ID+" was altered: "+fault.Error())
			}
		}
	}
	return findings, err
}

// remember queues runs for the history. Terminals is nil for background runs.
func (d *delivery) remember(runs []evaluate.Run, terminals []hook.Terminal, began time.Time) {
	var slowest time.Duration
	for _, r := range runs {
		slowest = max(slowest, r.Outcome.Duration)
	}
	engineTime := max(time.Since(began)-slowest, 0)
	records := make([]history.Run, len(runs))
	for i, r := range runs {
		fault, _, _ := strings.Cut(r.Fault, "\n")
		records[i] = history.Run{
			Time: began, Agent: string(d.request.Agent), Event: string(d.event.Spec.Event), Tool: d.event.Tool,
			Status: string(r.Status), Reason: cmp.Or(fault, r.Reason, r.StopReason), HookTime: r.Outcome.Duration, EngineTime: engineTime,
			Refusals: verdict.Recorded(r.Refusals[:min(len(r.Refusals), history.MaxRefusals)]), Refused: len(r.Refusals),
		}
		records[i].Plugin, records[i].Hook, _ = strings.Cut(r.Name, ":")
		if terminals != nil {
			records[i].Effect = strongestEffect(r.Asks(d.event.Spec), terminals[i].Effects)
		}
	}
	d.engine.history.Add(records...)
}

func strongestEffect(asks bool, effects []hook.Effect) string {
	has := func(effect hook.Effect) bool { return slices.Contains(effects, effect) }
	switch {
	case has(hook.EffectStopped):
		return "stop"
	case has(hook.EffectBlocked):
		return "block"
	case asks:
		return "ask"
	case has(hook.EffectPermissionAllowed):
		return "allow"
	case has(hook.EffectRewriteSelected):
		return "rewrite"
	case has(hook.EffectFeedback):
		return "feedback"
	case has(hook.EffectContext):
		return "context"
	}
	return ""
}
