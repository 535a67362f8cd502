package manifest

// Script is a file of the user's own that a hook runs or loads where it is. No
// manifest declares one: the engine finds them when it installs an adopted hook.
type Script struct {
	// Path is absolute, and spelled as the hook reaches it.
	Path string `json:"path"`
	// InProject is Path relative to the project or worktree, if it lies in one.
	InProject string `json:"in_project,omitempty"`
	// SHA256 is that of the content, in hexadecimal.
	SHA256 string `json:"sha256"`
	// Copy is the file of the package that shows the content. It never runs.
	Copy string `json:"copy,omitempty"`
}

// SameFile reports whether two scripts have the same place, on the machine or in their projects.
func (s Script) SameFile(other Script) bool {
	return s.Path == other.Path || s.InProject != "" && s.InProject == other.InProject
}

// Same reports whether two scripts have the same content in the same place. The
// place counts, or an approved library could be copied over the guard that loads it.
func (s Script) Same(other Script) bool { return s.SHA256 == other.SHA256 && s.SameFile(other) }
