package dialect

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// isAttended reports whether an ask will come to an end. Gemini CLI puts its question
// even when it has no screen, and then waits for ever. Its payload and environment are
// the same either way, but only its screen logs what the user types. So someone is
// there if the prompt that it is working on is the one that was last typed.
func (e *Event) isAttended() bool {
	log, transcript := e.from.Dialect.TypedPrompts, e.fields.text("transcript_path")
	if log == "" {
		return true
	}
	if !filepath.IsAbs(transcript) {
		return false
	}
	typed := lastTyped(filepath.Join(filepath.Dir(transcript), log), e.Session)
	// A session that was typed into can be resumed with no screen.
	return typed != "" && strings.Contains(lastPrompt(transcript), typed)
}

func lastTyped(log, session string) (typed string) {
	text, _ := os.ReadFile(log) // Without it, nothing was typed.
	for _, entry := range gjson.ParseBytes(text).Array() {
		if entry.Get("sessionId").Str == session {
			typed = entry.Get("message").Str
		}
	}
	return strings.TrimSpace(typed)
}

// lastPrompt passes over the results of tools, which are the user's turns too, and have no text.
func lastPrompt(transcript string) (prompt string) {
	text, _ := os.ReadFile(transcript) // Without it, no prompt is known.
	for line := range strings.Lines(borrow(text)) {
		if gjson.Get(line, "type").Str != "user" {
			continue
		}
		var parts strings.Builder
		for _, part := range gjson.Get(line, "content.#.text").Array() {
			parts.WriteString(part.Str)
		}
		if parts.Len() > 0 {
			prompt = parts.String()
		}
	}
	return prompt
}
