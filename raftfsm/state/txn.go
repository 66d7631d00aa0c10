package state

import (
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// Txn stages the writes of one command. Until Commit it only reads the state, so dropping it leaves nothing behind.
//
// Its writes are declared beside their subjects. A write waits for Commit, unless its name ends in Immediately.
// Reads through the embedded View do not see what is staged.
type Txn struct {
	*view

	stagedOrders   edits[order.ID, *order.Change]
	stagedCouriers edits[string, *Courier]
	offerEvents    []order.Event
	writes         []func()

	// The first and the last order that the transaction has worked on, in case it panics.
	firstWorkedOn, lastWorkedOn order.ID
}

// Begin starts a transaction. It is returned by value so that the caller can embed it, and must not be copied once used.
func (s *State) Begin() Txn { return Txn{view: &s.view} }

// BeginAnother starts another transaction on the same state, with nothing staged.
func (t *Txn) BeginAnother() Txn { return Txn{view: t.view} }

// OnCommit has Commit call a function, in turn with the writes that are staged before and after it.
// The function must not stage anything.
func (t *Txn) OnCommit(call func()) { t.writes = append(t.writes, call) }

// EditOrder returns the staged change to an order, or nil if there is no such order or it is set aside.
func (t *Txn) EditOrder(id order.ID) *order.Change {
	t.NoteWorkingOn(id)
	if change, staged := t.stagedOrders.byKey[id]; staged {
		return change
	}
	o := t.StoredOrder(id)
	if o == nil || t.IsSetAside(id) {
		return nil
	}
	return t.startEdit(id, o, never)
}

// startEdit stages a change to an order. A live order first catches up, with the outages that began before a time.
func (t *Txn) startEdit(id order.ID, o *order.Order, outagesBefore logtime.Time) *order.Change {
	change := order.Edit(o, t.SettingOf(o.RulesVersion, t.Now()))
	t.stagedOrders.add(id, change)
	if t.orders.live[id] != nil {
		t.interruptions.catchUp(change, outagesBefore)
	}
	return change
}

// AddOrder stages an order that is being placed.
func (t *Txn) AddOrder(placement *order.Change) { t.stagedOrders.add(placement.Order.ID(), placement) }

// StagedOrder returns the change to an order if one has been staged, or nil.
func (t *Txn) StagedOrder(id order.ID) *order.Change { return t.stagedOrders.byKey[id] }

// StagedOrders returns the changes that have been staged so far, in the order in which they were.
func (t *Txn) StagedOrders() []*order.Change { return t.stagedOrders.inOrder }

// EditCourier returns the staged copy of a courier, or nil if there is no such courier.
func (t *Txn) EditCourier(id string) *Courier {
	if courier, staged := t.stagedCouriers.byKey[id]; staged {
		return courier
	}
	current := t.Courier(id)
	if current == nil {
		return nil
	}
	courier := current.Clone()
	t.stagedCouriers.add(id, courier)
	return courier
}

// AddCourier stages a new courier, and returns them to be filled in.
func (t *Txn) AddCourier(id string) *Courier {
	courier := &Courier{ID: id}
	t.stagedCouriers.add(id, courier)
	return courier
}

// StagedCourier returns the copy of a courier if one has been staged, or nil.
func (t *Txn) StagedCourier(id string) *Courier { return t.stagedCouriers.byKey[id] }

// AddOfferEvent stages an event about an offer.
func (t *Txn) AddOfferEvent(event order.Event) { t.offerEvents = append(t.offerEvents, event) }

// NoteWorkingOn notes the order that the transaction is about to work on, so that a panic can be put down to it.
func (t *Txn) NoteWorkingOn(id order.ID) {
	if t.firstWorkedOn == 0 {
		t.firstWorkedOn = id
	}
	t.lastWorkedOn = id
}

// OrderToSetAside returns the order that a panic is put down to, or 0. That is the last one worked on or,
// if it does not exist or is already set aside, the first.
func (t *Txn) OrderToSetAside() order.ID {
	for _, id := range [...]order.ID{t.lastWorkedOn, t.firstWorkedOn} {
		if id != 0 && !t.SetAsideInLog(id) && t.StoredOrder(id) != nil {
			return id
		}
	}
	return 0
}

// edits keeps staged records in the order in which they were added, since the
// order of a map would differ between replicas.
type edits[K comparable, V any] struct {
	byKey   map[K]V
	inOrder []V
}

func (e *edits[K, V]) add(key K, value V) {
	if e.byKey == nil {
		e.byKey = map[K]V{}
	}
	e.byKey[key] = value
	e.inOrder = append(e.inOrder, value)
}
