package review

import (
	"cmp"
	"strings"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/hook"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// Concern is a question that an admin asks of every capability.
type Concern struct {
	Name    string
	Applies func(engine.Capability) bool
}

// Concerns are in the order in which they are shown.
var Concerns = []Concern{
	{"Unsandboxed", engine.Capability.Unsandboxed},
	{"Network", UsesNetwork},
	{"Can write", Writes},
	{"Waiting", engine.Capability.Waits},
	{"Blocked", func(c engine.Capability) bool { return c.Status == trustdb.Blocked && !c.NeedsAttention }},
}

// UsesNetwork reports whether a capability can send anything off the machine.
func UsesNetwork(c engine.Capability) bool {
	return c.Unsandboxed() || c.MCPServer != nil || c.Hook != nil && len(c.Hook.Permissions.HTTP) > 0
}

// Writes reports whether it can change the user's files, itself or through a tool.
func Writes(c engine.Capability) bool {
	return c.Unsandboxed() || c.Hook != nil && (c.Hook.Permissions.Workspace == manifest.WorkspaceWrite || c.Hook.Permissions.Rewrite)
}

// StillKept is said of a capability that is Kept.
const StillKept = "Sessions from before the update still run the copy that was approved."

// TakenOut completes a start such as "An update took" for an approved capability.
func TakenOut(start string, c engine.Capability) string {
	return safetext.Line(start + " out the " + Kind(c.Kind) + " " + c.ID + ", which you had approved. New sessions then run without it.")
}

// Dropped says of each approved capability that an update took out that it guards no more.
func Dropped(plugin *engine.Plugin) (lines []string) {
	for _, c := range plugin.Dropped {
		line := TakenOut("An update took", c)
		if c.Kept {
			line += " " + StillKept
		}
		lines = append(lines, line)
	}
	return lines
}

var (
	statusOutcomes = map[hook.RunStatus]string{
		hook.RunBlocked: "Blocked", hook.RunFailed: "Failed", hook.RunTimedOut: "Timed out", hook.RunCancelled: "Cancelled", hook.RunSkipped: "Skipped",
	}
	effectOutcomes = map[string]string{
		"": "Quiet", "stop": "Stopped", "block": "Blocked", "ask": "Asked", "allow": "Allowed", "rewrite": "Rewrote", "feedback": "Feedback", "context": "Context",
	}
)

// Outcome is what a run came to, in a word.
func Outcome(run engine.Run) string {
	return cmp.Or(statusOutcomes[hook.RunStatus(run.Status)], effectOutcomes[run.Effect], safetext.Line(run.Effect))
}

// Verdict says what an agent would do with a decision, most important first.
func Verdict(d hook.Decision) (lines []string) {
	add := func(has bool, words string, detail hook.Text) {
		if detail != "" {
			words += ": " + safetext.Block(string(detail))
		}
		if has {
			lines = append(lines, words)
		}
	}
	add(d.ShouldStop, "Ends the turn", d.StopReason)
	add(d.ShouldBlock, "Blocked", d.BlockReason)
	add(d.PermissionDecision == hook.PermissionAsk, "Asks you first", d.PermissionReason)
	add(d.PermissionDecision == hook.PermissionAllow, "Grants permission", "")
	add(len(d.UpdatedInput) > 0 && string(d.UpdatedInput) != "null", "Changes the input to", hook.Text(d.UpdatedInput))
	add(d.FeedbackMessage != "", "Gives the model feedback", d.FeedbackMessage)
	for _, context := range d.AdditionalContexts {
		add(true, "Adds text for the model", hook.Text(context))
	}
	add(len(lines) == 0, "No objection: the agent goes on as usual", "")
	return lines
}

var actionWords = map[trustdb.Action]string{
	trustdb.ActionInstall: "Installed", trustdb.ActionUpdate: "Updated", trustdb.ActionRollback: "Rolled back", trustdb.ActionRemove: "Removed",
	trustdb.ActionEnable: "Enabled", trustdb.ActionDisable: "Disabled", trustdb.ActionApprove: "Approved", trustdb.ActionReject: "Rejected",
	trustdb.ActionConfigure: "Configured", trustdb.ActionTrustWorkspace: "Trusted the workspace", trustdb.ActionUntrustWorkspace: "Stopped trusting",
	trustdb.ActionSetMarketplace: "Fetched the marketplace", trustdb.ActionRemoveMarketplace: "Removed the marketplace",
}

// Deed is an audit entry as a phrase, such as "Approved guard:shell".
func Deed(entry trustdb.Entry) string {
	subject := entry.Plugin + " " + entry.Subject
	if entry.Action == trustdb.ActionApprove || entry.Action == trustdb.ActionReject {
		subject = entry.Plugin + ":" + trustdb.ParseSelector(entry.Subject).ID
	}
	words := cmp.Or(actionWords[entry.Action], string(entry.Action), "An unreadable entry")
	return safetext.Line(strings.TrimSpace(words + " " + strings.TrimSpace(subject) + " " + entry.Detail))
}
