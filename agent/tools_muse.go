package agent

var museTools = []Tool{
	{Own: "bash", Common: "Bash"},
	{Own: "powershell", Common: "PowerShell"},
	{Own: "write_file", Common: "Write", Inputs: Renames{"path": "file_path"}},
	{Own: "edit_file", Common: "Edit", Inputs: Renames{"path": "file_path", "find": "old_string", "replace": "new_string"}},
	{Own: "read_file", Common: "Read", Inputs: Renames{"path": "file_path"}},
	{Own: "search", Common: "Grep"},
	{Own: "web_fetch", Common: "WebFetch"},
	{Own: "web_search", Common: "WebSearch"},
}
