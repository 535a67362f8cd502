package agent

var codexTools = []Tool{
	{Own: "apply_patch", Common: "apply_patch", Aliases: []string{"Edit", "Write"}},
	{Own: "spawn_agent", Common: "spawn_agent", Aliases: []string{"Agent"}},
}
