package connect

import (
	"github.com/tenterhook/tenterhook/internal/connect/adopt"
	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
	"github.com/tenterhook/tenterhook/internal/connect/edit"
	"github.com/tenterhook/tenterhook/internal/connect/entries"
)

// These are the names of the packages below that the faces need.
type (
	// Machine is all that the package knows of its surroundings.
	Machine = agentconfig.Machine
	// Change is one file that is, or would be, written or deleted.
	Change = edit.Change
	// Managed is a settings file for an administrator to put in place.
	Managed = entries.Managed
	// Own is something that an agent loads by itself, outside Tenterhook.
	Own = adopt.Own
	// Difference is one way in which something will work otherwise once it is adopted.
	Difference = adopt.Difference
	// SharedDifference is one difference, with every copy that it holds for.
	SharedDifference = adopt.SharedDifference
)

// KindMarketplace is the Kind of an [Own] that is a catalogue of plugins.
const KindMarketplace = adopt.KindMarketplace

// Local describes the machine as this process sees it.
func Local() Machine { return agentconfig.Local() }
