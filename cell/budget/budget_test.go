package budget

import (
	"errors"
	"strings"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

var asha = order.Actor{Role: order.Customer, ID: "asha"}

// leader has budgets, a clock that stands still, and no stored answers.
type leader struct {
	*Budgets
	clock logtime.Time
}

func newLeader() *leader {
	l := &leader{clock: 1_893_456_000_000}
	l.Budgets = New(func() logtime.Time { return l.clock }, func(*raftfsm.Request) bool { return false })
	return l
}

// admitted sends a request up to 100 times, and returns how many got through before one was refused.
func (l *leader) admitted(request raftfsm.Request, outcome command.Outcome, err error) (count int) {
	for count < 100 {
		_, got := l.Spend(request, func() (command.Outcome, error) { return outcome, err })
		if refused, ok := errors.AsType[*refusal.Error](got); ok && refused.Code == refusal.RateLimited {
			break
		}
		count++
	}
	return count
}

func want(t *testing.T, what string, got, want int) {
	t.Helper()
	if got != want {
		t.Errorf("%s: %d got through, want %d", what, got, want)
	}
}

var mebibyte = strings.Repeat("a", 1<<20)

func TestRefusalsSpendABudgetThatComesBackInFiveMinutes(t *testing.T) {
	l := newLeader()
	refused := refusal.New(refusal.InvalidRequest, "%s", mebibyte)
	from := func(caller order.Actor) int {
		return l.admitted(raftfsm.Request{Actor: caller, Key: "k", RequestID: "r"}, command.Outcome{}, refused)
	}
	want(t, "a customer", from(asha), 16)
	want(t, "a courier", from(order.Actor{Role: order.Courier, ID: asha.ID}), 16)
	want(t, "a restaurant", from(order.Actor{Role: order.Restaurant, ID: asha.ID}), 16)
	want(t, "an operator", from(order.Actor{Role: order.Operator, ID: "olga"}), 100)
	want(t, "support", from(order.Actor{Role: order.Support, ID: "sam"}), 100)
	want(t, "the cell", from(order.Actor{}), 100)
	l.clock = l.clock.Plus(150)
	want(t, "after half the time", from(asha), 8)
}

func TestKeysSpendABudgetOfTheirOwnThatComesBackInADay(t *testing.T) {
	l := newLeader()
	keyed := raftfsm.Request{Actor: asha, Key: "k", RequestID: "r"}
	large := command.Outcome{Membership: &command.Membership{Invitation: mebibyte}}
	want(t, "with a key", l.admitted(keyed, large, nil), 16)
	want(t, "without one", l.admitted(raftfsm.Request{Actor: asha, RequestID: "r"}, command.Outcome{}, nil), 100)
	l.clock = l.clock.Plus(6 * 3600)
	want(t, "after six hours", l.admitted(keyed, large, nil), 4)
}

func TestALargeOrderIsChargedOnceAndACartInAdvance(t *testing.T) {
	note := mebibyte + strings.Repeat("a", ordinaryOrderBytes)
	quote := &order.Quote{Plan: order.Plan{Parts: []order.Part{{Lines: []order.Line{{Note: note}}}}}}
	placed := command.Outcome{PlacedID: 1, Placed: &order.Order{Quote: quote}}
	ofQuote := raftfsm.Request{Actor: asha, Key: "k", Command: &command.Place{QuoteID: 1}}
	ofCart := raftfsm.Request{Actor: asha, Key: "k", Command: &command.Place{Cart: &order.Cart{Lines: []order.CartLine{{Note: note}}}}}
	want(t, "quotes", newLeader().admitted(ofQuote, placed, nil), 16)
	want(t, "carts", newLeader().admitted(ofCart, placed, nil), 16)

	l := newLeader()
	underWay := 0
	var sendAnother func() (command.Outcome, error)
	sendAnother = func() (command.Outcome, error) {
		underWay++
		if underWay == 100 {
			return placed, nil
		}
		return l.Spend(ofCart, sendAnother)
	}
	_, _ = l.Spend(ofCart, sendAnother)
	want(t, "carts that are sent at once", underWay, 16)
}
