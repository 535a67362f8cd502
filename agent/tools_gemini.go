package agent

var geminiTools = []Tool{
	{Own: "run_shell_command", Common: "Bash", Inputs: Renames{"is_background": "run_in_background"}},
	{Own: "write_file", Common: "Write", Reading: Reading{Mentions: true, Escapes: true}},
	{
		Own: "replace", Common: "Edit", Inputs: Renames{"allow_multiple": "replace_all"},
		Reading: Reading{Mentions: true, Escapes: true, Searches: true},
	},
	{Own: "read_file", Common: "Read", Inputs: Renames{"start_line": "offset"}, Reading: Reading{Mentions: true, Escapes: true}},
	{Own: "read_many_files", Common: "read_many_files", Reading: Reading{Patterns: "include"}},
	{Own: "grep_search", Common: "Grep", Inputs: Renames{"dir_path": "path"}, Reading: Reading{Escapes: true}},
	{Own: "search_file_content", Common: "Grep", Inputs: Renames{"dir_path": "path"}, Reading: Reading{Escapes: true}},
	{Own: "glob", Common: "Glob", Inputs: Renames{"dir_path": "path"}, Reading: Reading{Escapes: true}},
	{Own: "list_directory", Common: "LS", Inputs: Renames{"dir_path": "path"}},
	{Own: "web_fetch", Common: "WebFetch", Reading: Reading{URLText: "prompt"}},
	{Own: "google_web_search", Common: "WebSearch"},
}
