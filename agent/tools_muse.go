package agent

var museTools = []Tool{
	{Own: "bash", Common: "Bash", Aliases: []string{"Bash", "shell"}},
	{Own: "powershell", Common: "PowerShell", Aliases: []string{"PowerShell", "Bash", "shell"}},
	{Own: "write_file", Common: "Write", Aliases: []string{"Write"}, Inputs: Renames{"path": "file_path"}},
	{
		Own: "edit_file", Common: "Edit", Aliases: []string{"Edit"},
		Inputs: Renames{"path": "file_path", "find": "old_string", "replace": "new_string"},
	},
	{Own: "read_file", Common: "Read", Aliases: []string{"Read"}, Inputs: Renames{"path": "file_path"}},
	{Own: "search", Common: "Grep", Aliases: []string{"Grep"}},
	{Own: "web_fetch", Common: "WebFetch", Aliases: []string{"WebFetch"}},
	{Own: "web_search", Common: "WebSearch", Aliases: []string{"WebSearch"}},
}
