package sandbox

import (
	"iter"
	"maps"
	"slices"
	"sync"
)

// memoryStore is its own transaction. It needs no rollback, as no write can fail.
type memoryStore struct {
	mu     sync.RWMutex
	tables map[table]map[string][]byte
	number uint64
}

func newMemoryStore() *memoryStore {
	m := &memoryStore{tables: map[table]map[string][]byte{}}
	for _, t := range tables {
		m.tables[t] = map[string][]byte{}
	}
	return m
}

func (m *memoryStore) update(change func(tx) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return change(m)
}

func (m *memoryStore) view(read func(tx) error) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return read(m)
}

func (m *memoryStore) close() error { return nil }

func (m *memoryStore) get(t table, key string) []byte { return m.tables[t][key] }

func (m *memoryStore) put(t table, key string, value []byte) error {
	m.tables[t][key] = value
	return nil
}

func (m *memoryStore) each(t table, visit func([]byte) error) error {
	for _, key := range slices.Sorted(maps.Keys(m.tables[t])) {
		if err := visit(m.tables[t][key]); err != nil {
			return err
		}
	}
	return nil
}

func (m *memoryStore) before(t table, key string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, found := range slices.Backward(slices.Sorted(maps.Keys(m.tables[t]))) {
			if (key == "" || found < key) && !yield(m.tables[t][found]) {
				return
			}
		}
	}
}

func (m *memoryStore) nextNumber() (uint64, error) {
	m.number++
	return m.number, nil
}
