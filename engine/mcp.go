package engine

import (
	"cmp"
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/nativehost"
	"github.com/tenterhook/tenterhook/trustdb"
)

// ServerCaller is the MCP client that a server is started for.
type ServerCaller struct {
	Env            []string
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// recheckServerEvery is how soon a running server feels a reject.
const recheckServerEvery = 500 * time.Millisecond

// RunServer runs an approved stdio MCP server in the cleared environment, and
// returns its exit code. The server is ended if its approval is withdrawn; an
// update leaves it running.
func (e *Engine) RunServer(ctx context.Context, selector string, caller ServerCaller) (int, error) {
	found, rules, err := e.find(selector, manifest.KindMCPServer)
	if err != nil {
		return 0, err
	}
	if err := mayServe(found, rules, caller.Env); err != nil {
		return 0, err
	}
	server, plugin := found.MCPServer, found.version.Definition
	if server.URL != "" {
		return 0, fail(CodeInvalidArgument, "%s is not a program to start", found.Name()).hint("give its URL to your MCP client")
	}
	t := &task{bound: found, copy: e.hold(found.version.Digest)}
	defer t.copy.release()
	if t.copy.fault != nil {
		return 0, altered(found.Plugin, t.copy.fault)
	}
	options, err := t.options()
	if err != nil {
		return 0, fail(CodeInvalidArgument, "%s cannot start: %v", found.Name(), err)
	}
	project := cmp.Or(nativehost.Getenv(caller.Env, "CLAUDE_PROJECT_DIR"), caller.Dir)
	work, at, err := e.launch(t, server.Process, manifest.Places{Project: project, Options: options},
		nativehost.Environment(caller.Env, slices.Concat(server.PassEnv, found.terms.Env)...))
	if err != nil {
		return 0, coded(CodeStoreWrite, err)
	}
	work.Env = slices.Clone(work.Env)
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		work.Env = setEnv(work.Env, name, plugin.Expand(server.Env[name], at))
	}
	work.Dir = cmp.Or(plugin.Expand(server.Dir, at), caller.Dir)
	if server.Dir != "" && !filepath.IsAbs(work.Dir) {
		work.Dir = filepath.Join(at.Root, work.Dir)
	}

	ctx, stop := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		stop(e.watchServer(ctx, found, caller.Env))
	}()
	code, err := nativehost.Serve(ctx, work, caller.Stdin, caller.Stdout, caller.Stderr)
	stop(nil)
	<-watched
	e.store.Restore(found.version.Digest)
	if withdrawn := context.Cause(ctx); hasCode(withdrawn, CodeNotApproved) {
		return 0, withdrawn
	}
	return code, err
}

func mayServe(server bound, rules rules, env []string) error {
	why := cmp.Or(server.Why, rules.suspends(server.version), rules.forbids(server))
	switch {
	case why != "":
	case !server.record.Enabled:
		why = `its plugin is disabled; run "tenter enable ` + server.Plugin + `"`
	case server.Status != trustdb.TrustedEnabled:
		why = "it is " + server.Status.String() + ` and not approved; run "tenter review ` + server.Plugin + `"`
	case !loadsIn(server.version.Definition, env):
		why = "its plugin's `when` condition is not met"
	default:
		return nil
	}
	return fail(CodeNotApproved, "the MCP server %s may not run: %s", server.Name(), why)
}

// watchServer returns once the user or the policy no longer wants a server.
func (e *Engine) watchServer(ctx context.Context, started bound, env []string) error {
	for tick := time.Tick(recheckServerEvery); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
		record, rules, err := e.record(started.Plugin)
		if hasCode(err, CodeUnknownPlugin) {
			return fail(CodeNotApproved, "the MCP server %s was removed", started.Name())
		}
		if err != nil {
			continue
		}
		if err := mayServe(stillRunning(record, started), rules, env); err != nil {
			return err
		}
	}
}

// stillRunning gives a running server its status. An update does not cut it off,
// nor does approving the update; a rollback does.
func stillRunning(record *trustdb.Plugin, started bound) bound {
	current, declared := binder(record)(record.Current, started.key())
	if declared && current.Status == trustdb.TrustedEnabled {
		return current
	}
	old := bind(record, started.version, started.Capability.Capability)
	if old.Status == trustdb.TrustedEnabled && old.decision.Version.Retired == 0 {
		old.Status = trustdb.Modified
	}
	return old
}
