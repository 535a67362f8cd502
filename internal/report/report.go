// Package report describes one machine's trust state in a form that can travel,
// and compares many machines. A report holds no payload, secret or command
// line, and no option's value but an origin.
package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/user"
	"runtime"
	"slices"
	"time"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/connect"
	"github.com/tenterhook/tenterhook/internal/home"
	"github.com/tenterhook/tenterhook/internal/review"
	"github.com/tenterhook/tenterhook/internal/safetext"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/trustdb"
)

// Schema is the version of a Report's JSON. Adding a key does not change it.
const Schema = 1

// Report is one user's Tenterhook folder on one machine. Its text is as it was
// found, and must be escaped to be shown.
type Report struct {
	Schema    int       `json:"schema"`
	Machine   string    `json:"machine"`
	User      string    `json:"user"`
	System    string    `json:"system"`
	Version   string    `json:"tenterhook_version"`
	CreatedAt time.Time `json:"created_at"`
	// Findings are what "report --check" fails on.
	Findings []Finding          `json:"findings"`
	Plugins  []Plugin           `json:"plugins"`
	Agents   []connect.State    `json:"agents"`
	Policy   engine.PolicyState `json:"policy"`
	Audit    Audit              `json:"audit"`
}

// Name tells a report from those of other machines and users.
func (r *Report) Name() string { return r.User + "@" + r.Machine }

// Audit is the head of the audit chain. Kept elsewhere, it shows later whether
// the chain has been rewritten.
type Audit struct {
	Entries int64  `json:"entries"`
	Head    string `json:"head"`
}

// Finding is one reason that a machine is not in order.
type Finding struct {
	// Kind is policy, tampering, agent or outside.
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

// Plugin is one installed plugin.
type Plugin struct {
	ID           string          `json:"id"`
	Version      string          `json:"version"`
	Description  string          `json:"description"`
	Format       manifest.Format `json:"format"`
	Source       string          `json:"source"`
	Digest       string          `json:"package_sha256"`
	Enabled      bool            `json:"enabled"`
	Active       bool            `json:"active"`
	Capabilities []Capability    `json:"capabilities"`
}

// Capability is one part of a plugin that goes through the ledger.
type Capability struct {
	Kind manifest.Kind `json:"kind"`
	ID   string        `json:"id"`
	// Event is empty for all but hooks.
	Event  string         `json:"event,omitempty"`
	Status trustdb.Status `json:"status"`
	Hash   string         `json:"definition_hash"`
	// Kept is whether sessions from before an update may still run its approved copy.
	Kept bool `json:"kept_by_older_sessions,omitempty"`
	// Unsandboxed is whether it runs code with the user's rights, and Touches
	// says in words what it can reach.
	Unsandboxed bool                 `json:"unsandboxed"`
	Touches     string               `json:"touches"`
	Permissions manifest.Permissions `json:"permissions"`
	OnFailure   manifest.OnFailure   `json:"on_failure,omitempty"`
	// Decision is the audit entry of the latest one.
	Decision *trustdb.Entry `json:"decision"`
}

// Make reports on an engine's folder, and rehashes every package. A ledger that
// cannot be read is a finding, so that its machine does not drop out of a fleet.
func Make(e *engine.Engine, agents []connect.State) *Report {
	r := &Report{
		Schema: Schema, System: runtime.GOOS + "/" + runtime.GOARCH, Version: home.Version, CreatedAt: time.Now().UTC().Truncate(time.Second),
		Findings: []Finding{}, Plugins: []Plugin{}, Agents: agents,
	}
	r.Machine, _ = os.Hostname()
	if account, err := user.Current(); err == nil {
		r.User = account.Username
	}
	discrepancies, verifyErr := e.VerifyAudit()
	plugins, pluginsErr := e.Plugins()
	entries, auditErr := e.Audit(0)
	policy, policyErr := e.Policy()
	if err := cmp.Or(verifyErr, pluginsErr, auditErr, policyErr); err != nil {
		r.find("tampering", err.Error())
	}

	r.Policy = policy
	r.find("policy", policy.Violations...)
	r.find("tampering", discrepancies...)
	decisions := map[string]*trustdb.Entry{}
	for i, entry := range entries {
		r.Audit = Audit{Entries: entry.Seq, Head: entry.Chain}
		if entry.Action == trustdb.ActionApprove || entry.Action == trustdb.ActionReject {
			decisions[entry.Subject] = &entries[i]
		}
	}
	for _, plugin := range plugins {
		r.addPlugin(plugin, decisions)
	}
	for _, agent := range agents {
		r.checkAgent(agent)
	}
	return r
}

func (r *Report) find(kind string, messages ...string) {
	for _, message := range messages {
		r.Findings = append(r.Findings, Finding{kind, message})
	}
}

func (r *Report) addPlugin(p *engine.Plugin, decisions map[string]*trustdb.Entry) {
	plugin := Plugin{
		ID: p.ID, Version: p.Definition.Version, Description: p.Definition.Description, Format: p.Definition.Format,
		Source: p.Source, Digest: p.Digest, Enabled: p.Enabled, Active: p.Active(), Capabilities: []Capability{},
	}
	kept := slices.DeleteFunc(slices.Clone(p.Dropped), func(c engine.Capability) bool { return !c.Kept })
	for _, c := range slices.Concat(p.Capabilities, kept) {
		// What the user has rejected or switched off does not even try to run.
		rejected := c.Decision != nil && !c.Decision.Approved
		if c.Forbidden != "" && c.Inactive == "" && p.Enabled && !rejected && !slices.Contains(r.Policy.Violations, c.Forbidden) {
			r.find("policy", c.Name()+": "+c.Forbidden)
		}
		if !c.Reviewable() {
			continue
		}
		capability := Capability{Kind: c.Kind, ID: c.ID, Status: c.Status, Kept: c.Kept, Hash: c.Hash, Unsandboxed: c.Unsandboxed(), Touches: review.Touches(c), OnFailure: c.OnFailure}
		if c.Hook != nil {
			capability.Event, capability.Permissions = string(c.Hook.Event), c.Hook.Permissions
			capability.Permissions.HTTP = originsOf(p, c.Hook)
		}
		if c.MCPServer != nil {
			capability.Permissions.Env = c.MCPServer.PassEnv
		}
		if c.Decision != nil {
			capability.Decision = decisions[c.StableID()]
		}
		plugin.Capabilities = append(plugin.Capabilities, capability)
	}
	r.Plugins = append(r.Plugins, plugin)
}

// originsOf says where a hook really sends its requests, where an option decides.
func originsOf(p *engine.Plugin, h *manifest.Hook) []string {
	origins := slices.Clone(h.Permissions.HTTP)
	for _, setting := range p.Settings {
		if i := slices.Index(origins, "${option."+setting.ID+"}"); i >= 0 && setting.Value != "" {
			origins[i] = setting.Value
		}
	}
	return origins
}

func (r *Report) checkAgent(agent connect.State) {
	if agent.Found && !agent.Connected {
		r.find("agent", agent.Title+" is installed and not connected")
	}
	for _, problem := range agent.Problems {
		if problem.Severity == manifest.SeverityError && problem.Code != connect.NotConnected {
			r.find("agent", agent.Title+": "+problem.Message)
		}
	}
	for _, own := range agent.Outside {
		r.find("outside", fmt.Sprintf("%s runs %s outside Tenterhook, from %s", agent.Title, own.Name, own.File))
	}
}

// WriteJSON writes the report, with invisible characters as JSON escapes.
func (r *Report) WriteJSON(to io.Writer) error {
	encoded, err := json.MarshalIndent(r, "", "  ")
	if err == nil {
		_, err = to.Write(safetext.JSON(append(encoded, '\n')))
	}
	return err
}
