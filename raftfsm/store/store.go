// Package store keeps the state machine's records in bbolt, behind layers of changes
// that gather in memory. The Raft log is the write-ahead log, so the layers may reach
// the file late, many applies to one transaction.
//
// A Store does no locking. Its owner excludes Put, Delete, Freeze, Thaw, Fork and Close
// from everything else; reads and Flush may run together.
package store

import (
	"sync/atomic"

	"github.com/tidwall/btree"
	"github.com/tinylib/msgp/msgp"
	bolt "go.etcd.io/bbolt"
)

// Table is one kind of record.
type Table uint8

// The tables. docs/architecture.md gives their keys.
const (
	Meta Table = iota
	Rules
	Restaurants
	Menus
	Couriers
	Quotes
	LiveOrders
	EndedOrders
	Listings
	Events
	Streams
	Keys
	Requests
	Coupons
	CouponUses
	Wallets
	Ledger
	Balances
	Statements
	Unsquared
	Groups
	Paces
	Runs
	Milestones
	Consumers
	Attempts
	tableCount
)

// fill is how full pages are left when they split. Tables that only grow at the end need no slack.
var tables = [tableCount]struct {
	bucket  string
	fill    float64
	packing packing
}{
	Meta:        {"meta", bolt.DefaultFillPercent, plain},
	Rules:       {"rules", 1, plain},
	Restaurants: {"restaurants", bolt.DefaultFillPercent, plain},
	Menus:       {"menus", bolt.DefaultFillPercent, plain},
	Couriers:    {"couriers", bolt.DefaultFillPercent, plain},
	Quotes:      {"quotes", 1, plain},
	LiveOrders:  {"live_orders", 0.9, compressed},
	EndedOrders: {"ended_orders", 0.9, compressed},
	Listings:    {"listings", bolt.DefaultFillPercent, plain},
	Events:      {"events", 1, inBlocks},
	Streams:     {"streams", bolt.DefaultFillPercent, plain},
	Keys:        {"keys", 1, plain},
	Requests:    {"requests", 1, plain},
	Coupons:     {"coupons", bolt.DefaultFillPercent, plain},
	CouponUses:  {"coupon_uses", bolt.DefaultFillPercent, plain},
	Wallets:     {"wallets", bolt.DefaultFillPercent, plain},
	Ledger:      {"ledger", 1, inBlocks},
	Balances:    {"balances", bolt.DefaultFillPercent, plain},
	Statements:  {"statements", 0.9, plain},
	Unsquared:   {"unsquared", bolt.DefaultFillPercent, plain},
	Groups:      {"groups", bolt.DefaultFillPercent, plain},
	Paces:       {"paces", bolt.DefaultFillPercent, plain},
	Runs:        {"runs", 1, plain},
	Milestones:  {"milestones", bolt.DefaultFillPercent, plain},
	Consumers:   {"consumers", bolt.DefaultFillPercent, plain},
	Attempts:    {"attempts", bolt.DefaultFillPercent, plain},
}

// Record is a stored value. It must not change once it has been put: it is encoded only
// when it is flushed, and readers share it until then.
type Record = msgp.Marshaler

// records holds a table's changes by key. A nil Record is a deletion.
type records = btree.Map[string, Record]

type layer [tableCount]records

// Store is an ordered map of records for each table.
type Store struct {
	db      *bolt.DB // nil: memory only
	pending *layer
	frozen  *layer // on its way to the file, or nil

	scrubbed scrub

	tx      *bolt.Tx     // a fork's view of the file
	closing *atomic.Bool // shared with forks
}

// InMemory returns a store without a file.
func InMemory() *Store { return &Store{pending: new(layer)} }

// Put sets a record.
func (s *Store) Put(table Table, key string, record Record) {
	if tables[table].fill == 1 {
		s.pending[table].Load(key, record) // which tries the end first
	} else {
		s.pending[table].Set(key, record)
	}
}

// Delete removes a record.
func (s *Store) Delete(table Table, key string) {
	if s.db == nil {
		s.pending[table].Delete(key)
	} else {
		s.pending[table].Set(key, nil)
	}
}

// Backlog is the number of changes that wait for the next flush.
func (s *Store) Backlog() int {
	if s.db == nil {
		return 0
	}
	n := 0
	for table := range s.pending {
		n += s.pending[table].Len()
	}
	return n
}

// Value is a record in whichever form the store holds it. It is valid only during a scan.
type Value struct {
	record  Record
	encoded []byte
}

// Bytes is the value as it is, or will be, in the file.
func (v Value) Bytes() []byte {
	if v.record == nil {
		return v.encoded
	}
	encoded, err := v.record.MarshalMsg(nil)
	if err != nil {
		panic(Fault{err})
	}
	return encoded
}

type decodable[T any] interface {
	*T
	Record
	msgp.Unmarshaler
}

// Decode returns a value's record.
func Decode[T any, P decodable[T]](v Value) *T {
	if v.record != nil {
		return v.record.(P)
	}
	record := new(T)
	if _, err := P(record).UnmarshalMsg(v.encoded); err != nil {
		panic(damage("a %T does not decode: %v", record, err))
	}
	return record
}

// Get returns a record, or nil.
func Get[T any, P decodable[T]](s *Store, table Table, key string) *T {
	for _, changes := range [...]*layer{s.pending, s.frozen} {
		if changes == nil {
			continue
		}
		if record, changed := changes[table].Get(key); changed && record == nil {
			return nil
		} else if changed {
			return record.(P)
		}
	}
	var found *T
	s.view(table, func(file cursor) {
		if encoded := file.get(key); encoded != nil {
			found = Decode[T, P](Value{encoded: encoded})
		}
	})
	return found
}

func (s *Store) view(table Table, read func(cursor)) {
	if s.db == nil {
		return
	}
	err := guarded(func() (err error) {
		tx := s.tx
		if tx == nil {
			if tx, err = s.db.Begin(false); err != nil {
				return err
			}
			defer tx.Rollback() //nolint:errcheck // it fails only for a closed transaction
		}
		s.giveWay()
		read(openTable(tx, table))
		return nil
	})
	if err != nil {
		panic(Fault{err})
	}
}

func (s *Store) giveWay() {
	if s.closing.Load() {
		panic(Fault{errClosing})
	}
}
