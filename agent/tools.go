package agent

// Tool pairs an agent's names for a tool and its inputs with the common ones.
type Tool struct {
	Own, Common string
	Inputs      Renames
}

// Tool returns the agent's name for one of Claude Code's tools, and whether it
// has a name of its own for it.
func (d *Descriptor) Tool(common string) (string, bool) {
	own := d.Dialect.ToolByCommonName(common).Own
	return own, own != common
}

// ToolByOwnName finds a tool by the agent's name for it. One that is not listed
// keeps its names.
func (d *Dialect) ToolByOwnName(name string) Tool {
	for _, tool := range d.Tools {
		if tool.Own == name {
			return tool
		}
	}
	return Tool{Own: name, Common: name}
}

// ToolByCommonName finds a tool by Claude Code's name for it. One that is not
// listed keeps its names.
func (d *Dialect) ToolByCommonName(name string) Tool {
	for _, tool := range d.Tools {
		if tool.Common == name {
			return tool
		}
	}
	return Tool{Own: name, Common: name}
}
