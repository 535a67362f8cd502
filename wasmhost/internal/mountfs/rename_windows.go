package mountfs

func rename(source, target *place) error { return source.mount.root.Rename(source.rel, target.rel) }
