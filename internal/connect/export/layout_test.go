package export

import (
	"testing"

	"github.com/tenterhook/tenterhook/agent"
)

func TestEveryAgentHasALayout(t *testing.T) {
	for _, d := range agent.All {
		if len(layouts[d.Exports.Layout].parts) == 0 {
			t.Errorf("%s takes copies in the layout %q, which nothing writes", d.Name, d.Exports.Layout)
		}
	}
}
