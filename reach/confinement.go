package reach

import (
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/manifest"
)

// Confinement is what holds a capability's code in.
type Confinement string

// The three levels. A capability that runs no code has none of them, which is "".
const (
	// InModule is the WebAssembly sandbox.
	InModule Confinement = "module"
	// Confined is a process that the kernel holds to its permissions.
	Confined Confinement = "confined"
	// NotConfined is code with all the user's rights.
	NotConfined Confinement = "none"
)

// Confinement gives the level of a reach.
func (r Reach) Confinement() Confinement {
	switch {
	case r.Unconfined:
		return NotConfined
	case r.Confined:
		return Confined
	case r.Memory > 0:
		return InModule
	}
	return ""
}

// confine narrows a process to the default, and what the permissions add to that.
func (r *Reach) confine(permissions []Permission) {
	r.Unconfined, r.Confined = false, true
	r.Workspace, r.Data = manifest.WorkspaceRead, true
	for _, permission := range permissions {
		switch place, writes := permission.Path(); {
		case writes:
			r.Write = append(r.Write, place)
		case place != "":
			r.Read = append(r.Read, place)
		case permission == PermitWorkspace:
			r.Workspace = manifest.WorkspaceWrite
		case permission == PermitNetwork:
			r.Network = true
		case permission == PermitDesktop:
			r.Desktop = true
		case permission == PermitSessionEnv:
			r.SessionEnv = true
		case permission == PermitRewrite:
			r.Rewrite = true
		case permission == PermitAllow:
			r.Allow = true
		}
	}
}

// Refusal is something that a hook was kept from doing.
type Refusal struct {
	job.Refusal
	// Permission is the one that would let a confined process do it. It is empty for a
	// module, and where no permission would.
	Permission Permission
}
