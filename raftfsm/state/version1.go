package state

import (
	"fmt"

	"tiffin/raftfsm/order"
)

// This file has what only a cell of version 1 needs. Add nothing to it.

// checkLoadedInVersion1 refuses a state with an order that cannot be indexed, since version 1 cannot set it aside.
func (s *State) checkLoadedInVersion1() error {
	if id, bug := s.Unindexable(); bug != nil && s.Version() == Version1 {
		return fmt.Errorf("order %s cannot be indexed: %s", id, bug.Cause)
	}
	return nil
}

// DeadlinesInVersion1 yields the deadline of every order and offer that has one, earliest first.
func (t *Txn) DeadlinesInVersion1(yield func(Deadline) bool) {
	t.deadlines.tree.Scan(func(next Deadline) bool { return next.At == never || yield(next) })
}

// LiveIDsInVersion1 yields the id of every live order, oldest first.
func (t *Txn) LiveIDsInVersion1(yield func(order.ID) bool) { t.orders.liveIDs.Scan(yield) }

// FinishRevivalInVersion1 notes that a leader has dealt with the last revival.
func (t *Txn) FinishRevivalInVersion1() {
	t.OnCommit(func() { t.meta.Revival.NeverLed = false })
}
