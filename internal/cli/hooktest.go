package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/nativehost"
	"github.com/tenterhook/tenterhook/trustdb"
)

func (a *app) hook() *cobra.Command {
	var path string
	test := a.verb("test <selector>", "Really run one installed hook on a fixture; it needs no approval", func(ctx context.Context, e *engine.Engine, args []string) error {
		tried, err := e.Hook(args[0])
		if err != nil {
			return err
		}
		trial, err := readFixture(path, tried.Hook.Event)
		if err != nil {
			return &engine.Error{Code: engine.CodeHookTest, Message: fmt.Sprintf("the fixture %s cannot be used: %v", path, err),
				Hint: fmt.Sprintf(`write it as {"event": %q, "stdin": {…the payload…}}`, tried.Hook.Event)}
		}
		switch {
		case tried.Status == trustdb.TrustedEnabled:
		case tried.Reach.Unconfined:
			a.say("%s is not approved, and runs unsandboxed with all your rights", tried.Name())
		default:
			a.say("%s is not approved, so it gets no files, variables or network", tried.Name())
		}
		trial.Expect, trial.Env, trial.Processes = tried.Hash, os.Environ(), nativehost.Host{}
		result, err := e.Try(ctx, args[0], trial)
		if err != nil {
			return err
		}
		return a.print(result, a.trialRows(tried.Name(), result)...)
	}, "hook test guard:shell --fixture rm.json")
	test.Long = test.Short + ".\n\nA fixture has event and stdin, and may have matcher_input and cwd. An unapproved\nmodule gets no permissions; an unapproved process runs with all your rights."
	test.Flags().StringVar(&path, "fixture", "", "the fixture's `file`")
	_ = test.MarkFlagRequired("fixture")
	return family("hook", "Try an installed hook", test)
}

func (a *app) trialRows(name string, result engine.Result) []row {
	if len(result.Terminals) == 0 {
		return []row{{"hook-test", name, "status=not_matched"}}
	}
	run := result.Terminals[0]
	rows := []row{{"hook-test", name, pair("status", run.Status)}}
	details := []row{{"error", string(run.Error)}}
	if isTerminal(a.stdout) {
		details = append(details, row{"reason", string(result.Decision.BlockReason)}, row{"stdout", run.Stdout}, row{"stderr", run.Stderr}, row{"time", result.Details[0].Duration.String()})
	}
	for _, detail := range details {
		if detail[1] != "" {
			rows = append(rows, detail)
		}
	}
	return rows
}

func readFixture(path string, event hook.Event) (trial engine.Trial, err error) {
	text, err := fixtureText(path)
	var fixture struct {
		Event        string          `json:"event"`
		Stdin        json.RawMessage `json:"stdin"`
		MatcherInput string          `json:"matcher_input"`
		Cwd          string          `json:"cwd"`
	}
	if err == nil {
		err = json.Unmarshal(text, &fixture)
	}
	switch spec, _ := hook.Lookup(fixture.Event); {
	case err != nil:
		return trial, err
	case spec.Event != event:
		return trial, fmt.Errorf("its event is %q, and the hook's is %s", fixture.Event, event)
	case fixture.Stdin == nil:
		return trial, errors.New("it has no stdin")
	}
	trial = engine.Trial{Payload: fixture.Stdin, MatcherInput: fixture.MatcherInput, Dir: cmp.Or(fixture.Cwd, ".")}
	if info, err := os.Stat(trial.Dir); err != nil || !info.IsDir() {
		return trial, fmt.Errorf("its cwd %s is not a folder", trial.Dir)
	}
	return trial, nil
}

const maxFixture = 64 << 20

var errLargeFixture = errors.New("it is larger than 64 MiB")

// fixtureText refuses a large file unread, and counts the bytes of a pipe,
// which has no size.
func fixtureText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxFixture {
		return nil, errLargeFixture
	}
	raw, err := io.ReadAll(io.LimitReader(file, maxFixture+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > maxFixture {
		return nil, errLargeFixture
	}
	return manifest.DecodeText(raw)
}
