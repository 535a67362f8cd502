package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/reach"
)

func TestEveryPermissionHasWordsThatSayItsRisk(t *testing.T) {
	paths := []reach.Permission{"read:~/.config/x", "write:~/.config/x", "write:~/.bashrc", "read:~/.ssh", "write:${workspace}/.git"}
	for _, id := range append(paths, reach.Switches...) {
		words := review.DescribePermission(id).String()
		if strings.Contains(words, "read:") || strings.Contains(words, "--") || strings.HasPrefix(words, string(id)) {
			t.Errorf("%s is not in plain words: %s", id, words)
		}
		saysOutside := strings.Contains(words, "run code outside its confinement") || strings.Contains(words, "No sandbox")
		if saysOutside != id.RunsCodeOutside() || strings.Contains(words, "your credentials") != id.ReachesCredentials() {
			t.Errorf("%s runs code outside: %t, reaches credentials: %t; but it is worded %q",
				id, id.RunsCodeOutside(), id.ReachesCredentials(), words)
		}
	}
}

func TestAPathIsWordedAsWhatItGrants(t *testing.T) {
	long := "/opt/" + strings.Repeat("a", 500)
	for id, want := range map[reach.Permission]string{
		"read:~":                          "Read your whole home folder",
		"write:/":                         "Read and change every file on this machine",
		"write:${workspace}/.claude/log*": `Read and change everything in the project that starts with ".claude/log"`,
		"read:${workspace}/.env":          `Read ".env" in the project`,
		"write:${data}":                   "Read and change all of the plugin's data folder",
		"read:/a\" in the project\u202e":  `Read "/a\" in the project\u202e"`,
		reach.PermitRead(long):            `Read "` + long + `"`,
		"system:ptrace":                   `Make the system call "ptrace"`,
		"unwatched":                       "Do things that cannot be monitored",
	} {
		if got := review.DescribePermission(id).Words; got != want {
			t.Errorf("%q is worded %q, want %q", id, got, want)
		}
	}
}

func TestOnlyFullRightsNeedConfirmingAtApproval(t *testing.T) {
	for declared, want := range map[string]bool{"": false, `network = true, answers = ["rewrite"]`: false, "unconfined = true": true} {
		plugin := prepared(t, fixture.Script("p", "true", "permissions = { "+declared+" }"))
		c := plugin.Capabilities[0]
		summary := review.New(plugin, nil).Describe(c)
		saysAll := strings.Contains(fmt.Sprint(summary.Warnings), "It has all your rights")
		if review.NeedsConfirmation(c) != want || saysAll != want || (len(summary.Limits) == 0) != want {
			t.Errorf("with {%s}, confirmation is %t, and the summary is %+v; want full rights to be %t",
				declared, review.NeedsConfirmation(c), summary, want)
		}
	}
}

func TestAnUpdateNamesEachNewPermission(t *testing.T) {
	for _, c := range []struct{ before, after, asked, declared string }{
		{"", "network = true", "May use the network. Any address, including services on this machine", ""},
		{"", `write = ["~/.tool"]`, `May read and change "~/.tool"`, ""},
		{"", "desktop = true", "run code outside its confinement", ""},
		{"", `read = ["~/.aws"]`, `Asks to read "~/.aws", which stays off unless you allow it`, ""},
		{`read = ["~/.aws"]`, `read = ["~/.aws/"]`, "", ""},
		{"network = true", "unconfined = true", "No longer confined. It has all your rights", ""},
		{"network = true", "", "", "no longer: May use the network"},
		{"unconfined = true", "network = true", "", "no longer: Runs as you"},
	} {
		declaring := func(lines string) fixture.Files { return fixture.Script("p", "true", "permissions = { "+lines+" }") }
		got := changeOf(t, declaring(c.before), declaring(c.after))
		asked, declared := fmt.Sprint(got.AsksForMore), fmt.Sprint(got.Declared)
		if !strings.Contains(asked, c.asked) || !strings.Contains(declared, c.declared) || (c.asked == "") != (asked == "[]") {
			t.Errorf("from {%s} to {%s} asks for %s and declares %s; want %q and %q",
				c.before, c.after, asked, declared, c.asked, c.declared)
		}
	}
}

func TestDataIsSaidToBeApartOnlyBesideAServer(t *testing.T) {
	for server, want := range map[string]bool{"": false, `, "mcpServers": {"s": {"command": "cat"}}`: true} {
		plugin := prepared(t, fixture.Files{
			".claude-plugin/plugin.json": `{"name": "p", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}` +
				server + "}",
		})
		limits, beyond := fmt.Sprint(review.SheetOf(plugin.Capabilities).Limits()), review.MostOf(plugin.Capabilities).Words
		if strings.Contains(limits, "kept apart") != want || strings.Contains(beyond, "its MCP server") != want {
			t.Errorf("with the server %q, review says %s and %q; want a word of the server: %t", server, limits, beyond, want)
		}
	}
}

func TestARequestOffersOnlyWhatAPermissionWouldGrant(t *testing.T) {
	hooks := review.SheetOf(prepared(t, fixture.Script("p", "true")).Capabilities)
	refusal := func(plugin string, access job.Access, target string, permission reach.Permission) engine.Refusal {
		refused := reach.Refusal{Refusal: job.Refusal{Access: access, Target: target}, Permission: permission}
		return engine.Refusal{Plugin: plugin, Hook: "hook", Refusal: refused}
	}
	var got []string
	for _, request := range hooks.Requests([]engine.Refusal{
		refusal("p", job.Write, "/ledger", ""),
		refusal("p", job.System, "ptrace", reach.PermitAll),
		refusal("p", job.Network, "192.0.2.1:443", reach.PermitNetwork),
		refusal("p", job.Network, "UDP", reach.PermitNetwork),
		refusal("other", job.Read, "/opt/x", "read:/opt/x"),
	}, hooks) {
		got = append(got, fmt.Sprint(request.Offer(), " ", request.Grants != nil && request.Allow().NeedsConfirmation()))
	}
	want := []string{
		"Allowing this lets the hook hook use the network. false",
		"Allowing this lets the hook hook run with all your rights. true",
		"No permission allows that. false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the offers, and whether each is confirmed, are %q; want %q", got, want)
	}
}

func TestAWideFolderDoesNotTickTheCredentialsInIt(t *testing.T) {
	for wide, c := range map[reach.Permission]struct{ declared, asked string }{
		"read:~":             {`read = ["~/.ssh"]`, `Asks to read "~/.ssh", which stays off`},
		"read:~/.config":     {`read = ["~/.config/gh/hosts.yml"]`, "which stays off"},
		"read:${workspace}":  {`read = ["${workspace}/.env"]`, "which stays off"},
		"write:${workspace}": {`write = ["${workspace}/.git"]`, `May read and change ".git" in the project`},
		"read:~/.aws":        {`read = ["~/.aws/config"]`, "[]"},
		"read:~/.tool":       {`read = ["~/.tool/rules"]`, "[]"},
	} {
		got := changeOf(t, fixture.Script("p", "true"), fixture.Script("p", "true", "permissions = { "+c.declared+" }"), wide)
		if asked := fmt.Sprint(got.AsksForMore); !strings.Contains(asked, c.asked) {
			t.Errorf("with %s allowed, an update that declares %s asks for %s; want %q", wide, c.declared, asked, c.asked)
		}
	}
}
