package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/trustdb"
)

func (a *app) inspect() *cobra.Command {
	return a.verb("inspect <plugin>", "Show a plugin, and the status of each of its parts", func(_ context.Context, e *engine.Engine, args []string) error {
		p, err := e.Plugin(args[0])
		switch {
		case err != nil:
			return err
		case a.json:
			return a.printJSON(inspectionJSON(p))
		case isTerminal(a.stdout):
			return a.printRows(inspectionTable(p)...)
		}
		return a.printRows(inspectionRows(p)...)
	}, "inspect guard", "inspect guard --json")
}

func inspectionRows(p *engine.Plugin) []row {
	rows := append([]row{{p.ID, p.Definition.Version, fmt.Sprintf("enabled=%t active=%t trust=%s valid=%t %s cache=%s",
		p.Enabled, p.Active(), trustOf(p), p.Altered == "", counts(p.Definition), p.Dir)}}, warningRows(p)...)
	for _, c := range reviewable(p) {
		line := row{"runtime-capability", c.StableID(), pair("status", c.Status)}
		if c.Agent != nil {
			line = row{line[0], string(c.Kind), c.Plugin + "/" + c.ID, pair("ordinal", c.Agent.Ordinal), line[2]}
		}
		rows = append(rows, line)
	}
	for _, c := range p.Capabilities {
		if code, message := diagnosisOf(c); code != "" {
			rows = append(rows, row{"capability-diagnostic", code, displayPath(c), message})
		}
	}
	return append(rows, diagnosticRows(diagnosticsOf(p))...)
}

func inspectionTable(p *engine.Plugin) []row {
	rows := []row{{p.ID + " " + p.Definition.Version}, {p.Definition.Description}, {""},
		{"state", overview(p)[3]}, {"source", p.Source}, {"digest", p.Digest}, {"files", p.Dir}, {"data", p.DataDir}, {""}}
	for _, c := range p.Capabilities {
		what := c.File
		if c.Hook != nil {
			what = review.When(c.Hook)
		}
		rows = append(rows, row{review.Kind(c.Kind), c.ID, review.Status(c), what, cmp.Or(c.Why, review.Touches(c))})
	}
	return append(rows, diagnosticRows(diagnosticsOf(p))...)
}

func displayPath(c engine.Capability) string {
	return fmt.Sprintf("plugin://%s/%s/%s", c.Plugin, c.Kind, c.ID)
}

func diagnosisOf(c engine.Capability) (code, message string) {
	switch {
	case c.Inactive != "":
		return "inactive_capability", c.Inactive
	case c.Status == trustdb.Modified && c.NeedsReview:
		return "modified_definition_hash", fmt.Sprintf(`it has changed since your decision; run "tenter diff %s" to see how`, c.Plugin)
	case c.Why != "":
		return c.Status.String() + "_capability", c.Why
	}
	return "", ""
}

func diagnosisJSON(c engine.Capability) any {
	if code, message := diagnosisOf(c); code != "" {
		return object{"code": code, "message": message, "path": displayPath(c)}
	}
	return nil
}

func runtimeJSON(p *engine.Plugin) []object {
	return each(reviewable(p), func(c engine.Capability) object {
		return object{"status": c.Status, "diagnostic": diagnosisJSON(c), "on_failure": orNull(c.OnFailure), "candidate": object{
			"kind": c.Kind, "plugin_id": c.Plugin, "capability_id": c.ID, "stable_id": c.StableID(),
			"display_path": displayPath(c), "definition_hash": c.Hash, "source_digest": p.Digest,
		}}
	})
}

func inspectionJSON(p *engine.Plugin) object {
	effective, diagnoses := []object{}, []any{}
	for _, c := range p.Capabilities {
		if c.Active && c.Prompt != nil {
			effective = append(effective, object{"kind": c.Kind, "stable_id": "plugin:" + c.Name()})
		}
		if diagnosis := diagnosisJSON(c); diagnosis != nil {
			diagnoses = append(diagnoses, diagnosis)
		}
	}
	return merged(entryJSON(p), object{
		"effective_capabilities_scope": "plugin-capability-snapshot", "effective_capabilities": effective,
		"capability_diagnostics": diagnoses, "runtime_capabilities": runtimeJSON(p),
	})
}
