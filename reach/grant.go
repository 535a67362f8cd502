package reach

import (
	"maps"
	"slices"

	"github.com/tenterhook/tenterhook/manifest"
)

// Grant is one thing that a Reach allows.
type Grant struct {
	Kind Kind
	// Name is the variable, secret, header, tool or way to run code, where the
	// kind has one. For Network it is the option that gives the address, if any.
	Name string
	// Value is the origin for Network and Secret, and the value for Sets and Header.
	Value string
	// Bytes is the amount of Memory.
	Bytes int64
}

// Kind is a sort of Grant.
type Kind uint8

// The kinds, in the order in which Grants lists them.
const (
	Unconfined Kind = iota
	ReadWorkspace
	WriteWorkspace
	Data
	Variable
	NeededVariable
	Network
	Secret
	Rewrite
	Allow
	Memory
	Sets
	Header
	Command
	AllTools
	Tool
)

// Grants takes a Reach apart. It leaves out the memory that every module gets.
func (r Reach) Grants() (grants []Grant) {
	addIf := func(has bool, grant Grant) {
		if has {
			grants = append(grants, grant)
		}
	}
	addEach := func(kind Kind, names []string, values map[string]string) {
		for _, name := range names {
			grants = append(grants, Grant{Kind: kind, Name: name, Value: values[name]})
		}
	}
	addIf(r.Unconfined, Grant{Kind: Unconfined})
	addIf(r.Workspace != manifest.WorkspaceNone, Grant{Kind: ReadWorkspace})
	addIf(r.Workspace == manifest.WorkspaceWrite, Grant{Kind: WriteWorkspace})
	addIf(r.Data, Grant{Kind: Data})
	addEach(Variable, r.Variables, nil)
	addEach(NeededVariable, r.Needs.Names, nil)
	for _, origin := range r.Origins {
		grants = append(grants, Grant{Kind: Network, Name: origin.Option, Value: origin.URL})
		for _, secret := range origin.Secrets {
			grants = append(grants, Grant{Kind: Secret, Name: secret.ID, Value: origin.URL})
		}
	}
	addIf(r.Rewrite, Grant{Kind: Rewrite})
	addIf(r.Allow, Grant{Kind: Allow})
	addIf(r.Memory > manifest.DefaultMemory, Grant{Kind: Memory, Bytes: r.Memory})
	addEach(Sets, slices.Sorted(maps.Keys(r.Sets)), r.Sets)
	addEach(Sets, slices.Sorted(maps.Keys(r.Needs.Fixed)), r.Needs.Fixed)
	addEach(Header, slices.Sorted(maps.Keys(r.Headers)), r.Headers)
	addEach(Command, r.Commands, nil)
	addIf(r.AllTools, Grant{Kind: AllTools})
	addEach(Tool, r.Tools, nil)
	return grants
}

// Beyond lists what r allows and other does not.
func (r Reach) Beyond(other Reach) []Grant {
	listed := map[Grant]bool{}
	for _, grant := range other.Grants() {
		listed[grant.identity()] = true
	}
	return slices.DeleteFunc(r.Grants(), func(grant Grant) bool {
		return listed[grant.identity()] || other.implies(grant)
	})
}

// identity is what makes two grants the same. A known address is the same
// whichever option gives it.
func (g Grant) identity() Grant {
	if g.Kind == Network && g.Value != "" {
		g.Name = ""
	}
	return g
}

// implies reports whether a wider grant of r's includes this one. An address is
// never implied: the user has yet to see who gets their work.
func (r Reach) implies(grant Grant) bool {
	switch grant.Kind {
	case ReadWorkspace, WriteWorkspace, Data, Rewrite, Allow:
		return r.Unconfined
	case Memory:
		return r.Unconfined || r.Memory >= grant.Bytes
	case NeededVariable:
		return slices.Contains(r.Variables, grant.Name)
	case Tool:
		return r.AllTools
	}
	return false
}
