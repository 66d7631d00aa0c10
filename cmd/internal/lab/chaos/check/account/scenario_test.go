package account

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
)

const (
	asha, ben, chitra = "run-asha", "run-ben", "run-chitra"
	dosa, wok, kiran  = "run-dosa", "run-wok", "run-kiran"

	customer = "customer:" + asha
	kitchen  = "restaurant:" + dosa
	courier  = "courier:" + kiran
	support  = "support:run-agent"

	first, second, third = "7-1", "7-2", "7-3"
	visa                 = "pm_card_visa"
)

// scenario builds the calls and the facts of one order, a second apart. It starts as the example
// in docs/money.md: a subtotal of 2000, tax of 100, a fee of 300 and a tip of 200.
type scenario struct {
	log      history.Log
	facts    Facts
	purchase *history.Purchase
	options  Options
	now      time.Duration
}

func newScenario() *scenario {
	s := &scenario{options: Options{Tag: "run"}, facts: Facts{OrderID: "7", CustomerID: asha}}
	menu := map[string]history.Dish{
		"thali": {Price: 2000, TaxBasisPoints: 500},
		"idli":  {Price: 333, TaxBasisPoints: 1250},
		"tea":   {Price: 1000},
	}
	s.log.Setup = history.Setup{
		Rules: history.Rules{
			DeliveryFee: 300, CommissionBasisPoints: 2000, CourierPay: 250,
			CancelRefundPercent:  history.RefundPercents{Accepted: 100, Cooking: 50, Ready: 50},
			PaymentWindowSeconds: 60, AcceptWindowSeconds: 60, PickupGraceSeconds: 60,
			PickupTimeoutSeconds: 60, DeliveryTimeoutSeconds: 60,
		},
		Menus:   map[string]map[string]history.Dish{dosa: menu, wok: menu},
		Coupons: map[string]history.Coupon{"TEN": {Percent: 10}, "DOSA": {Amount: 500, RestaurantID: dosa}},
	}
	s.log.Leaderships = []history.Leadership{{End: history.Moment(time.Hour)}}
	s.purchase = &history.Purchase{Tip: 200, Members: []history.Member{{CustomerID: asha, Card: visa}}}
	s.record(history.Call{Actor: customer, Kind: history.Place, Purchase: s.purchase})
	s.event("PLACED", "", customer, "")
	return s
}

func oneThali() *scenario { return newScenario().pack(dosa, Line{"thali", 1, 1}) }

// pack has members ask for some lines, and the city put them in the next child.
func (s *scenario) pack(restaurantID string, lines ...Line) *scenario {
	childID := "7-" + strconv.Itoa(len(s.facts.Contents)+1)
	s.facts.Contents = append(s.facts.Contents, ChildContents{ChildID: childID, RestaurantID: restaurantID, Lines: lines})
	for _, line := range lines {
		member := &s.purchase.Members[line.Member-1]
		item := history.Item{RestaurantID: restaurantID, ItemID: line.ItemID, Quantity: line.Quantity}
		member.Items = append(member.Items, item)
	}
	return s
}

func (s *scenario) record(call history.Call) {
	s.now += time.Second
	call.Op = int64(len(s.log.Calls))
	call.Outcome = history.Done
	call.Start, call.End = history.Moment(s.now), history.Moment(s.now+time.Millisecond)
	s.log.Calls = append(s.log.Calls, call)
}

func (s *scenario) event(name, childID, actor, reason string) {
	event := Event{
		Seq:     len(s.facts.Events) + 1,
		Name:    name,
		ChildID: childID,
		Actor:   actor,
		Reason:  reason,
		At:      time.Time{}.Add(s.now),
	}
	s.facts.Events = append(s.facts.Events, event)
}

// steps gives the call and the event of each step that an app takes.
var steps = map[string]struct{ actor, kind, event string }{
	"accept":   {kitchen, "accept", "ACCEPTED"},
	"reject":   {kitchen, "reject", "REJECTED"},
	"cook":     {kitchen, "cook", "COOKING"},
	"ready":    {kitchen, "ready", "READY"},
	"back-out": {kitchen, "cancel", "CANCELLED"},
	"cancel":   {customer, "cancel", "CANCELLED"},
	"assign":   {courier, history.AcceptOffer, "COURIER_ASSIGNED"},
	"release":  {courier, "release", "COURIER_RELEASED"},
	"collect":  {courier, "collect", "COLLECTED"},
	"deliver":  {courier, "deliver", "DELIVERED"},
	"no-food":  {courier, "undeliverable", "CANCELLED"},
	"not-home": {courier, "undeliverable", "FAILED_DELIVERY"},
}

// play takes a child through a script. A word is one of steps, "arrive", "knock", "linger" for the wait
// at the door, "ride-off", "wait" for a minute, or an event of the city's own, which may have a reason after a colon.
func (s *scenario) play(childID, script string) *scenario {
	for word := range strings.FieldsSeq(script) {
		step, isStep := steps[word]
		switch {
		case isStep:
			s.record(history.Call{Actor: step.actor, Kind: step.kind, Subject: childID})
			s.event(step.event, childID, step.actor, "")
		case word == "arrive":
			s.record(history.Call{Actor: courier, Kind: history.Position})
		case word == "knock":
			s.knock(childID)
		case word == "linger":
			s.now += 5 * time.Second
		case word == "ride-off":
			s.record(history.Call{Actor: courier, Kind: history.Position, Afar: true})
		case word == "wait":
			s.now += time.Minute
			s.record(history.Call{Kind: history.Read, Subject: "7", Version: len(s.facts.Events)})
		default:
			name, reason, _ := strings.Cut(word, ":")
			s.event(name, childID, system, reason)
		}
	}
	return s
}

func (s *scenario) acceptWithout(childID string, lines ...int) *scenario {
	s.play(childID, "PAID accept")
	s.lastCall("accept").MissingLines = lines
	s.event("LINES_UNAVAILABLE", childID, kitchen, "")
	return s
}

// refund has support give back part of the first child.
func (s *scenario) refund(amount int64, beneficiary string) *scenario {
	s.record(history.Call{Actor: support, Kind: history.Refund, Subject: first, Amount: amount, Beneficiary: beneficiary})
	s.event("REFUNDED", first, support, "")
	return s
}

func (s *scenario) lastCall(kind string) *history.Call {
	for i, call := range slices.Backward(s.log.Calls) {
		if call.Kind == kind {
			return &s.log.Calls[i]
		}
	}
	return nil
}

func (s *scenario) order() *Order { return Of(&s.log, []Facts{s.facts}, s.options).Orders[0] }

func (s *scenario) validOrder(t *testing.T) *Order {
	t.Helper()
	o := s.order()
	if o.Problem != nil {
		t.Fatal(o.Problem)
	}
	return o
}
