package cli

import (
	"context"
	"fmt"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/review"
)

func (a *app) update() *cobra.Command {
	var dryRun, check bool
	command := a.verb("update [plugin]", "Fetch a plugin again from its source; what you approved runs until you decide",
		func(ctx context.Context, e *engine.Engine, args []string) error {
			if len(args) == 0 && !check {
				return usagef("name a plugin, or pass --check to see which have an update")
			}
			if len(args) == 0 {
				checks, err := e.CheckUpdates(ctx, a.progress())
				return a.printChecks(e, checks, err)
			}
			if !check && !dryRun {
				return a.installUpdate(ctx, e, args[0])
			}
			candidate, err := e.PrepareUpdate(ctx, args[0], a.progress())
			if err != nil {
				return err
			}
			defer candidate.Discard()
			if check {
				return a.printChecks(e, []engine.UpdateCheck{{Plugin: candidate.ID, Candidate: candidate}}, nil)
			}
			return a.printDiff(candidate.Plugin)
		}, "update --check", "update guard --dry-run", "update guard")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "show what would change, and change nothing")
	command.Flags().BoolVar(&check, "check", false, "say which plugins have an update, and install none")
	return command
}

func (a *app) installUpdate(ctx context.Context, e *engine.Engine, id string) error {
	was, err := e.Plugin(id)
	if err != nil {
		return err
	}
	p, err := e.Update(ctx, id, a.progress())
	if err != nil {
		return err
	}
	changed := was.Digest != p.Digest || !reflect.DeepEqual(was.Definition, p.Definition)
	document := merged(changeJSON(e, p, "updated"), object{"previous_manifest_sha256": was.ManifestSHA256, "changed": changed})
	// The manifest's digest stands where Muse Code has it. "approve --expect" takes the package's.
	return a.printChange(p, document, row{
		"updated", p.ID, p.ManifestSHA256, pair("trust", trustOf(p)), pair("previous", was.ManifestSHA256), pair("package_sha256", p.Digest),
	})
}

func (a *app) printChecks(e *engine.Engine, checks []engine.UpdateCheck, err error) error {
	documents, rows, failed := []object{}, []row{}, false
	for _, check := range checks {
		document := object{"id": check.Plugin, "update_available": false, "version": nil, "package_sha256": nil, "error": nil}
		line := row{check.Plugin, "up-to-date"}
		switch c := check.Candidate; {
		case check.Err != nil:
			document["error"], line, failed = check.Err.Error(), row{check.Plugin, "failed", check.Err.Error()}, true
		case c != nil && c.Changed():
			merged(document, object{"update_available": true, "version": c.Definition.Version, "package_sha256": c.Digest})
			line = row{check.Plugin, "available", c.Installed.Definition.Version + " -> " + c.Definition.Version}
			if changed := review.ChangedScript(c.Installed); changed.Blocks() {
				line = row{check.Plugin, "modified", changed.String()}
			}
		}
		if p, err := e.Plugin(check.Plugin); err == nil && review.IgnoresEdits(p) {
			line = row{p.ID, "adopt-again", fmt.Sprintf(`it %s; run "tenter adopt %s"`, review.EarlyCopyNote, p.OnlyAgent)}
		}
		if check.Candidate != nil {
			check.Candidate.Discard()
		}
		documents, rows = append(documents, document), append(rows, line)
	}
	if err != nil {
		return err
	}
	if err := a.print(object{"plugins": documents}, orSay(rows, "no plugins")...); err != nil || !failed {
		return err
	}
	return exitCode(1)
}

func (a *app) rollback() *cobra.Command {
	return a.verb("rollback <plugin>", "Return to the package before the last update",
		func(_ context.Context, e *engine.Engine, args []string) error {
			p, err := e.Rollback(args[0])
			if err != nil {
				return err
			}
			return a.printChange(p, changeJSON(e, p, "rolled_back"), row{"rolled-back", p.ID, p.Definition.Version, p.Digest})
		}, "rollback guard")
}
