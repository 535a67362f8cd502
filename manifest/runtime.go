package manifest

// Runtime is how a capability's code is run. What that code may touch is another
// question, which package reach answers.
type Runtime uint8

const (
	// RuntimeNone is for what starts nothing here: text for the model, a remote
	// server, or a skill whose commands the agent runs.
	RuntimeNone Runtime = iota
	// RuntimeModule is a WASI module, run in the WebAssembly sandbox.
	RuntimeModule
	// RuntimeProcess is a program of this machine.
	RuntimeProcess
	// RuntimeAgent is for an [AgentPart]: the agent runs it, and no dispatch does.
	RuntimeAgent
)

// Runtime says how the hook is run.
func (h Hook) Runtime() Runtime {
	if h.Module != "" {
		return RuntimeModule
	}
	return RuntimeProcess
}

// Runtime says how the capability is run.
func (c Capability) Runtime() Runtime {
	switch {
	case c.Hook != nil:
		return c.Hook.Runtime()
	case c.MCPServer != nil && c.MCPServer.URL == "":
		return RuntimeProcess
	case c.AgentPart != nil:
		return RuntimeAgent
	}
	return RuntimeNone
}

// IsProcessHook reports whether the capability is of the one kind that can be confined.
func (c Capability) IsProcessHook() bool { return c.Hook != nil && c.Runtime() == RuntimeProcess }

// Process is the program that the capability starts. It is the zero value
// unless the runtime is RuntimeProcess.
func (c Capability) Process() Process {
	switch {
	case c.Hook != nil:
		return c.Hook.Process
	case c.MCPServer != nil:
		return c.MCPServer.Process
	}
	return Process{}
}
