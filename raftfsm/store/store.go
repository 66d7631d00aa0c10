// Package store keeps the state machine's records in bbolt, behind layers of changes
// that gather in memory. The Raft log is the write-ahead log, so the layers may reach
// the file late, many applies to one transaction.
//
// A Store does no locking. Its owner must keep Put, Delete, Freeze, Thaw, Fork and Close from
// running together with any other method. Reads and Flush may run together.
package store

import (
	"os"
	"sync/atomic"

	"github.com/tidwall/btree"
	"github.com/tinylib/msgp/msgp"
	bolt "go.etcd.io/bbolt"

	"tiffin/raftfsm/store/pages"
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
	BalancesDue
	Groups
	Paces
	Runs
	Milestones
	Consumers
	Attempts
	Sales
	PayoutRuns
	PayoutReferences
	BankAccounts
	Customers
	Activity
	Erasures
	UsedSlots
	tableCount
)

// firstLaterTable is the first that a file of format 1 does not have. In such a file, it and
// the tables after it are empty until they are first written.
const firstLaterTable = Sales

// tables describes each table. fill is how full pages are left when they split:
// tables that only grow at the end need no slack.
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
	BalancesDue: {"unsquared", bolt.DefaultFillPercent, plain},
	Groups:      {"groups", bolt.DefaultFillPercent, plain},
	Paces:       {"paces", bolt.DefaultFillPercent, plain},
	Runs:        {"runs", 1, plain},
	Milestones:  {"milestones", bolt.DefaultFillPercent, plain},
	Consumers:   {"consumers", bolt.DefaultFillPercent, plain},
	Attempts:    {"attempts", bolt.DefaultFillPercent, plain},

	Sales:            {"sales", 0.9, plain},
	PayoutRuns:       {"payout_runs", 0.9, plain},
	PayoutReferences: {"payout_references", bolt.DefaultFillPercent, plain},
	BankAccounts:     {"bank_accounts", bolt.DefaultFillPercent, plain},
	Customers:        {"customers", bolt.DefaultFillPercent, plain},
	Activity:         {"activity", bolt.DefaultFillPercent, plain},
	Erasures:         {"erasures", bolt.DefaultFillPercent, plain},
	UsedSlots:        {"used_slots", bolt.DefaultFillPercent, plain},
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
	file    *os.File // the one that db has open
	pending *layer
	frozen  *layer // on its way to the file, or nil

	// commit is what reads see of the file. A flush moves it on, once it has checked what it wrote.
	commit atomic.Pointer[pages.Commit]

	journal  journal
	scrubbed scrub
	wiped    wipe

	tx      *bolt.Tx     // a fork's view of the file
	closing *atomic.Bool // shared with forks
	forks   *openForks   // shared with forks too
}

// InMemory returns a store without a file.
func InMemory() *Store { return &Store{pending: new(layer)} }

// Put sets a record.
func (s *Store) Put(table Table, key string, record Record) {
	write := Write{Table: table, Key: key, Record: record}
	if tables[table].fill == 1 {
		// Load is faster than Set for a key at the end.
		write.replaced, write.hadReplaced = s.pending[table].Load(key, record)
	} else {
		write.replaced, write.hadReplaced = s.pending[table].Set(key, record)
	}
	s.journal.note(write)
}

// Delete removes a record.
func (s *Store) Delete(table Table, key string) {
	write := Write{Table: table, Key: key}
	if s.db == nil {
		write.replaced, write.hadReplaced = s.pending[table].Delete(key)
	} else {
		write.replaced, write.hadReplaced = s.pending[table].Set(key, nil)
	}
	s.journal.note(write)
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
		record, changed := changes[table].Get(key)
		if !changed {
			continue
		}
		if record == nil {
			return nil
		}
		return record.(P)
	}
	var found *T
	s.view(func(file pages.File) {
		if encoded := openTable(file, table).get(key); encoded != nil {
			found = Decode[T, P](Value{encoded: encoded})
		}
	})
	return found
}

// view calls read with the file, unless the store has none. It panics with a Fault if the file cannot be read.
func (s *Store) view(read func(pages.File)) {
	if s.db == nil {
		return
	}
	err := guarded(func() (err error) {
		commit, tx := s.commit.Load(), s.tx
		if tx == nil {
			tx, err = s.db.Begin(false)
			if err != nil {
				return err
			}
			defer tx.Rollback() //nolint:errcheck // it fails only for a closed transaction
		}
		s.stopIfClosing()
		read(fileAt(commit, tx))
		return nil
	})
	if err != nil {
		panic(Fault{err})
	}
}

// fileAt reads a commit through a transaction that began after it, which keeps its pages from being reused.
// During a flush, the transaction may be one commit further on. That is safe only because bbolt 1.5 also keeps
// the pages that a reader's own commit has freed, so check that again before taking a later bbolt.
func fileAt(commit *pages.Commit, tx *bolt.Tx) pages.File {
	if uint64(tx.ID()) < commit.TxID {
		panic(errHeaderLost)
	}
	return commit.In(pages.Mapped(tx, commit.Size()))
}

// stopIfClosing ends a read with a Fault once the store is being closed.
func (s *Store) stopIfClosing() {
	if s.closing.Load() {
		panic(Fault{errClosing})
	}
}
