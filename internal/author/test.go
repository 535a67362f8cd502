package author

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/nativehost"
	"github.com/tenterhook/tenterhook/reach"
	"github.com/tenterhook/tenterhook/trustdb"
)

// Report is what a plugin's cases came to.
type Report struct {
	Built  []Module     `json:"built"`
	Cases  []CaseResult `json:"cases"`
	Failed int          `json:"failed"`
	// Notes name variables that the source reads and no hook is given, and say if nothing could be confined.
	Notes []string `json:"notes"`
}

// CaseResult is what one case came to. It passed if it has no Differences.
type CaseResult struct {
	Name string `json:"name"`
	// Line is where the case starts in tests.toml, or 0.
	Line int `json:"line"`
	// Outcome is that of its last event, in the words of expect.
	Outcome string `json:"outcome"`
	// Time is how long its hooks ran.
	Time        time.Duration `json:"time_ns"`
	Differences []string      `json:"differences"`
	// Notes say what was refused, and what would grant it.
	Notes []string `json:"notes"`
}

// Test builds a plugin and runs those of its cases whose names hold only. They
// run in a scratch engine that shares nothing with the user's but its policy and
// compiled modules. A process hook is confined to what its manifest declares, where the machine can do that.
func Test(ctx context.Context, user *engine.Engine, options Options, only string) (*Report, error) {
	f, err := openFolder(options.Dir)
	if err != nil {
		return nil, err
	}
	cases, err := readCases(f)
	if err != nil {
		return nil, err
	}
	if cases = slices.DeleteFunc(cases, func(c testCase) bool { return !strings.Contains(c.Name, only) }); len(cases) == 0 {
		return nil, problem(codeInvalidCases, "", "no case has %q in its name", only)
	}
	s, err := prepare(ctx, f, options)
	if err != nil {
		return nil, err
	}
	defer removeScratch(s.scratch)
	e, err := engine.Open(engine.Options{Home: filepath.Join(s.scratch, "state"), Parent: user.Home()})
	if err != nil {
		return nil, err
	}
	defer e.Close()
	b := &bench{staging: s, engine: e, configured: map[configKey]string{}}
	if b.installed, err = e.Install(ctx, s.copy, engine.InstallOptions{Format: f.plugin.Format}); err != nil {
		return nil, err
	}
	if _, err := e.Approve(ctx, f.plugin.ID, engine.DecideOptions{TermsOf: declaredTerms(b.installed, options.Allow)}); err != nil {
		return nil, err
	}
	b.installed, err = e.Plugin(f.plugin.ID)
	if err != nil {
		return nil, err
	}
	defer b.server.close()

	report := &Report{Built: append([]Module{}, s.built...), Notes: s.ungivenVariables()}
	if why := nativehost.CanConfine(); why != nil && slices.ContainsFunc(b.installed.Capabilities, engine.Capability.IsProcessHook) {
		report.Notes = append(report.Notes, "commands ran with all your rights, so a missing permission would go unnoticed: "+why.Error())
	}
	for i, c := range cases {
		result, err := b.run(ctx, i, c)
		if ctx.Err() != nil {
			return nil, problem(engine.CodeCancelled, "", "the test was interrupted")
		} else if err != nil {
			return nil, problem(codeInvalidCases, "", "%s: the case %q cannot be set up: %v", casesFile, c.Name, err)
		}
		report.Cases = append(report.Cases, result)
		if len(result.Differences) > 0 {
			report.Failed++
		}
	}
	return report, nil
}

// declaredTerms give each process hook all that it declares, and what the author adds.
func declaredTerms(plugin *engine.Plugin, added []reach.Permission) map[string]trustdb.Terms {
	termsOf := map[string]trustdb.Terms{}
	for _, c := range plugin.Capabilities {
		if c.IsProcessHook() {
			termsOf[c.StableID()] = trustdb.Terms{Confined: nativehost.CanConfine() == nil, Allow: slices.Concat(c.Declared(), added)}
		}
	}
	return termsOf
}

// bench is the scratch engine, with the plugin installed and approved.
type bench struct {
	*staging
	engine     *engine.Engine
	installed  *engine.Plugin
	configured map[configKey]string
	server     replyServer
}

func (b *bench) run(ctx context.Context, number int, c testCase) (CaseResult, error) {
	result := CaseResult{Name: c.Name, Line: c.line, Differences: []string{}, Notes: []string{}}
	sc, err := b.newScene(number)
	if err != nil {
		return result, err
	}
	defer removeScratch(sc.home)
	for i, s := range append([]step{c.step}, c.Then...) {
		if err := sc.arrange(s.setting); err != nil {
			return result, err
		}
		got, err := sc.send(ctx, s)
		if err != nil {
			return result, err
		}
		for _, detail := range got.Details {
			result.Time += detail.Duration
		}
		for _, note := range sc.notes(got, s) {
			if !slices.Contains(result.Notes, note) {
				result.Notes = append(result.Notes, note)
			}
		}
		overruled := slices.ContainsFunc(got.Details, func(detail engine.RunDetail) bool { return detail.Overruled })
		if overruled {
			// The whole reason has commands for a user, and the notes have what an author needs.
			got.Decision.PermissionReason = "the hook was refused something"
		}
		result.Outcome, result.Differences = outcomeOf(got.Document), append(result.Differences, sc.compare(s, got.Document)...)
		if len(result.Differences) == 0 && overruled {
			result.Differences = []string{"the " + result.Outcome +
				" came from Tenterhook, not from the hook, because the hook was refused something"}
		}
		if len(result.Differences) > 0 {
			if len(c.Then) > 0 {
				result.Differences[0] = fmt.Sprintf("at event %d, %s: %s", i+1, s.Event, result.Differences[0])
			}
			break
		}
	}
	return result, nil
}

// send dispatches a step's event. Async hooks are run in turn, so that the case
// sees how they ended.
func (sc *scene) send(ctx context.Context, s step) (engine.Result, error) {
	payload, err := json.Marshal(sc.expandAll(sc.payload(s)))
	if err != nil {
		return engine.Result{}, err
	}
	got, err := sc.engine.Dispatch(ctx, engine.Request{
		Payload: payload, Agent: engine.Agent(s.Agent), Env: sc.environment(), Processes: nativehost.Host{}, Background: engine.DeferBackground,
	})
	for _, c := range sc.installed.Capabilities {
		if err != nil || !got.Deferred || !c.Reviewable() || c.Hook == nil || !c.Hook.Async || c.Hook.Event != hook.Event(s.Event) {
			continue
		}
		var tried engine.Result
		tried, err = sc.engine.Try(ctx, c.StableID(), engine.Trial{
			Payload: payload, Dir: sc.workspace, Env: sc.environment(), Processes: nativehost.Host{},
			MatcherInput: gjson.GetBytes(payload, c.Hook.Event.Spec().MatchKey).Str,
		})
		got.Terminals, got.Details = append(got.Terminals, tried.Terminals...), append(got.Details, tried.Details...)
	}
	return got, err
}
