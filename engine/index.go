package engine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/engine/internal/dialect"
	"github.com/tenterhook/tenterhook/engine/internal/notify"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/paths"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// index is what events have read from the ledger since it last changed. It
// fills as needed, so an event costs the same with one plugin or a thousand.
type index struct {
	engine *Engine
	stamp  trustdb.Stamp

	workspaces memo[struct{}, []string]
	triggers   memo[hook.Event, []trustdb.Trigger]
	routes     memo[route, []string]
	plugins    memo[string, *indexedPlugin]
	sessions   memo[string, trustdb.Session]
}

// route is an event and the names that its matchers are tested against.
type route struct {
	event hook.Event
	agent Agent
	names string
}

// indexedPlugin is a plugin with its hooks bound and hashed.
type indexedPlugin struct {
	record *trustdb.Plugin
	// current holds the hooks of the current version, and kept the approved
	// hooks of earlier ones, which older sessions may still run.
	current, kept []bound
}

// checkNotLost tells a ledger that has gone from one that never was, so that
// deleting it does not switch every guard off without a word.
func (e *Engine) checkNotLost() error {
	ledger := filepath.Join(e.options.Home, LedgerFile)
	if _, err := os.Stat(ledger); !errors.Is(err, fs.ErrNotExist) || e.store.Empty() {
		return nil
	}
	return fail(CodeStoreRead, "the ledger %s is gone, although plugins were installed", ledger).hint("restore it from a backup, or install your plugins again")
}

// checkedIndex is an index and the look that last found it current.
type checkedIndex struct {
	index *index
	look  *notify.Look
}

// currentIndex checks the ledger, as every event must.
func (e *Engine) currentIndex() (*index, error) {
	if last := e.checked.Load(); last != nil && last.look.Holds() {
		return last.index, nil
	}
	// SQLite commits in shared memory, which reports nothing, but a writer then
	// closes the log, which does.
	look := e.ledgerWatcher.Begin()
	if look != nil {
		ledger := paths.Real(filepath.Join(e.options.Home, LedgerFile))
		look.Add(e.options.Home, notify.Names)
		look.Add(ledger, notify.Any)
		look.Add(ledger+"-wal", notify.Any)
	}
	stamp, err := e.ledger.Stamp()
	if err != nil {
		return nil, coded(CodeStoreRead, err)
	}
	current := &index{engine: e, stamp: stamp}
	if last := e.checked.Load(); last != nil && last.index.stamp == stamp {
		current = last.index
	} else if err := e.checkNotLost(); err != nil {
		return nil, err
	}
	e.checked.Store(&checkedIndex{current, look})
	return current, nil
}

func (x *index) rules() (rules, error) {
	workspaces, err := x.workspaces.get(struct{}{}, x.engine.Workspaces)
	return rules{x.engine.policy.Current(), workspaces}, err
}

func (x *index) session(id string) (trustdb.Session, error) {
	return x.sessions.get(id, func() (trustdb.Session, error) {
		return ask(x.engine, func(r *trustdb.Reader) (trustdb.Session, error) { return r.Session(id) })
	})
}

// interested lists, in order, the plugins that have a matcher for an event.
func (x *index) interested(agent Agent, event *dialect.Event) ([]string, error) {
	triggers, err := x.triggers.get(event.Spec.Event, func() ([]trustdb.Trigger, error) {
		return ask(x.engine, func(r *trustdb.Reader) ([]trustdb.Trigger, error) { return r.Triggers(event.Spec.Event) })
	})
	if len(triggers) == 0 {
		return nil, err
	}
	// The names in every other format follow from those in the common one.
	names := []string{event.Tool}
	for _, view := range event.Views(manifest.Tenter) {
		names = append(names, view.Names...)
	}
	return x.routes.get(route{event.Spec.Event, agent, strings.Join(slices.Compact(names), "\x00") + "."}, func() (ids []string, _ error) {
		for _, trigger := range triggers {
			if slices.ContainsFunc(event.Views(trigger.Format), func(view dialect.View) bool { return matches(trigger.Format, trigger.Matcher, view) }) {
				ids = append(ids, trigger.Plugin)
			}
		}
		slices.Sort(ids)
		return slices.Compact(ids), nil
	})
}

func matches(format manifest.Format, matcher string, view dialect.View) bool {
	return len(view.Names) == 0 || manifest.Matches(format, matcher, view.Names...)
}

// plugin returns nil for one that is not installed.
func (x *index) plugin(id string) (*indexedPlugin, error) {
	return x.plugins.get(id, func() (*indexedPlugin, error) {
		record, err := ask(x.engine, func(r *trustdb.Reader) (*trustdb.Plugin, error) { return r.Plugin(id) })
		if record == nil {
			return nil, err
		}
		plugin, bindIn := &indexedPlugin{record: record}, binder(record)
		for _, declared := range record.Current.Definition.Capabilities() {
			if declared.Hook != nil {
				plugin.current = append(plugin.current, bind(record, record.Current, declared))
			}
		}
		for _, decision := range record.Decisions {
			if decision.Kind != manifest.KindHook || decision.Version.Retired == 0 || decision.Version.ID == record.Current.ID {
				continue
			}
			if old, found := bindIn(decision.Version, decision.Key); found && old.Status == trustdb.TrustedEnabled {
				plugin.kept = append(plugin.kept, old)
			}
		}
		return plugin, nil
	})
}

// hooksIn gives a session its hooks: the current ones, each replaced by the
// approved copy that the session began with while it waits for review.
func (p *indexedPlugin) hooksIn(session trustdb.Session) []bound {
	hooks := p.current
	for _, old := range p.kept {
		if !session.Keeps(old.version) {
			continue
		}
		switch i := slices.IndexFunc(hooks, func(b bound) bool { return b.ID == old.ID }); {
		case i < 0:
			hooks = append(slices.Clip(hooks), old)
		case hooks[i].Status != trustdb.TrustedEnabled:
			hooks = slices.Clone(hooks)
			hooks[i] = old
		}
	}
	return hooks
}
