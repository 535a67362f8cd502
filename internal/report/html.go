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
		"level":  review.LevelWord,
		"kind":   review.Kind,
		"when":   func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") },
	}).Parse(page)
	if err != nil {
		return err
	}
	return parsed.Execute(to, r)
}
