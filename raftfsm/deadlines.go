package raftfsm

import (
	"cmp"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

//msgp:ignore deadline

const (
	// maxPerTick keeps one apply short. What is left over is due at once.
	maxPerTick = 2000
	// sweepDelay lets sweeps gather, as nothing waits for them.
	sweepDelay = 5 * logtime.Second
)

// deadline is when an order's child, a courier's offer, a quote or a group runs out.
type deadline struct {
	at      logtime.Time
	order   order.ID
	courier string
}

func (d deadline) before(other deadline) bool {
	return cmp.Or(cmp.Compare(d.at, other.at), cmp.Compare(d.order, other.order), cmp.Compare(d.courier, other.courier)) < 0
}

func sweepOf(quote *order.Quote) deadline { return deadline{at: quote.ExpiresAt, order: quote.ID} }

// NextTick is when a Tick next has something to do, or 0 for never. windowsOpen tells
// whether an outage would cost anyone their time.
func (s *State) NextTick() (at logtime.Time, windowsOpen bool) {
	consider := func(due logtime.Time) {
		if at == 0 || due < at {
			at = due
		}
	}
	if first, exists := s.deadlines.Min(); exists {
		consider(first.at)
	}
	if first, exists := s.sweeps.Min(); exists {
		consider(first.at + sweepDelay)
	}
	for _, index := range s.receipts {
		if index.oldest != 0 {
			consider(index.oldest + sweepDelay)
		}
	}
	return at, s.deadlines.Len() > 0
}

// Tick moves the log's time on, fires the deadlines that have come, and sweeps expired
// quotes, groups and idempotency keys.
type Tick struct{}

func (*Tick) check() error { return nil }

func (*Tick) apply(t *txn) error {
	for _, due := range dueBy(t.deadlines.Scan, t.now) {
		if due.courier != "" {
			t.closeOffer(t.editCourier(due.courier), order.EventOfferExpired)
		} else {
			t.edit(due.order).Expire()
		}
	}
	t.later(func() {
		for _, due := range dueBy(t.sweeps.Scan, t.now) {
			if group := t.Group(due.order); group != nil {
				t.dropGroup(group)
			} else {
				t.sweepQuote(due)
			}
		}
		t.sweepReceipts(maxPerTick)
	})
	return nil
}

func (s *State) sweepQuote(sweep deadline) {
	s.sweeps.Delete(sweep)
	s.store.Delete(store.Quotes, numberKey(sweep.order))
	s.meta.SweptID = max(s.meta.SweptID, sweep.order)
}

func dueBy(earliestFirst func(func(deadline) bool), now logtime.Time) []deadline {
	var due []deadline
	for next := range earliestFirst {
		if next.at > now || len(due) == maxPerTick {
			break
		}
		due = append(due, next)
	}
	return due
}
