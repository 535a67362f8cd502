package agent

// OtherHost is a program that is not connected itself, and can run the hooks in an agent's settings.
type OtherHost struct {
	Title string
	// Programs and Folders show that it is on a machine. A folder is given from the user's home.
	Programs, Folders []string
}

var hostsOfClaudeHooks = []OtherHost{
	{
		Title: "Cursor", Programs: []string{"cursor", "cursor-agent"},
		Folders: []string{".cursor", ".cursor-server", ".config/Cursor", "Library/Application Support/Cursor", "AppData/Roaming/Cursor"},
	},
	{
		Title: "VS Code", Programs: []string{"code", "code-insiders"},
		Folders: []string{
			".vscode", ".vscode-insiders", ".vscode-server", ".config/Code", "Library/Application Support/Code", "AppData/Roaming/Code",
		},
	},
}
