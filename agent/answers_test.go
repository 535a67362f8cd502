package agent_test

import (
	"slices"
	"testing"

	"github.com/tenterhook/tenterhook/agent"
)

func TestMergeTablesNameOnlyEventsThatTheAgentHas(t *testing.T) {
	for _, descriptor := range agent.All {
		for _, field := range descriptor.Dialect.Answers {
			for _, event := range field.Events {
				if !slices.Contains(descriptor.Settings.AllEvents(), event) {
					t.Errorf("%s takes %s at %s, which is none of its events", descriptor.Title, field.Path, event)
				}
			}
		}
	}
}
