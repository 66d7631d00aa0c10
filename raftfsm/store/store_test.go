package store

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"
	"pgregory.net/rapid"

	"tiffin/raftfsm/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

type text string

func (x *text) MarshalMsg(to []byte) ([]byte, error) { return msgp.AppendString(to, string(*x)), nil }

func (x *text) UnmarshalMsg(from []byte) ([]byte, error) {
	read, rest, err := msgp.ReadStringBytes(from)
	*x = text(read)
	return rest, err
}

type place struct {
	table Table
	key   string
}

// model is a store beside the plain maps that say what it should hold.
type model struct {
	path  string
	store *Store

	visible, durable map[place]text
	frozen           map[place]text // all that was visible at the freeze, or nil
	flushed, dirty   bool
}

var (
	someTables = rapid.SampledFrom([]Table{Quotes, EndedOrders, Events})
	keyNumbers = rapid.IntRange(0, 200)
)

func keyOf(n int) string { return fmt.Sprintf("%03d", n) }

// someKeys draws neighbouring keys, so that trees grow past one node and whole pages empty.
func someKeys(t *rapid.T) (places []place) {
	table, first := someTables.Draw(t, "table"), keyNumbers.Draw(t, "first")
	for i := range rapid.SampledFrom([]int{1, 3, 80}).Draw(t, "count") {
		places = append(places, place{table, keyOf(first + i)})
	}
	return places
}

func (m *model) put(t *rapid.T) {
	// The largest value overflows the chunk that a flush encodes into.
	size := rapid.SampledFrom([]int{0, 100, 9000, 260 << 10}).Draw(t, "size")
	stamp := rapid.Int().Draw(t, "stamp")
	for _, at := range someKeys(t) {
		value := text(fmt.Sprint(at, stamp) + strings.Repeat("x", size))
		size = min(size, 100)
		m.store.Put(at.table, at.key, &value)
		m.visible[at], m.dirty = value, true
	}
}

func (m *model) delete(t *rapid.T) {
	for _, at := range someKeys(t) {
		m.store.Delete(at.table, at.key)
		delete(m.visible, at)
	}
	m.dirty = true
}

// advance takes the next of freeze, flush and thaw, so that other steps fall between them.
func (m *model) advance(t *rapid.T) {
	switch {
	case m.frozen == nil:
		if froze := m.store.Freeze(); froze != m.dirty {
			t.Fatalf("Freeze gave %t", froze)
		} else if froze {
			m.frozen, m.dirty = maps.Clone(m.visible), false
		}
	case !m.flushed:
		if err := m.store.Flush(); err != nil {
			t.Fatal(err)
		}
		m.durable, m.flushed = m.frozen, true
	default:
		m.store.Thaw()
		m.frozen, m.flushed = nil, false
	}
}

func (m *model) reopen(t *rapid.T) {
	err := m.store.Close()
	if err == nil {
		m.store, err = Open(m.path)
	}
	if err != nil {
		t.Fatal(err)
	}
	m.visible = maps.Clone(m.durable)
	m.frozen = nil
	m.flushed, m.dirty = false, false
}

func (m *model) check(t *rapid.T) {
	from := place{someTables.Draw(t, "table"), keyOf(keyNumbers.Draw(t, "from"))}
	want, exists := m.visible[from]
	if got := Get[text](m.store, from.table, from.key); (got != nil) != exists || exists && *got != want {
		t.Fatalf("Get of %v differs from %.30q", from, want)
	}
	var wantKeys, gotKeys []string
	for at := range m.visible {
		if at.table == from.table && at.key >= from.key {
			wantKeys = append(wantKeys, at.key)
		}
	}
	for key, value := range m.store.Scan(from.table, from.key) {
		gotKeys = append(gotKeys, key)
		if *Decode[text](value) != m.visible[place{from.table, key}] {
			t.Fatalf("Scan gave %.30q for %s", *Decode[text](value), key)
		}
	}
	slices.Sort(wantKeys)
	if !slices.Equal(gotKeys, wantKeys) {
		t.Fatalf("Scan gave %v, want %v", gotKeys, wantKeys)
	}
}

func TestTheStoreBehavesAsAMap(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	rapid.Check(t, func(t *rapid.T) {
		opened, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		m := &model{path: path, store: opened, visible: map[place]text{}, durable: map[place]text{}}
		defer func() {
			m.store.Close()
			os.Remove(path)
		}()
		steps := []func(*rapid.T){m.advance, m.put, m.advance, m.delete, m.advance, m.put, m.reopen}
		t.Repeat(map[string]func(*rapid.T){
			"step": func(t *rapid.T) { steps[rapid.IntRange(0, len(steps)-1).Draw(t, "step")](t) },
			"":     m.check,
		})
	})
}

func TestAStoreInMemoryBehavesAsAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &model{store: InMemory(), visible: map[place]text{}}
		t.Repeat(map[string]func(*rapid.T){"put": m.put, "delete": m.delete, "": m.check})
	})
}

func TestARecordThatDoesNotDecodeIsAFault(t *testing.T) {
	s, err := Open(filepath.Join(t.TempDir(), "state.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	s.Put(Quotes, "key", msgp.Raw{0xc1})
	s.Freeze()
	if err := s.Flush(); err != nil {
		t.Fatal(err)
	}
	s.Thaw()
	defer func() {
		if fault, ok := recover().(Fault); !ok || !strings.Contains(fault.Error(), "damaged") {
			t.Errorf("got %v, want a fault", fault)
		}
	}()
	Get[text](s, Quotes, "key")
}
