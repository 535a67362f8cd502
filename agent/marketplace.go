package agent

// Marketplace is the catalogue of plugins that an agent's maker publishes.
type Marketplace struct {
	// Name is what the agent itself calls it, as in plugin@name.
	Name string
	// Maker is the company that keeps it. Many of its plugins are by others.
	Maker string
	// URL is its git repository.
	URL string
}

// WithMarketplace lists the agents that have an official marketplace.
func WithMarketplace() (agents []*Descriptor) {
	for _, descriptor := range All {
		if descriptor.Marketplace.URL != "" {
			agents = append(agents, descriptor)
		}
	}
	return agents
}
