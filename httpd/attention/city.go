package attention

import (
	"fmt"
	"strconv"
	"time"

	"tiffin/httpd/view"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

const (
	mostConsumerLag = 5 * time.Minute
	// ordersLookedAt bounds the work in a huge city. The oldest are looked at, since those are the ones that can be stuck.
	ordersLookedAt = 50_000
)

// stuckKinds gives the kind, and its wording, for each wait that an order can be stuck in.
var stuckKinds = map[string]struct {
	kind   *Kind
	orders string
}{
	"provider": {providerCallsStuck, "whose call to the payment provider has had no answer for over a minute"},
	"courier":  {noCourier, "that have waited too long for a courier"},
	"food":     {kitchensLate, "whose kitchen is late"},
	"delivery": {deliveriesLate, "that were collected long ago, and have not been delivered"},
	"refund":   {refundsSlow, "whose refund has been on its way for over two weeks"},
}

// AddCity looks at a city's state. It calls withView many times, each briefly, so that applies go on in between.
func (l *List) AddCity(withView func(func(view.Viewer))) {
	var isFounded, arePaymentsPaused bool
	withView(func(v view.Viewer) {
		isFounded = v.State.RulesVersion() > 0
		arePaymentsPaused = v.State.Revival().PaymentsPaused
	})
	if !isFounded {
		return
	}
	withView(l.addRules)
	withView(l.addRefundsDue)
	withView(l.addFlags)
	withView(l.addConsumers)
	for awaited, stuck := range findStuck(withView) {
		// While payments are paused no call is made, and that has been listed already.
		if awaited != "provider" || !arePaymentsPaused {
			known := stuckKinds[awaited]
			l.add(known.kind, "", "orders %s: %d, the oldest being %s", known.orders, stuck.count, stuck.oldest)
		}
	}
}

func (l *List) addRules(v view.Viewer) {
	rules := v.State.Rules()
	if rules.DeliveryFee == 0 && rules.DeliveryFeePerKm == 0 && rules.CommissionBasisPoints == 0 {
		l.add(noFees, "", "the delivery fee and the commission are 0, so the platform earns nothing")
	}
	if rules.CourierPay == 0 && rules.CourierPayPerKm == 0 {
		l.add(noCourierPay, "", "couriers' pay is 0, so they earn only tips")
	}
}

func (l *List) addRefundsDue(v view.Viewer) {
	if due := -v.State.Total(ledger.FailedRefunds); due > 0 {
		l.add(refundsDue, "", "customers are owed %s in refunds that could not go back to their cards", v.Money.Format(due))
	}
}

func (l *List) addFlags(v view.Viewer) {
	ids, hasMore := v.State.NewestFlagged()
	if len(ids) == 0 {
		return
	}
	count := strconv.Itoa(len(ids))
	if hasMore {
		count = "at least " + count
	}
	l.add(ordersFlagged, "", "orders that have an open flag: %s, the newest being %s", count, ids[0])
}

// addConsumers leaves out restaurants' own webhooks, which are theirs to mend.
func (l *List) addConsumers(v view.Viewer) {
	for _, consumer := range append(v.State.Webhooks(""), v.State.Consumer(state.Kafka)) {
		if consumer == nil {
			continue
		}
		lag := time.Duration(v.Consumer(consumer).LagSeconds) * time.Second
		if lag <= mostConsumerLag {
			continue
		}
		detail := fmt.Sprintf("%s is %s behind the city's events", consumer.ID, lag)
		if consumer.Gone {
			detail += "; it answered 410, and is sent nothing until it is put again"
		}
		l.add(consumerBehind, consumer.ID.String(), "%s", detail)
	}
}

// stuckOrders is the orders that are stuck in one kind of wait.
type stuckOrders struct {
	count          int
	oldest, newest order.ID
}

// findStuck goes through the live orders, and returns those that are stuck by what they wait for.
func findStuck(withView func(func(view.Viewer))) map[string]stuckOrders {
	found := map[string]stuckOrders{}
	var next order.ID
	looked := 0
	for {
		withView(func(v view.Viewer) {
			var page []*order.Order
			page, next = v.State.StartedOrdersFrom(next)
			looked += len(page)
			for _, o := range page {
				// A broken order must not hide the others.
				state.Guard(func() { countStuck(found, o.ID(), o.WaitingFor(v.Now)) })
			}
		})
		if next == 0 || looked >= ordersLookedAt {
			return found
		}
	}
}

func countStuck(found map[string]stuckOrders, id order.ID, waits []order.Wait) {
	for _, wait := range waits {
		stuck := found[wait.For]
		_, isKnown := stuckKinds[wait.For]
		// An order counts once, however many of its children wait for the same.
		if !wait.Stuck || !isKnown || stuck.newest == id {
			continue
		}
		if stuck.count == 0 {
			stuck.oldest = id
		}
		stuck.count++
		stuck.newest = id
		found[wait.For] = stuck
	}
}
