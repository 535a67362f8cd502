package reach_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/reach"
)

// moduleReach is the reach of a module that posts to the address in an option.
func moduleReach(defaultAddress string, user reach.Choices) reach.Reach {
	plugin := &manifest.Plugin{
		Hooks:   []manifest.Hook{{Module: "m.wasm", Permissions: manifest.Permissions{HTTP: []string{"${option.service}"}}}},
		Options: []manifest.Option{{ID: "service", Default: defaultAddress}},
	}
	return reach.Of(plugin, plugin.Capabilities()[0], user)
}

func TestBeyondListsOnlyWhatIsNew(t *testing.T) {
	const a, b = "https://a.example", "https://b.example"
	chosen := reach.Choices{Options: map[string]string{"service": "https://mine.example"}}
	for name, c := range map[string]struct {
		was, is reach.Reach
		want    []reach.Grant
	}{
		"read to write": {
			was: reach.Reach{Workspace: manifest.WorkspaceRead}, is: reach.Reach{Workspace: manifest.WorkspaceWrite},
			want: []reach.Grant{{Kind: reach.WriteWorkspace}},
		},
		"write to read":     {was: reach.Reach{Workspace: manifest.WorkspaceWrite}, is: reach.Reach{Workspace: manifest.WorkspaceRead}},
		"less memory":       {was: reach.Reach{Memory: 1 << 30}, is: reach.Reach{Memory: 1 << 29}},
		"more memory":       {was: reach.Reach{Memory: 1 << 29}, is: reach.Reach{Memory: 1 << 30}, want: []reach.Grant{{Kind: reach.Memory, Bytes: 1 << 30}}},
		"into the sandbox":  {was: reach.Reach{Unconfined: true}, is: reach.Reach{Data: true, Rewrite: true}},
		"out of it":         {was: reach.Reach{Data: true}, is: reach.Reach{Unconfined: true}, want: []reach.Grant{{Kind: reach.Unconfined}}},
		"all tools to some": {was: reach.Reach{AllTools: true}, is: reach.Reach{Tools: []string{"Read"}}},
		"some tools to all": {was: reach.Reach{Tools: []string{"Read"}}, is: reach.Reach{AllTools: true}, want: []reach.Grant{{Kind: reach.AllTools}}},
		"a process gains a variable": {
			was: reach.Reach{Unconfined: true}, is: reach.Reach{Unconfined: true, Variables: []string{"KEY"}},
			want: []reach.Grant{{Kind: reach.Variable, Name: "KEY"}},
		},
		"an option's default moves": {
			was: moduleReach(a, reach.Choices{}), is: moduleReach(b, reach.Choices{}),
			want: []reach.Grant{{Kind: reach.Network, Name: "service", Value: b}},
		},
		"it moves under the user's own value": {was: moduleReach(a, chosen), is: moduleReach(b, chosen)},
		"an address becomes an option":        {was: reach.Reach{Origins: []reach.Origin{{URL: a}}}, is: moduleReach(a, reach.Choices{})},
	} {
		if diff := cmp.Diff(c.want, c.is.Beyond(c.was), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s: what is new differs (-want +got):\n%s", name, diff)
		}
	}
}

func TestAServersReachIsResolvedAndHoldsNoSensitiveValue(t *testing.T) {
	plugin := &manifest.Plugin{
		MCPServers: []manifest.MCPServer{{
			URL: "${user_config.host}/mcp", Headers: map[string]string{"Authorization": "Bearer ${user_config.token}"},
		}},
		Options: []manifest.Option{{ID: "host", Default: "https://Docs.example:443"}, {ID: "token", Sensitive: true}},
	}
	got := reach.Of(plugin, plugin.Capabilities()[0], reach.Choices{Options: map[string]string{"token": "hunter2"}})
	if len(got.Origins) != 1 || got.Origins[0].URL != "https://docs.example" || got.Unconfined {
		t.Errorf("the reach is %+v; want only the origin https://docs.example", got)
	}
	if shown := fmt.Sprint(got.Grants()); strings.Contains(shown, "hunter2") || !strings.Contains(shown, "Bearer ${option.token}") {
		t.Errorf("the grants are %s; want the header with the option's name in place of its value", shown)
	}
}
