package evaluate

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/tenterhook/tenterhook/internal/engine/internal/verdict"
	"github.com/tenterhook/tenterhook/reach"
)

// ChainMasks leaves one mask among runs, in place. Hooks that each replaced a
// tool's output all saw the original, so whichever won would bring back what the
// others hid. Each after the first is run again, on what the one before it made.
func ChainMasks(ctx context.Context, event Event, runs []Run) {
	var masked json.RawMessage
	var holder *Run
	for i := range runs {
		run := &runs[i]
		if run.Mask() == nil {
			continue
		}
		if holder == nil {
			holder, masked = run, run.Mask()
			continue
		}
		part := Part{View: run.view.WithOutput(masked), index: run.Part, count: run.Parts}
		again := run.hook.run(ctx, event, part)
		run.Refusals, run.Unsettled = union(run.Refusals, again.Refusals), union(run.Unsettled, again.Unsettled)
		switch {
		case !again.Status.Judged():
			run.Answer = again.Answer
			run.Withholds = true
		case again.Mask() == nil:
			run.TakeMaskOf(verdict.Answer{}) // Nothing was left for it to hide.
		default:
			holder.TakeMaskOf(verdict.Answer{})
			run.TakeMaskOf(again.Answer)
			holder, masked = run, run.Mask()
		}
	}
}

func union(first, second []reach.Refusal) []reach.Refusal {
	added := slices.DeleteFunc(slices.Clone(second), func(refusal reach.Refusal) bool { return slices.Contains(first, refusal) })
	return slices.Concat(first, added)
}
