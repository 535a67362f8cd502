package agent

import "slices"

// Kind is what a tool does. It is named after the main tool that does that, and a
// guard that matches the main tool is shown every other of the kind in its shape.
type Kind string

// The kinds of tools.
const (
	Shell Kind = "Bash"
	Write Kind = "Write"
	Edit  Kind = "Edit"
	Read  Kind = "Read"
	Fetch Kind = "WebFetch"
)

// Nature is what a tool is, whichever agent calls it.
type Nature struct {
	// Tool is the common name.
	Tool string
	// Kind is empty for a tool that neither runs, reads, changes nor fetches.
	Kind Kind
	// Path is the input that holds its file or folder.
	Path string
	// AsMain maps its inputs to those of its kind's main tool, for which it has none.
	AsMain Renames
	// Each is the input that lists several changes, each of which is a call of the main tool.
	Each string
}

var natures = []Nature{
	{Tool: "Bash", Kind: Shell, Path: "dir_path"},
	{Tool: "Monitor", Kind: Shell, AsMain: Renames{"command": "command", "description": "description"}},
	{Tool: "PowerShell", Kind: Shell, AsMain: Renames{
		"command": "command", "description": "description", "timeout": "timeout", "run_in_background": "run_in_background",
	}},
	{Tool: "Write", Kind: Write, Path: "file_path"},
	{Tool: "Edit", Kind: Edit, Path: "file_path"},
	{Tool: "MultiEdit", Kind: Edit, Path: "file_path", Each: "edits", AsMain: Renames{
		"file_path": "file_path", "old_string": "old_string", "new_string": "new_string", "replace_all": "replace_all",
	}},
	{Tool: "NotebookEdit", Kind: Edit, Path: "notebook_path", AsMain: Renames{"notebook_path": "file_path", "new_source": "new_string"}},
	{Tool: "Read", Kind: Read, Path: "file_path"},
	{Tool: "NotebookRead", Kind: Read, Path: "notebook_path", AsMain: Renames{"notebook_path": "file_path"}},
	{Tool: "Grep", Kind: Read, Path: "path", AsMain: Renames{"path": "file_path"}},
	{Tool: "view_image", Kind: Read, Path: "path", AsMain: Renames{"path": "file_path"}},
	{Tool: "WebFetch", Kind: Fetch},
	{Tool: "Glob", Path: "path"},
	{Tool: "LS", Path: "path"},
}

// NatureOf looks a tool up by its common name. One that is not listed has no kind.
func NatureOf(common string) Nature {
	if i := slices.IndexFunc(natures, func(n Nature) bool { return n.Tool == common }); i >= 0 {
		return natures[i]
	}
	return Nature{Tool: common}
}

// Subject is the input of the kind's main tool that says what a call acts on.
func (k Kind) Subject() string {
	switch k {
	case Shell:
		return "command"
	case Fetch:
		return "url"
	}
	return "file_path"
}

// HasFile reports whether tools of the kind act on a file.
func (k Kind) HasFile() bool { return k == Write || k == Edit || k == Read }
