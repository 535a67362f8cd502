package cli

import (
	"os"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"golang.org/x/term"

	"github.com/tenterhook/tenterhook/internal/safetext"
)

// wrapped breaks one line of text so that it fits the terminal beside a margin. A pipe gets it whole.
func (a *app) wrapped(margin int, text string) []string {
	const leastRoom = 20
	width := 0
	if file, is := a.stdout.(*os.File); is {
		width, _, _ = term.GetSize(int(file.Fd())) // It is 0 for what is no terminal.
	}
	if room := width - margin - 1; room >= leastRoom {
		text = wordwrap.WrapString(text, uint(room))
	}
	return strings.Split(text, "\n")
}

// paragraph prints prose in lines that fit the terminal, and nothing for no text.
func (a *app) paragraph(tone style, margin, text string) { a.hanging(tone, margin, text) }

// hanging is a paragraph whose first line starts with a bullet or a label, and whose others are indented as far.
func (a *app) hanging(tone style, lead, text string) {
	if text == "" {
		return
	}
	for _, line := range a.wrapped(len(lead), safetext.Line(text)) {
		a.line(tone, "%s%s", lead, line)
		lead = strings.Repeat(" ", len(lead))
	}
}
