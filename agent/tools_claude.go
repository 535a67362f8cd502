package agent

var claudeTools = []Tool{
	{Own: "Monitor", Common: "Monitor", ShownAsKind: true},
	{Own: "Agent", Common: "Agent", Aliases: []string{"Task"}},
}
