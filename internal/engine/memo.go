package engine

import "sync"

// memo remembers what load returned. Its zero value is ready.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
}

// memoLimit bounds a memo whose keys, such as tool names, come from outside.
const memoLimit = 4096

func (m *memo[K, V]) get(key K, load func() (V, error)) (V, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if value, known := m.values[key]; known {
		return value, nil
	}
	value, err := load()
	if err == nil {
		if m.values == nil || len(m.values) >= memoLimit {
			m.values = map[K]V{}
		}
		m.values[key] = value
	}
	return value, err
}
