package source

import "github.com/tenterhook/tenterhook/trustdb"

// SpecOf says where to fetch again what the ledger has an origin for.
func SpecOf(origin trustdb.Origin) Spec {
	return Spec{Kind: Kind(origin.Kind), Location: origin.Location, Ref: origin.Ref, Subdir: origin.Subdir, SHA256: origin.SHA256}
}

// Into returns origin with s as its place to fetch from, and as its owner.
func (s Spec) Into(origin trustdb.Origin) trustdb.Origin {
	origin.Kind, origin.Location, origin.Ref, origin.Subdir, origin.SHA256 = string(s.Kind), s.Location, s.Ref, s.Subdir, s.SHA256
	origin.Owner = s.Identity()
	return origin
}
