package trustdb

import (
	"time"

	"github.com/tenterhook/tenterhook/manifest"
)

// Marketplace is a catalogue as it was when last fetched.
type Marketplace struct {
	Name   string `json:"name"`
	Origin Origin `json:"origin"`
	// Snapshot names the folder that holds a fetched marketplace's checkout, and
	// Root is the folder, fetched or local, that the catalogue's paths are under.
	Snapshot  string             `json:"snapshot,omitempty"`
	Root      string             `json:"root"`
	UpdatedAt time.Time          `json:"updated_at"`
	Catalogue manifest.Catalogue `json:"catalogue"`
	// Detailed is whether its entries have their authors, categories and contents. Release 0.1.0 stored none.
	Detailed bool `json:"detailed,omitempty"`
	// Outdated is set once an update has found that the source has moved on.
	Outdated bool `json:"outdated,omitempty"`
}

// Marketplaces returns every marketplace, in order of name.
func (r *Reader) Marketplaces() ([]Marketplace, error) {
	return collect(r.conn, func(m *Marketplace) []any { return []any{asJSON{m}} }, "SELECT listing FROM marketplaces ORDER BY name")
}

// SetMarketplace adds or refreshes a marketplace. Installed plugins stay as they are.
func (w *Writer) SetMarketplace(market Marketplace) error {
	entry := Entry{Action: ActionSetMarketplace, Subject: market.Name, Detail: market.Origin.Owner}
	return w.change(entry, "REPLACE INTO marketplaces VALUES (?, ?)", market.Name, asJSON{market})
}

// RemoveMarketplace forgets a marketplace. Installed plugins stay as they are.
func (w *Writer) RemoveMarketplace(name string) error {
	return w.change(Entry{Action: ActionRemoveMarketplace, Subject: name}, "DELETE FROM marketplaces WHERE name = ?", name)
}

// MarkOutdated notes that a marketplace's source has newer plugins than its
// catalogue here. That bears on no trust, and has no audit entry.
func (w *Writer) MarkOutdated(name string) error {
	return w.conn.exec("UPDATE marketplaces SET listing = json_set(listing, '$.outdated', json('true')) WHERE name = ?", name)
}
