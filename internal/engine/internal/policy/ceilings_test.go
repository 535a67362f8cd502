package policy

import (
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/reach"
)

var aHook = manifest.Capability{Kind: manifest.KindHook, Hook: &manifest.Hook{}}

func confined(allowed ...reach.Permission) reach.Reach {
	return reach.Of(&manifest.Plugin{Format: manifest.Tenter}, aHook, reach.Choices{Confined: true, Allow: allowed})
}

var (
	fullRights    = reach.Reach{Unconfined: true}
	sendingModule = reach.Reach{Memory: 1, Origins: []reach.Origin{{URL: "https://a.example"}}}
)

func TestEachRuleAtEachLevel(t *testing.T) {
	const (
		noNative  = "allow_native = false"
		confine   = "require_confinement = true"
		readOnly  = `max_workspace = "read"`
		none      = `max_workspace = "none"`
		offline   = "allow_network = false"
		origins   = `allowed_origins = ["https://a.example"]`
		onlyAllow = `allowed_answers = ["allow"]`
	)
	for _, c := range []struct {
		policy string
		wanted reach.Reach
		// forbidden is a part of the message, and empty if it may run.
		forbidden string
	}{
		{noNative, fullRights, noNative},
		{noNative, confined(), noNative},
		{noNative + "\n" + confine, confined(), noNative},
		{noNative, sendingModule, ""},

		{confine, fullRights, confine},
		{confine, confined(), ""},
		{confine, confined("network", "read:~/rules", "write:~/.cache/guard"), ""},
		{confine, sendingModule, ""},
		{confine, confined("workspace"), "exempt_permissions"},
		{confine, confined("desktop"), "exempt_permissions"},
		{confine, confined("session-env"), "exempt_permissions"},
		{confine, confined("write:~/.bashrc"), "exempt_permissions"},
		{confine, confined("write:${workspace}/.git"), "exempt_permissions"},
		{confine, confined("answer:rewrite"), "allowed_answers"},
		{confine, reach.Reach{Memory: 1, Allow: true}, "allowed_answers"},
		{confine, reach.Reach{Memory: 1, Workspace: manifest.WorkspaceWrite}, "exempt_permissions"},
		{confine + "\n" + onlyAllow, confined("answer:allow"), ""},
		{confine + "\nexempt_permissions = ['desktop', 'write:${workspace}/']", confined("desktop", "write:${workspace}/.git"), ""},
		{confine + "\nexempt_permissions = ['desktop']", confined("desktop", "session-env"), `"session-env"`},

		{readOnly, fullRights, ""},
		{readOnly, confined("read:${workspace}/.env", "write:${data}"), ""},
		{readOnly, confined("workspace"), readOnly},
		{readOnly, confined("write:${workspace}/src"), "is in the workspace"},
		{readOnly, confined("write:~/src"), "could be inside a workspace"},
		{readOnly, confined("write:/"), "could be inside a workspace"},
		{readOnly + "\nexempt_permissions = ['write:~/.cache']", confined("write:~/.cache/hook"), ""},
		{readOnly + "\nexempt_permissions = ['write:~/.cache']", confined("write:~/.cache*"), "could be inside a workspace"},
		{readOnly + "\nexempt_permissions = ['read:~/src']", confined("write:~/src"), "could be inside a workspace"},
		{readOnly + "\nexempt_permissions = ['workspace']", confined("workspace"), readOnly},
		{readOnly + "\nexempt_permissions = ['write:${workspace}']", confined("write:${workspace}/src"), readOnly},
		{none, fullRights, ""},
		{none, confined(), ""},
		{none, confined("workspace"), none},
		{none, confined("read:~/src"), none},
		{none, confined("read:${workspace}/README.md"), none},
		{none, reach.Reach{Memory: 1, Workspace: manifest.WorkspaceRead}, none},
		{`max_workspace = "write"`, confined("workspace", "write:/"), ""},

		{offline, fullRights, offline},
		{offline, confined("network"), offline},
		{offline, confined(), ""},
		{offline + "\n" + origins, sendingModule, offline},
		{"allow_network = true", confined("network"), ""},
		{origins, fullRights, ""},
		{origins, confined("network"), "can connect to any"},
		{origins, confined(), ""},
		{origins, sendingModule, ""},

		{onlyAllow, fullRights, "does not list rewrite"},
		{`allowed_answers = ["allow", "rewrite"]`, fullRights, ""},
		{onlyAllow, confined("answer:rewrite"), "does not list rewrite"},
		{onlyAllow, confined("answer:allow"), ""},
	} {
		policy := current(t, c.policy, "")
		got := forbids(policy, c.wanted)
		if policy.Fault() != "" || !strings.Contains(got, c.forbidden) || (got == "") != (c.forbidden == "") {
			t.Errorf("under %q, %+v got %q; want %q", c.policy, c.wanted, got, c.forbidden)
		}
		if got != "" && (!strings.Contains(got, policy.Files()[0].Path) || !strings.Contains(got, "; ")) {
			t.Errorf("under %q, the message %q lacks the file or the way out", c.policy, got)
		}
	}
}

func TestOneFileCannotExemptFromAnother(t *testing.T) {
	policy := current(t, "require_confinement = true", "require_confinement = true\nexempt_permissions = ['desktop']")
	if got := forbids(policy, confined("desktop")); !strings.Contains(got, "system") {
		t.Errorf("with an exemption in the user's file, desktop got %q; want the system's file to forbid it", got)
	}
}

func TestBreachSaysWhichTermsWouldMeetIt(t *testing.T) {
	policy := current(t, "require_confinement = true\nallow_network = false", "")
	if got := policy.Judge(aHook, fullRights); !got.Confine {
		t.Errorf("a hook with full rights got %+v; want to be told to confine it", got)
	}
	if got := policy.Judge(aHook, confined("network")); got.Revoke != reach.PermitNetwork {
		t.Errorf("a hook with the network got %+v; want to be told to revoke that", got)
	}
	server := manifest.Capability{Kind: manifest.KindMCPServer, MCPServer: &manifest.MCPServer{}}
	if got := policy.Judge(server, fullRights); got.Text == "" || got.Confine {
		t.Errorf("a local MCP server got %+v; want it forbidden, with no offer to confine it", got)
	}
	if got := current(t, "allowed_answers = []", "").Judge(server, fullRights); got.Text != "" {
		t.Errorf("a local MCP server got %q from allowed_answers; want nothing, since it gives no answers", got.Text)
	}
}
