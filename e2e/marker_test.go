//go:build e2e

package e2e

import (
	"strings"
	"testing"

	agents "github.com/tenterhook/tenterhook/agent"
	"github.com/tenterhook/tenterhook/internal/fixture"
)

func TestAShellCommandCarriesItsAgentsMarker(t *testing.T) {
	inEach(t, func(t *testing.T, r *rig) {
		r.session("work", r.shell("env > variables"))
		env := map[string]string{}
		for line := range strings.Lines(fixture.Read(t, r.project+"/variables")) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			env[name] = value
		}
		for _, descriptor := range agents.All {
			marker := descriptor.Marker(func(name string) string { return env[name] })
			if got, want := marker != "", string(descriptor.Name) == r.name; got != want {
				t.Errorf("a command of %s has a marker of %s: %v, want %v", r.name, descriptor.Name, got, want)
			}
		}
	})
}
