package report

import (
	_ "embed" // For the page.
	"fmt"
	"html/template"
	"io"
	"time"

	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/internal/safetext"
)

//go:embed page.html
var page string

// WriteHTML writes the report as one page that loads nothing and runs no script.
func (r *Report) WriteHTML(to io.Writer) error {
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"text":   func(value any) string { return safetext.Line(fmt.Sprint(value)) },
		"status": review.StatusWord,
		"kind":   review.Kind,
		"when":   func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") },
	}).Parse(page)
	if err != nil {
		return err
	}
	return parsed.Execute(to, r)
}

// Totals counts a machine's capabilities, in its active plugins.
type Totals struct{ Running, Unsandboxed, Waiting int }

// Totals answers the first question: what can run here?
func (r *Report) Totals() (totals Totals) {
	for _, plugin := range r.Plugins {
		for _, c := range plugin.Capabilities {
			if plugin.Enabled && c.Status.Waiting() {
				totals.Waiting++
			}
			unsandboxed := c.Unsandboxed
			if c.Running != nil {
				unsandboxed = c.Running.Unsandboxed
			}
			if plugin.Active && (c.Status.Runs() || c.Meanwhile() != "") {
				totals.Running++
				if unsandboxed {
					totals.Unsandboxed++
				}
			}
		}
	}
	return totals
}
