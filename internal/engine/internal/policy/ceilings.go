package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/reach"
)

// Breach is a rule that a capability breaks. The zero value is none.
type Breach struct {
	// Text names the file, the rule and the way out, and no command or button.
	Text string
	// Confine is whether confining the hook would meet the rule, and Revoke is the
	// permission that it must lose to meet it. With neither, only the policy can give way.
	Confine bool
	Revoke  reach.Permission
}

// subject is a capability, and what it would touch.
type subject struct {
	manifest.Capability
	reach.Reach
}

// Narrow takes the workspace from a confined process where max_workspace is "none". It has that by
// default and not by asking, and blocking it would leave full rights as the only way to run it.
func (p *Policy) Narrow(wanted reach.Reach) reach.Reach {
	forbidsReading := func(f File) bool { return f.overWorkspace(manifest.WorkspaceRead) }
	if wanted.Confined && wanted.Workspace == manifest.WorkspaceRead && slices.ContainsFunc(p.files, forbidsReading) {
		wanted.Workspace = manifest.WorkspaceNone
	}
	return wanted
}

// Judge holds to every rule what one capability would touch, once [Policy.Narrow] has been applied.
func (p *Policy) Judge(c manifest.Capability, wanted reach.Reach) Breach {
	wanted = p.Narrow(wanted)
	for _, file := range p.files {
		for _, rule := range reachRules {
			if breach := rule(file, subject{c, wanted}); breach.Text != "" {
				breach.Text = file.forbidsIt(breach.Text)
				return breach
			}
		}
	}
	return Breach{Text: p.fault}
}

// reachRules begin with those that no change of terms can meet, so that no way out is offered in vain.
var reachRules = []func(File, subject) Breach{
	File.judgeNative, File.judgeFullRights, File.judgeWorkspace, File.judgeNetwork, File.judgeAnswers, File.judgeEscapes,
}

func (f File) bansNative() bool  { return f.AllowNative != nil && !*f.AllowNative }
func (f File) bansNetwork() bool { return f.AllowNetwork != nil && !*f.AllowNetwork }

// judgeNative counts a confined process too: the key is older than confinement, and forbade every process.
func (f File) judgeNative(s subject) Breach {
	switch {
	case !f.bansNative() || !s.Unconfined && !s.Confined:
		return Breach{}
	case s.Hook != nil:
		return byPolicyAlone("allow_native = false, which forbids every process, confined or not", "set require_confinement = true instead")
	}
	return byPolicyAlone("allow_native = false, and it runs code outside the sandbox", "drop that rule")
}

// judgeFullRights counts code with all the user's rights as over every ceiling but
// max_workspace and allowed_origins. Policies of release 0.1.0 have those, and let such code run.
func (f File) judgeFullRights(s subject) Breach {
	givesAnswers := s.Hook != nil || s.Kind == manifest.KindAgentHook || s.Kind == manifest.KindHooksModule
	unlisted := f.unlistedAnswer([]string{reach.AnswerRewrite, reach.AnswerAllow})
	var rule string
	switch {
	case !s.Unconfined:
		return Breach{}
	case f.RequireConfinement:
		rule = "require_confinement = true, and it has all your rights"
	case f.bansNetwork():
		rule = "allow_network = false, and with all your rights it can connect to any host"
	case givesAnswers && f.AllowedAnswers != nil && unlisted != "":
		rule = "allowed_answers does not list " + unlisted + ", and with all your rights it can give any answer"
	default:
		return Breach{}
	}
	if s.Hook == nil {
		return byPolicyAlone(rule+"; only hooks that Tenterhook runs can be confined", "drop that rule")
	}
	return Breach{Text: rule + "; confine it (the machine must support confinement)", Confine: true}
}

var workspaceRank = []string{"none", string(manifest.WorkspaceRead), string(manifest.WorkspaceWrite)}

func (f File) overWorkspace(access manifest.WorkspaceAccess) bool {
	return f.MaxWorkspace != "" && slices.Index(workspaceRank, string(access)) > slices.Index(workspaceRank, f.MaxWorkspace)
}

func (f File) judgeWorkspace(s subject) Breach {
	rule := fmt.Sprintf("max_workspace = %q", f.MaxWorkspace)
	switch {
	case !f.overWorkspace(s.Workspace):
	case s.Confined && s.Workspace == manifest.WorkspaceWrite:
		return byRevoking(rule+", and it may write in the workspace", reach.PermitWorkspace, `set max_workspace = "write"`)
	default:
		return byPolicyAlone(fmt.Sprintf("%s, and it may %s there", rule, s.Workspace), fmt.Sprintf("set max_workspace = %q", s.Workspace))
	}
	for _, permission := range s.Permissions() {
		place, writes := permission.Path()
		access := manifest.WorkspaceRead
		if writes {
			access = manifest.WorkspaceWrite
		}
		// An agent can be started in almost any folder, so any path may turn out to be in a workspace.
		switch start, _, _ := strings.Cut(place, "/"); {
		case place == "" || !f.overWorkspace(access) || start == reach.DataFolder:
		case start == reach.WorkspaceFolder:
			change := fmt.Sprintf("set max_workspace = %q", access)
			return byRevoking(fmt.Sprintf("%s, and %q is in the workspace", rule, permission), permission, change)
		case !f.exempts(permission):
			return byRevoking(fmt.Sprintf("%s, and %q could be inside a workspace", rule, permission), permission,
				"list it in exempt_permissions")
		}
	}
	return Breach{}
}

func (f File) judgeNetwork(s subject) Breach {
	switch {
	case s.Network && f.bansNetwork():
		return byRevoking("allow_network = false, and it may use the network", reach.PermitNetwork, "drop that rule")
	case s.Network && f.AllowedOrigins != nil:
		return byRevoking("allowed_origins limits the hosts, but a process with network access can connect to any host",
			reach.PermitNetwork, "drop that list")
	}
	for _, origin := range s.Origins {
		address := cmp.Or(origin.URL, "its address")
		switch {
		case origin.URL == "" && origin.Option != "":
			// Nothing is sent while the option that gives a module's address is empty.
		case f.bansNetwork():
			return byPolicyAlone("allow_network = false, and it sends to "+address, "use allowed_origins instead")
		case f.AllowedOrigins != nil && !slices.Contains(*f.AllowedOrigins, origin.URL):
			return byPolicyAlone("allowed_origins does not list "+address, "list it there")
		}
	}
	return Breach{}
}

func (f File) unlistedAnswer(answers []string) string {
	for _, answer := range answers {
		if f.AllowedAnswers == nil || !slices.Contains(*f.AllowedAnswers, answer) {
			return answer
		}
	}
	return ""
}

// judgeAnswers holds a hook to allowed_answers. Either answer gets a command run outside
// the sandbox, so a policy that forbids that forbids those that it does not list.
func (f File) judgeAnswers(s subject) Breach {
	answer := f.unlistedAnswer(s.Answers())
	var rule string
	switch {
	case answer == "":
		return Breach{}
	case f.AllowedAnswers != nil:
		rule = "allowed_answers does not list " + answer
	case f.bansNative():
		rule = fmt.Sprintf("allow_native = false, and the answer %q can run commands", answer)
	case f.RequireConfinement:
		rule = fmt.Sprintf("require_confinement = true, and the answer %q can run commands", answer)
	default:
		return Breach{}
	}
	const change = "list it in allowed_answers"
	switch {
	case !s.Confined:
		return byPolicyAlone(rule, change)
	case answer == reach.AnswerRewrite:
		return byRevoking(rule, reach.PermitRewrite, change)
	}
	return byRevoking(rule, reach.PermitAllow, change)
}

// judgeEscapes keeps a permission from undoing require_confinement. Answers have a rule of their own.
func (f File) judgeEscapes(s subject) Breach {
	if !f.RequireConfinement {
		return Breach{}
	}
	held := s.Permissions()
	if !s.Confined && s.Workspace == manifest.WorkspaceWrite {
		held = []reach.Permission{reach.PermitWorkspace}
	}
	for _, permission := range held {
		isAnswer := permission == reach.PermitRewrite || permission == reach.PermitAllow
		if isAnswer || !permission.RunsCodeOutside() || f.exempts(permission) {
			continue
		}
		rule := fmt.Sprintf("require_confinement = true, and with %q it can cause code to run outside its confinement", permission)
		if !s.Confined {
			return byPolicyAlone(rule, "list that in exempt_permissions")
		}
		return byRevoking(rule, permission, "list it in exempt_permissions")
	}
	return Breach{}
}

func (f File) exempts(permission reach.Permission) bool {
	return slices.ContainsFunc(f.ExemptPermissions, func(exempt reach.Permission) bool { return exempt.Includes(permission) })
}

func byPolicyAlone(rule, change string) Breach {
	return Breach{Text: rule + "; to permit it, the policy must " + change}
}

func byRevoking(rule string, permission reach.Permission, change string) Breach {
	return Breach{Text: rule + "; revoke that permission, or else the policy must " + change, Revoke: permission}
}
