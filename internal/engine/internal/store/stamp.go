package store

// Stamp returns the facts about a file that any change to it moves. It does not follow a link.
func Stamp(path string) (string, error) {
	facts, err := appendStat(nil, path)
	return string(facts), err
}
