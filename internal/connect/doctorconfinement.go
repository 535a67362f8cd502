package connect

import (
	"cmp"
	"errors"

	"github.com/tenterhook/tenterhook/engine/obstacle"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/reach"
)

// The codes of the problems that a process hook can have with its confinement.
const (
	FullRights    = "full-rights"
	CannotConfine = "cannot-confine"
	Refused       = "refused"
)

// couldBeConfined finds the hooks that run with all the user's rights, though neither their author nor this machine needs that.
func couldBeConfined(p *engine.Plugin) (problems []Problem) {
	for _, c := range p.Capabilities {
		used := c.InUse()
		needsAll := reach.PermitAll.IsIncludedIn(used.Declared())
		if c.Active() && used.IsProcessHook() && used.Reach.Unconfined && !needsAll && used.CannotConfine() == nil {
			problems = append(problems, warning(FullRights, "tenter approve "+c.Name()+" --running --confine",
				"%s runs with all your rights, and could be confined", c.Name()))
		}
	}
	return problems
}

func cannotConfine(c engine.Capability, lapse obstacle.Obstacle) Problem {
	if lapse.Command() == "" {
		return failure(CannotConfine,
			"use a machine that can confine it, or reject it: the policy does not let it run with all your rights",
			"%s does not run: %s", c.Name(), lapse.Cause())
	}
	return failure(CannotConfine, lapse.Command(), "%s does not run: %s. Here it can run only with all your rights", c.Name(), lapse.Cause())
}

// unsettledRefusals has a problem for each decision that the hooks of a plugin wait for.
func (a *Agents) unsettledRefusals(p *engine.Plugin) (problems []Problem) {
	if !p.Enabled {
		return nil
	}
	refusals, err := a.engine.Refusals(p.ID)
	if err != nil {
		named, _ := errors.AsType[*engine.Error](err)
		named = cmp.Or(named, &engine.Error{Message: err.Error(), Hint: "fix the cause"})
		return []Problem{failure(Unreadable, named.Hint, "%s", named.Message)}
	}
	for _, refusal := range refusals {
		problems = append(problems, warning(Refused, refusal.WaysOut(),
			"%s:%s wanted to %s, and was refused %s", p.ID, refusal.Hook, refusal.Deed(), review.Count(refusal.Count, "time")))
	}
	return problems
}
