package agent

var geminiTools = []Tool{
	{Own: "run_shell_command", Common: "Bash", Inputs: Renames{"is_background": "run_in_background"}},
	{Own: "write_file", Common: "Write"},
	{Own: "replace", Common: "Edit", Inputs: Renames{"allow_multiple": "replace_all"}},
	{Own: "read_file", Common: "Read", Inputs: Renames{"start_line": "offset"}},
	{Own: "grep_search", Common: "Grep", Inputs: Renames{"dir_path": "path"}},
	{Own: "glob", Common: "Glob", Inputs: Renames{"dir_path": "path"}},
	{Own: "list_directory", Common: "LS", Inputs: Renames{"dir_path": "path"}},
	{Own: "web_fetch", Common: "WebFetch"},
	{Own: "google_web_search", Common: "WebSearch"},
}
