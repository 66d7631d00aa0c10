package raftfsm

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/maypok86/otter/v2"
	"github.com/tidwall/btree"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/store"
)

//msgp:ignore State Counts tally

// StateFormat is the version of the state file's tables and records.
const StateFormat = 1

const metaKey = "meta"

// meta is the state that belongs to no table.
type meta struct {
	Format  int          `msg:"format"`
	Applied uint64       `msg:"1"`
	Now     logtime.Time `msg:"2"`
	City    City         `msg:"3"`

	FirstID    order.ID `msg:"4"`
	LastID     order.ID `msg:"5"`
	SweptID    order.ID `msg:"6"` // the highest quote that has been swept
	Placements uint64   `msg:"7"`
	LastEvent  uint64   `msg:"8"`
	LastOffer  uint64   `msg:"9"`

	Terms     order.Terms `msg:"10"`
	LastEntry uint64      `msg:"11"`
	Totals    []int64     `msg:"12"` // by book of the ledger

	Checkpoints uint64        `msg:"13"`
	Pause       catalog.Pause `msg:"14"`
	Calibration calibration   `msg:"15"`
	LastEpoch   uint64        `msg:"16"`

	Origin   string   `msg:"17"`
	Revival  Revival  `msg:"18"`
	Archived Archived `msg:"19"`
	Leaps    []leap   `msg:"20"`
}

// State is a city as of some log entry. What is live is held in memory, with indexes
// that are rebuilt from it on opening; history is read from the store when asked for.
type State struct {
	store   *store.Store
	meta    meta
	changes Changes

	rules       []*rules.Rules // version n is at n-1
	restaurants map[string]*catalog.Restaurant
	paces       map[string]*Pace
	menus       *otter.Cache[string, *catalog.Menu]
	couriers    map[string]*Courier
	busy        map[string]bool         // couriers with an offer or a job
	due         *btree.BTreeG[deadline] // couriers by when their shift starts, or they are next expected
	live        map[order.ID]*order.Order
	liveIDs     btree.Set[order.ID]
	runs        []order.ID // the first id of each run of the lists, from the second on
	receipts    [memories]receiptIndex
	heads       map[order.Actor]streamHead
	consumers   btree.Map[string, *Consumer]

	deadlines *btree.BTreeG[deadline]
	sweeps    *btree.BTreeG[deadline]
	outbox    btree.Set[order.ID]
	waiting   *btree.BTreeG[order.ChildID]
	kitchens  map[string]*btree.BTreeG[order.ChildID] // live children that have started
	bookings  *btree.BTreeG[booking]

	scheduledBy, groupsOf tally
	pendingAt             tally // children that a kitchen has yet to accept or finish
}

// tally counts something for each customer or restaurant that has any.
type tally map[string]int64

func (t tally) add(id string, n int64) {
	if t[id] += n; t[id] == 0 {
		delete(t, id)
	}
}

func newTree[T any](less func(a, b T) bool) *btree.BTreeG[T] {
	return btree.NewBTreeGOptions(less, btree.Options{NoLocks: true})
}

func openState(path string) (*State, error) {
	if path == "" {
		return loadState(store.InMemory())
	}
	records, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	state, err := loadState(records)
	if err == nil {
		err = caught(state.loadReceipts) // which a copy does without, since it applies nothing
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), records.Close())
	}
	return state, nil
}

func loadState(records *store.Store) (*State, error) {
	state := &State{
		store:       records,
		meta:        meta{Format: StateFormat},
		restaurants: map[string]*catalog.Restaurant{},
		paces:       map[string]*Pace{},
		due:         newTree(deadline.before),
		menus:       newMenuCache(),
		couriers:    map[string]*Courier{},
		busy:        map[string]bool{},
		live:        map[order.ID]*order.Order{},
		heads:       map[order.Actor]streamHead{},
		pendingAt:   tally{},
		deadlines:   newTree(deadline.before),
		sweeps:      newTree(deadline.before),
		bookings:    newTree(booking.before),
		scheduledBy: tally{},
		groupsOf:    tally{},
		waiting:     newTree(order.ChildID.Before),
		kitchens:    map[string]*btree.BTreeG[order.ChildID]{},
	}
	return state, state.load()
}

// load reads what is live, and never scans history.
func (s *State) load() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errorOf(cause)
		}
	}()
	if stored := store.Get[meta](s.store, store.Meta, metaKey); stored != nil {
		s.meta = *stored
	}
	if s.meta.Format != StateFormat {
		return fmt.Errorf("its format is %d, and this release reads %d", s.meta.Format, StateFormat)
	}
	for _, value := range s.store.Scan(store.Rules, "") {
		s.rules = append(s.rules, store.Decode[rules.Rules](value))
	}
	for id, value := range s.store.Scan(store.Restaurants, "") {
		s.restaurants[id] = store.Decode[catalog.Restaurant](value)
	}
	for id, value := range s.store.Scan(store.Paces, "") {
		s.paces[id] = store.Decode[Pace](value)
	}
	for _, value := range s.store.Scan(store.Couriers, "") {
		s.indexCourier(store.Decode[Courier](value))
	}
	for _, value := range s.store.Scan(store.Quotes, "") {
		s.sweeps.Set(sweepOf(store.Decode[order.Quote](value)))
	}
	for _, value := range s.store.Scan(store.Groups, "") {
		s.indexGroup(store.Decode[Group](value))
	}
	for _, value := range s.store.Scan(store.LiveOrders, "") {
		s.indexOrder(store.Decode[order.Order](value))
	}
	for key := range s.store.Scan(store.Runs, "") {
		s.runs = append(s.runs, order.ID(numberAt(key)))
	}
	for key, value := range s.store.Scan(store.Consumers, "") {
		s.consumers.Set(key, store.Decode[Consumer](value))
	}
	for key, value := range s.store.Scan(store.Streams, "") {
		s.heads[partyNamed(key)] = *store.Decode[streamHead](value)
	}
	return nil
}

func caught(work func()) (err error) {
	defer func() { err = errorOf(recover()) }()
	work()
	return nil
}

// numberKey sorts as its number does.
func numberKey[N ~uint64 | ~int64 | ~int](n N) string {
	return string(binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(n)))
}

func numberAt(key string) uint64 { return binary.BigEndian.Uint64([]byte(key[:8])) }

// Applied is the index of the last log entry in the state.
func (s *State) Applied() uint64 { return s.meta.Applied }

// Now is the time of the last log entry in the state.
func (s *State) Now() logtime.Time { return s.meta.Now }

// Counts is the size of what is live.
type Counts struct {
	Quotes, Orders, Calls, Waiting int
	Placed                         uint64 // ever
}

// Counts returns the size of what is live.
func (s *State) Counts() Counts {
	return Counts{Quotes: s.sweeps.Len(), Orders: len(s.live), Calls: s.outbox.Len(), Waiting: s.waiting.Len(), Placed: s.meta.Placements}
}
