package review

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/manifest"
)

// exampleInputs are tried in order, for a hook that does not match Bash.
var exampleInputs = []struct{ tool, input string }{
	{"Write", `{"file_path": ".env", "content": "MODE=test\n"}`},
	{"Edit", `{"file_path": "README.md", "old_string": "one", "new_string": "two"}`},
	{"Read", `{"file_path": "README.md"}`},
	{"WebFetch", `{"url": "https://example.com"}`},
	{"mcp__example__search", `{"query": "example"}`},
}

// Example is a payload, ready to edit, that a hook would get in the folder cwd.
func Example(format manifest.Format, h *manifest.Hook, cwd string) []byte {
	dir, _ := json.Marshal(cwd)
	event, _ := json.Marshal(h.Event)
	keys := fmt.Sprintf(`"hook_event_name": %s, "session_id": "trial", "cwd": %s`, event, dir)
	if example := events[h.Event].example; example != "" {
		keys += ", " + example
	}
	if h.Event.Spec().MatchKey == hook.ToolKey && !manifest.Matches(format, h.Selector(), "Bash") {
		for _, example := range exampleInputs {
			if manifest.Matches(format, h.Selector(), example.tool) {
				before, call, _ := strings.Cut(keys, `"tool_name": "Bash"`)
				_, after, _ := strings.Cut(call, "}")
				keys = fmt.Sprintf(`%s"tool_name": %q, "tool_input": %s%s`, before, example.tool, example.input, after)
				break
			}
		}
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, []byte("{"+keys+"}"), "", "  ") // A test covers every event.
	return indented.Bytes()
}
