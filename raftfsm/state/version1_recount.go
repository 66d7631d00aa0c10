package state

import (
	"slices"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// A cell of version 1 kept no sales and no index of payouts' references, and counted a customer's
// uses of a coupon only while it had a limit for each customer. Once a cell has left that
// version, Ticks go through its history in batches and count what is missing.

// startRecount notes what there is to count, as the cell leaves version 1.
func (s *shared) startRecount() {
	if s.meta.Placements == 0 && s.meta.LastEntry == 0 {
		return
	}
	s.meta.Recount = &recount{LastEntry: s.meta.LastEntry, LastOrder: s.meta.LastID}
	s.meta.SalesCompleteFrom = s.meta.Archived.Until
}

// IsRecounting tells whether some history from version 1 has yet to be counted.
func (s *shared) IsRecounting() bool { return s.meta.Recount != nil }

// countsUseBy tells whether an order's use of its coupon is part of its customer's count.
func (s *shared) countsUseBy(o *order.Order) bool {
	if o.CouponCounted {
		return true
	}
	return s.Version() != Version1 && (!s.IsRecounting() || o.ID() <= s.meta.Recount.OrdersDone)
}

// Recount counts the next few entries or, once those are done, the next few orders.
func (t *Txn) Recount(limit int) {
	t.OnCommit(func() {
		next := *t.meta.Recount
		if next.EntriesDone < next.LastEntry {
			next.EntriesDone = t.recountEntries(next.EntriesDone, next.LastEntry, limit)
		} else {
			next.OrdersDone = t.recountOrders(next.OrdersDone, next.LastOrder, limit)
		}
		t.meta.Recount = &next
		if next.EntriesDone == next.LastEntry && next.OrdersDone == next.LastOrder {
			t.meta.Recount = nil
		}
	})
}

// recountEntries counts up to limit entries after one number and up to another, and returns how far it has come.
func (t *Txn) recountEntries(after, last uint64, limit int) (done uint64) {
	numbers, done := t.nextKeys(after, last, limit, store.Ledger)
	for _, number := range numbers {
		entry := t.Entry(number)
		t.accounts.fileReference(entry)
		t.accounts.countSales(number, entry, t.orderOf(entry))
	}
	return done
}

// orderOf returns an entry's order, unless it has none or that order is too faulty to be read.
func (t *Txn) orderOf(entry *ledger.Entry) *order.Order {
	id := order.ID(entry.Order)
	if id == 0 || t.SetAsideInLog(id) {
		return nil
	}
	t.NoteWorkingOn(id)
	return t.StoredOrder(id)
}

// recountOrders is like recountEntries, for the coupons that orders have used.
func (t *Txn) recountOrders(after, last order.ID, limit int) order.ID {
	ids, done := t.nextKeys(uint64(after), uint64(last), limit, store.LiveOrders, store.EndedOrders)
	for _, number := range ids {
		id := order.ID(number)
		if t.SetAsideInLog(id) {
			continue
		}
		t.NoteWorkingOn(id)
		o := t.StoredOrder(id)
		if o.Quote.Plan.Coupon != "" && !o.CouponCounted && !o.CouponUnused() {
			t.coupons.countCustomersUse(o, +1)
		}
	}
	return order.ID(done)
}

// nextKeys returns the lowest numbered keys of some tables, after one number and up to
// another. done is the number up to which it has returned them all.
func (t *Txn) nextKeys(after, last uint64, limit int, tables ...store.Table) (numbers []uint64, done uint64) {
	for _, table := range tables {
		found := 0
		for key := range t.store.Scan(table, numberKey(after+1)) {
			if found == limit || numberAt(key) > last {
				break
			}
			numbers = append(numbers, numberAt(key))
			found++
		}
	}
	slices.Sort(numbers)
	if len(numbers) < limit {
		return numbers, last
	}
	return numbers[:limit], numbers[limit-1]
}
