package agentconfig

import "github.com/tenterhook/tenterhook/agent"

// Slug keeps what every agent allows in a name.
func Slug(name string) string { return agent.Slug(name) }
