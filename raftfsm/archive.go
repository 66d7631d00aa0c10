package raftfsm

import (
	"slices"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

// OrdersPerBatch bounds a command that works through history, so that its apply is short.
const OrdersPerBatch = 100

// Batch is what such a command did.
type Batch struct {
	Done int      `msg:"1,omitempty"`
	Left int      `msg:"2,omitempty"` // those that it could not take yet
	Next order.ID `msg:"3,omitempty"` // from which to go on, or 0
}

// Archived is what remains of the orders that have been removed.
type Archived struct {
	LastID    order.ID     `msg:"1,omitempty"`
	FeedFloor uint64       `msg:"2,omitempty"` // the feed is whole only after it
	Until     logtime.Time `msg:"3,omitempty"` // and the ledger only from then
	Totals    []int64      `msg:"4"`           // of their postings, by book
}

// Archived is zero until an order has been.
func (s *State) Archived() Archived { return s.meta.Archived }

// ArchivedOwed is the part of what a party is owed that comes from archived orders.
func (s *State) ArchivedOwed(party order.Actor) int64 { return s.balanceOf(party).Archived }

// FeedDelivered is the position up to which no consumer needs the feed any more.
func (s *State) FeedDelivered() uint64 {
	delivered := s.meta.LastEvent
	for _, consumer := range s.Consumers() {
		if held := consumer.Cursor.Held; len(held) > 0 {
			delivered = min(delivered, held[0]-1)
		} else if next := s.Feed(consumer.ID.RestaurantID, consumer.Cursor.Position, 1); len(next) > 0 {
			delivered = min(delivered, next[0].Position-1)
		}
	}
	return delivered
}

func positionsOf(o *order.Order) []uint64 { return slices.Concat(o.Events, o.Notified, o.Offers) }

// LastChange is when an order's last event or posting was.
func (s *State) LastChange(o *order.Order) logtime.Time {
	last := s.Event(slices.Max(positionsOf(o))).At
	if len(o.Entries) > 0 {
		last = max(last, s.Entry(o.Entries[len(o.Entries)-1]).At)
	}
	return last
}

// WhyKeep says what an order is still needed for, or is "".
func (s *State) WhyKeep(o *order.Order, feedDelivered uint64) string {
	switch {
	case !o.Settled():
		return "unsettled"
	case o.Unsquared():
		return "debtOrRefundDue"
	case slices.Max(positionsOf(o)) > feedDelivered:
		return "undeliveredEvents"
	case o.Quote.Party != nil && s.Group(o.Quote.Party.GroupID) != nil:
		return "openGroup"
	case s.meta.Revival.PaymentsPaused:
		return "paymentsPaused"
	default:
		return ""
	}
}

// Copied names an order as an archive has it.
type Copied struct {
	ID      order.ID `msg:"1"`
	Version int      `msg:"2"`
	Entries int      `msg:"3"`
}

// RemoveArchived removes orders with their events and postings. One that has changed since it was copied stays.
type RemoveArchived struct {
	Orders []Copied `msg:"1"`
}

func (c *RemoveArchived) check() error {
	var checker refusal.Checker
	checker.Each("orders", len(c.Orders), OrdersPerBatch, func(int) {})
	return checker.Err()
}

func (c *RemoveArchived) apply(t *txn) error {
	t.later(func() {
		batch, delivered := &Batch{}, t.FeedDelivered()
		for _, copied := range c.Orders {
			switch o := t.Order(copied.ID); {
			case o == nil:
			case o.Version != copied.Version || len(o.Entries) != copied.Entries || t.WhyKeep(o, delivered) != "":
				batch.Left++
			default:
				batch.Done++
				t.removeOrder(o)
			}
		}
		t.outcome.Batch = batch
	})
	return nil
}

func (s *State) removeOrder(o *order.Order) {
	lists, archived := append(listsOfPlaced(o), FlaggedOrders), &s.meta.Archived
	archived.LastID = max(archived.LastID, o.ID())
	for _, position := range positionsOf(o) {
		event := s.Event(position)
		if event.Kind == order.EventCourierAssigned {
			lists = append(lists, OrdersOf(order.Actor{Role: order.Courier, ID: event.CourierID}))
		}
		if event.Kitchen != nil && event.Kitchen.Seq%eventsPerMilestone == 0 {
			s.store.Delete(store.Milestones, milestoneKey(o.Part(event.Subject.Seq).RestaurantID, position))
		}
		s.store.Delete(store.Events, numberKey(position))
		archived.FeedFloor = max(archived.FeedFloor, position)
	}
	for _, list := range lists {
		s.store.Delete(store.Listings, s.listingKey(list, o.ID()))
	}
	for _, number := range o.Entries {
		s.carryForward(number)
	}
	s.store.Delete(store.EndedOrders, numberKey(o.ID()))
}

// carryForward removes an entry of the ledger, and keeps what it adds up to.
func (s *State) carryForward(number uint64) {
	entry, archived := s.Entry(number), &s.meta.Archived
	// A copy, since the last one may be on its way to the file.
	totals := make([]int64, ledger.Books())
	copy(totals, archived.Totals)
	for _, posting := range entry.Postings {
		totals[posting.Account.Book] += posting.Amount
		if party, is := payeeOf(posting.Account); is {
			next := s.balanceOf(party)
			next.Archived -= posting.Amount
			s.store.Put(store.Balances, party.String(), &next)
			s.store.Delete(store.Statements, statementKey(party, entry.At, number))
		}
	}
	archived.Totals, archived.Until = totals, max(archived.Until, entry.At+1)
	s.store.Delete(store.Ledger, numberKey(number))
}
