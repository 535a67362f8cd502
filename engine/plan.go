package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenterhook/tenterhook/engine/internal/dialect"
	"github.com/tenterhook/tenterhook/engine/internal/store"
	"github.com/tenterhook/tenterhook/internal/paths"
	"github.com/tenterhook/tenterhook/nativehost"
	"github.com/tenterhook/tenterhook/trustdb"
)

// plan is the hooks that an event will run, with their packages held and checked.
type plan struct {
	tasks  []*task
	copies map[string]*heldCopy
}

// task is one approved hook and the views of the event that it matches.
type task struct {
	bound
	views []partView
	copy  *heldCopy
	// unapproved marks a trial of a hook that has no approval, and so no grants.
	unapproved bool
}

// partView is a view and its place among the views of one action.
type partView struct {
	dialect.View
	part, parts int
}

// heldCopy is a frozen package that cannot be collected until it is released.
type heldCopy struct {
	dir     string
	listing store.Listing
	fault   error
	release func()
}

func (e *Engine) hold(digest string) *heldCopy {
	held := &heldCopy{dir: e.store.Dir(digest), release: e.store.Hold(digest)}
	held.listing, held.fault = e.store.Verify(digest)
	return held
}

func (p *plan) release() {
	for _, held := range p.copies {
		held.release()
	}
}

func (p *plan) sound() bool {
	return !slices.ContainsFunc(p.tasks, func(t *task) bool { return t.copy.fault != nil })
}

func (d *delivery) plan() (*plan, error) {
	var last *index
	for {
		current, err := d.engine.currentIndex()
		if err != nil {
			return nil, err
		}
		d.notices, d.runs = nil, nil
		planned := &plan{copies: map[string]*heldCopy{}}
		if err = d.fill(planned, current); err == nil && (planned.sound() || current == last) {
			return planned, nil
		}
		// A copy can also be missing because its plugin was removed a moment ago.
		planned.release()
		if err != nil {
			return nil, err
		}
		last = current
	}
}

func (d *delivery) fill(planned *plan, index *index) error {
	rules, err := index.rules()
	if err != nil {
		return err
	}
	if err := d.joinSession(index); err != nil {
		return err
	}
	if err := d.enforcePolicy(index, rules); err != nil {
		return err
	}
	ids, err := index.interested(d.request.Agent, d.event)
	for _, id := range ids {
		plugin, err := index.plugin(id)
		if err != nil {
			return err
		}
		if plugin == nil || !plugin.record.Enabled {
			continue
		}
		for _, candidate := range plugin.hooksIn(d.session) {
			if next := d.admit(candidate, rules); next != nil {
				digest := next.version.Digest
				if planned.copies[digest] == nil {
					planned.copies[digest] = d.engine.hold(digest)
				}
				next.copy = planned.copies[digest]
				planned.tasks = append(planned.tasks, next)
			}
		}
	}
	return err
}

// admit returns a task for a hook that matches and may run. Of one that matches
// and may not, the user gets a notice, unless that was the user's own decision.
func (d *delivery) admit(candidate bound, rules rules) *task {
	if candidate.Hook.Event != d.event.Spec.Event || candidate.Inactive != "" || candidate.Status == trustdb.TrustedDisabled || !d.reaches(candidate.version) {
		return nil
	}
	views := viewsFor(&candidate, d.event)
	if len(views) == 0 {
		return nil
	}
	why := cmp.Or(candidate.Why, rules.suspends(candidate.version), rules.forbids(candidate))
	switch {
	case why != "":
	case candidate.Status == trustdb.TrustedEnabled:
		return &task{bound: candidate, views: views}
	case candidate.Status == trustdb.Modified:
		why = fmt.Sprintf(`it is modified since your decision; run "tenter review %s" to see the change`, candidate.Plugin)
	default:
		why = fmt.Sprintf(`it needs review; run "tenter review %s"`, candidate.Plugin)
	}
	d.addNotice(candidate.Hash, "hook "+candidate.Name()+" did not run: "+why)
	return nil
}

// reaches reports whether a version takes events from this caller.
func (d *delivery) reaches(version *trustdb.Version) bool {
	origin := version.Origin
	if origin.OnlyAgent != "" && origin.OnlyAgent != string(d.request.Agent) {
		return false
	}
	if d.event.Malformed && d.cwd() == "" {
		return loadsIn(version.Definition, d.request.Env) // Its cwd was cut off, so it could be from any project.
	}
	// An agent that changes directory is still working on its project.
	if project := origin.OnlyProject; project != "" && !paths.Within(project, paths.Real(d.projectDir())) && !paths.Within(project, paths.Real(d.cwd())) {
		return false
	}
	return loadsIn(version.Definition, d.request.Env)
}

func (d *delivery) cwd() string { return cmp.Or(d.dir, d.event.Cwd) }

func (d *delivery) projectDir() string {
	return cmp.Or(nativehost.Getenv(d.request.Env, "CLAUDE_PROJECT_DIR"), d.cwd())
}

func viewsFor(candidate *bound, event *dialect.Event) (matching []partView) {
	format := candidate.version.Definition.Format
	views := event.Views(format)
	if written := candidate.Hook.Dialect; written != "" {
		views = event.Untranslated(written)
	}
	for i, view := range views {
		if matches(format, candidate.Hook.Selector(), view) &&
			(event.Malformed || candidate.Hook.MeetsCondition(view.Tool, view.Input, event.Cwd)) {
			matching = append(matching, partView{view, i, len(views)})
		}
	}
	return matching
}
