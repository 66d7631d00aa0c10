package fsmtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tiffin/raftfsm/activity"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// chore returns a line in which an operator suspends, erases or archives.
func (w *workload) chore() string {
	switch w.IntN(4) {
	case 0:
		party := w.oneOf("restaurant:dosa", "courier:kiran", "courier:meena")
		return "access " + party + w.oneOf(" suspend", " lift", " lift", " lift", " revoke")
	case 1:
		return "erase " + w.oneOf("asha", "ravi", "tara")
	default:
		return "archive " + w.someName() + " " + w.oneOf(w.names...) + " " + w.oneOf(w.names...)
	}
}

func parties() (all []order.Actor) {
	for _, id := range restaurants {
		all = append(all, order.Actor{Role: order.Restaurant, ID: id})
	}
	return append(all, kiran, meena)
}

// books spells out what no archiving or erasure may change.
func (n *node) books() (sums []int64) {
	for book := range ledger.Books() {
		sums = append(sums, n.state().Total(ledger.Book(book)))
	}
	for _, party := range parties() {
		sums = append(sums, n.state().Owed(party))
	}
	for _, code := range couponCodes {
		if coupon := n.state().Coupon(code); coupon != nil {
			sums = append(sums, coupon.Uses)
		}
	}
	return sums
}

// readEverything follows each reference that the state has to an order, an event or an entry.
func (n *node) readEverything() {
	s := n.state()
	n.readActivity()
	lists := []state.List{state.AllOrders, state.FlaggedOrders, state.OrdersOf(asha), state.OrdersOf(customer("ravi"))}
	for _, party := range parties() {
		lists = append(lists, state.OrdersOf(party))
		for missed := range min(s.LastSeq(party), 8) {
			if events, complete := s.EventsAfter(party, s.LastSeq(party)-missed); complete && uint64(len(events)) != missed {
				n.t.Fatalf("%s missed %d events, and is given %d", party, missed, len(events))
			}
		}
		s.LiveEvents(party)
		owed := s.ArchivedOwed(party)
		for _, line := range s.Statement(party, 0, 0, 1<<30) {
			owed += line.Amount
		}
		if owed != s.Owed(party) {
			n.t.Fatalf("%s is owed %d, and its statement comes to %d", party, s.Owed(party), owed)
		}
	}
	for _, id := range append([]string{""}, restaurants...) {
		var events uint64
		page := s.Feed(id, s.PositionBefore(founded), 100)
		for len(page) > 0 {
			events += uint64(len(page))
			page = s.Feed(id, page[len(page)-1].Position, 100)
		}
		if lag := s.Lag(&state.Consumer{ID: state.ConsumerID{RestaurantID: id}}); lag.Events != events {
			n.t.Fatalf("the feed of %q has %d events, and a new consumer lags by %d", id, events, lag.Events)
		}
	}
	for _, list := range lists {
		found, _ := s.Find(state.Search{Lists: []state.List{list}}, 0, 1<<30)
		for _, o := range append(found, s.OrdersWithBalanceDue(0, 1<<20)...) {
			if o == nil || slices.Contains(s.History(o, 0), nil) || s.LastChange(o) < o.PlacedAt {
				n.t.Fatalf("the list %q has an order that is gone, in part or whole: %+v", list, o)
			}
		}
	}
}

// checkSuspended checks that the last command gave no work to anybody who is suspended.
func (w *workload) checkSuspended(result command.Result, placed map[order.ID]bool) {
	for courier := range w.state().Couriers() {
		if courier.Access.Suspended && courier.Offer != nil {
			w.t.Fatalf("%s is suspended, and has an offer", courier.ID)
		}
	}
	if o := result.Outcome.Placed; o != nil && !placed[o.ID()] {
		placed[o.ID()] = true
		if w.state().Access(dosa).Suspended && o.Quote.Plan.PartsFrom(dosa.ID) > 0 {
			w.t.Fatalf("%s was placed with a restaurant that is suspended", o.ID())
		}
	}
}

func (w *workload) eraseEverybody() {
	for _, id := range append([]string{"asha"}, guests...) {
		for next := w.run("erase " + id).Outcome.Batch.Next; next != 0; {
			next = w.run(fmt.Sprint("erase ", id, " from=", next)).Outcome.Batch.Next
		}
		w.wantTraces(id)
	}
}

func TestSuspendingErasingAndArchivingBreakNothing(t *testing.T) {
	seen := map[string]int{}
	for city := range uint64(max(*steps/5000, 1)) {
		t.Run(fmt.Sprint("seed=", *seed+city), func(t *testing.T) {
			w := newWorkload(t, *seed+city)
			auditor := newAuditor(w.script, seen)
			placed := map[order.ID]bool{}
			books := w.books()
			w.withChores = true
			w.personal = true
			w.afterStep = func(result command.Result) {
				auditor.checkStep(result)
				w.checkSuspended(result, placed)
				if batch := result.Outcome.Batch; batch != nil && batch.Done > 0 {
					seen[fmt.Sprintf("%T", w.last.Command)]++
					w.readEverything()
					if !slices.Equal(w.books(), books) {
						t.Fatalf("%+v took the books from %v to %v", w.last.Command, books, w.books())
					}
				}
				books = w.books()
			}
			w.play(2000)
			w.mustPassAudit()
			w.windDown()
			w.eraseEverybody()
			for some := range slices.Chunk(w.names, 20) {
				w.step("archive " + strings.Join(some, " "))
				w.mustPassAudit()
			}
			left := w.state().Orders(0, len(w.names))
			withBalanceDue := w.state().OrdersWithBalanceDue(0, len(w.names))
			if len(left) != len(withBalanceDue) {
				t.Errorf("%d orders are left, and %d have a debt or a refund due", len(left), len(withBalanceDue))
			}
		})
	}
	if seen["*command.Erase"] == 0 || seen["*command.RemoveArchived"] == 0 {
		t.Errorf("the run came only to %v", seen)
	}
}

func (n *node) readActivity() {
	for _, entry := range n.state().Activity(0, 1000) {
		if !slices.Contains(activity.Actions, entry.Action) {
			n.t.Fatalf("activity.Actions lacks %s", entry.Action)
		}
	}
}
