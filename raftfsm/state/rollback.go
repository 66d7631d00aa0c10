package state

import (
	"strings"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// Whatever the state holds in memory is derived from records, and changes right after its record does.
// The store's journal therefore also says which parts of memory to read again after a rollback, and
// a transaction that succeeds pays nothing for it. A new index needs a case in undoLastWrite.

// Savepoint is a moment within a log entry that the state can go back to.
type Savepoint struct {
	writes  int
	meta    meta
	changes Changes
}

// Savepoint returns the present moment. The store's journal must be open.
func (t *Txn) Savepoint() Savepoint {
	return Savepoint{writes: len(t.store.Journal()), meta: t.meta, changes: t.changes}
}

// RollBackTo undoes everything that any transaction has written since a savepoint.
// It takes time in proportion to those writes.
func (t *Txn) RollBackTo(start *Savepoint) {
	for len(t.store.Journal()) > start.writes {
		t.undoLastWrite()
	}
	t.meta = start.meta
	t.changes = start.changes
}

func (t *Txn) undoLastWrite() {
	write := t.store.UndoLast()
	key := write.Key
	switch write.Table {
	case store.Meta:
		t.undoInMeta(key)
	case store.Rules:
		t.ruleVersions.undoAdd(numberAt(key))
	case store.Runs:
		t.lists.undoStartRun()
	case store.Menus:
		t.restaurants.menus.Invalidate(key)
	case store.Restaurants:
		t.restaurants.reload(key)
	case store.Paces:
		t.restaurants.reloadPace(key)
	case store.Streams:
		t.feed.reloadHead(key)
	case store.Consumers:
		t.consumers.reload(key)
	case store.Couriers:
		t.couriers.reload(key)
	case store.LiveOrders:
		t.orders.reload(order.ID(numberAt(key)))
	case store.BalancesDue:
		t.customers.reloadBalanceDue(order.ID(numberAt(key)))
	case store.Quotes:
		t.carts.undoQuote(write)
	case store.Groups:
		t.carts.undoGroup(write)
	case store.Keys:
		t.receipts.indexes[ByKey].undo(write)
	case store.Requests:
		t.receipts.indexes[ByRequestID].undo(write)
	default: // nothing of the other tables is held in memory
	}
}

func (t *Txn) undoInMeta(key string) {
	if number, found := strings.CutPrefix(key, interruptionPrefix); found {
		t.interruptions.undoAdd(numberAt(number))
	}
	if id, found := strings.CutPrefix(key, setAsidePrefix); found {
		t.orders.reloadSetAside(order.ID(numberAt(id)))
	}
}
