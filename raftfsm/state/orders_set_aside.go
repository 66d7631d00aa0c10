package state

import (
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

// An order on which the code panics is set aside: it leaves the indexes, so that nothing works on it, until
// support clears its flag. Its own record is neither read nor written for that, since it may be what is broken.

const setAsidePrefix = "aside/"

func setAsideKey(id order.ID) string { return setAsidePrefix + numberKey(id) }

// IsSetAside tells whether an order is left alone because the code panics on it.
func (s *orders) IsSetAside(id order.ID) bool {
	_, isUnindexable := s.unindexable.Get(id)
	return isUnindexable || s.setAside[id] != nil
}

// SetAsideInLog is IsSetAside without the orders that only this node has found to be unindexable.
func (s *orders) SetAsideInLog(id order.ID) bool { return s.setAside[id] != nil }

// Unindexable returns an order that panicked when this node loaded it, and the panic, or nil. Loading writes
// nothing, so the leader must log a command to set the order aside. Until then it is only treated as set aside.
func (s *orders) Unindexable() (order.ID, *Bug) {
	id, bug, _ := s.unindexable.Min()
	return id, bug
}

// RefuseSetAside returns the refusal of a request about an order that is set aside.
// An actor who has no part in the order is only told that there is no such order.
func (s *orders) RefuseSetAside(id order.ChildID, actor order.Actor) error {
	mayKnow := actor.IsStaff() || actor.Role == order.System
	if !mayKnow {
		Guard(func() { mayKnow = len(s.StoredOrder(id.Order).Visible(actor, id)) > 0 })
	}
	if !mayKnow {
		return order.NotFound(id)
	}
	return refusal.New(refusal.WrongState, "id: order %s has been set aside after a fault, until support clears its flag %s",
		id.Order, order.FlagSetAside)
}

// putSetAside stores an order's set-aside mark or, given nil, removes it.
func (s *orders) putSetAside(id order.ID, record *setAsideRecord) {
	if record == nil {
		s.store.Delete(store.Meta, setAsideKey(id))
	} else {
		s.store.Put(store.Meta, setAsideKey(id), record)
	}
	s.reindexSetAside(id, record)
}

func (s *orders) reloadSetAside(id order.ID) {
	s.reindexSetAside(id, store.Get[setAsideRecord](s.store, store.Meta, setAsideKey(id)))
}

// reindexSetAside moves an order out of the indexes or, given nil, back into them.
func (s *orders) reindexSetAside(id order.ID, record *setAsideRecord) {
	live := s.live[id]
	s.unindex(id)
	delete(s.setAside, id)
	if record != nil {
		s.setAside[id] = record
	}
	if live != nil {
		s.loadOne(id, live)
	}
}

// SetAsideImmediately sets an order aside at once, and lists it among the flagged orders.
func (t *Txn) SetAsideImmediately(id order.ID) {
	t.orders.putSetAside(id, &setAsideRecord{At: t.Now()})
	t.lists.add(FlaggedOrders, id)
	t.feed.wake(Topic{Order: id})
}

// ResumeOrder is EditOrder for an order that is set aside in the log, and stages its return. The caller must clear
// its flag. Nobody could act on the order meanwhile, so all of that time counts for it as one outage.
func (t *Txn) ResumeOrder(id order.ID) *order.Change {
	t.NoteWorkingOn(id)
	o := t.StoredOrder(id)
	record := t.orders.setAside[id]
	change := t.startEdit(id, o, record.At)
	change.Resume(record.At, record.Offers)
	t.OnCommit(func() {
		t.orders.putSetAside(id, nil)
		if !o.Flagged("") {
			t.lists.remove(FlaggedOrders, id)
		}
	})
	return change
}
