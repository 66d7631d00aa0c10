// Package budget bounds the bytes that one customer, courier or restaurant can make a city store with their requests.
//
// An answer is stored so that a repeat can have it, and to forget one early could charge a card twice. The leader
// therefore refuses a caller's new requests, before the log, while they have spent their budget. Budgets are kept
// only in memory, so a new leader starts them afresh.
package budget

import (
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

const (
	// budgetBytes is what a caller may store at once of each kind of receipt. It comes back over the time for which that kind is kept.
	budgetBytes = 16 << 20
	// ordinaryOrderBytes of an order cost nothing. The rest counts, since a declined card stores a huge cart as well as a good one.
	ordinaryOrderBytes = 4 << 10
	// maxCallers bounds the memory. The cache keeps those who come most often, and anybody else merely gets a fresh budget.
	maxCallers = 100_000
)

// Budgets holds each caller's budget, for one term of leadership.
type Budgets struct {
	now        func() logtime.Time
	isAnswered func(*raftfsm.Request) bool
	left       *otter.Cache[account, *rate.Limiter]
}

// account is one caller's budget for one kind of receipt. The kinds are apart, so that
// a kitchen that has spent a day's budget on keys can still accept an order without one.
type account struct {
	caller order.Actor
	kind   state.ReceiptKind
}

// New returns full budgets. isAnswered tells whether a request is a repeat of one whose answer is stored.
func New(now func() logtime.Time, isAnswered func(*raftfsm.Request) bool) *Budgets {
	left := otter.Must(&otter.Options[account, *rate.Limiter]{MaximumSize: maxCallers})
	return &Budgets{now: now, isAnswered: isAnswered, left: left}
}

// Spend calls propose, unless the request is new and its caller's budget is spent, and charges for what that stores.
func (b *Budgets) Spend(request raftfsm.Request, propose func() (command.Outcome, error)) (command.Outcome, error) {
	caller := request.Actor
	if caller.IsStaff() || caller.Role == order.System {
		return propose()
	}
	if b.isSpent(account{caller, state.ByRequestID}) || request.Key != "" && b.isSpent(account{caller, state.ByKey}) {
		if b.isAnswered(new(request)) {
			return propose()
		}
		return command.Outcome{}, refusal.New(refusal.RateLimited,
			"request: the caller's stored answers and orders have passed the limit of %d MiB; nothing was changed", budgetBytes>>20)
	}
	// A large cart is paid for in advance, or many of them sent at once would all be let in.
	var advance int
	if place, ok := request.Command.(*command.Place); ok && place.Cart != nil {
		advance = max(int(order.BytesOf(place.Cart.Lines))-ordinaryOrderBytes, 0)
		b.charge(account{caller, state.ByKey}, advance)
	}
	outcome, err := propose()
	if outcome.Placed != nil {
		b.charge(account{caller, state.ByKey}, bytesBeyondOrdinary(outcome.Placed.Quote)-advance)
	}
	receiptBytes := command.ReceiptBytes(outcome, err, request.Key != "")
	switch {
	case request.Key != "" && err == nil:
		b.charge(account{caller, state.ByKey}, receiptBytes)
	case request.RequestID != "":
		b.charge(account{caller, state.ByRequestID}, receiptBytes)
	}
	return outcome, err
}

func bytesBeyondOrdinary(quote *order.Quote) int {
	if quote.Msgsize() <= ordinaryOrderBytes { // an upper bound, which saves encoding most orders
		return 0
	}
	encoded, _ := quote.MarshalMsg(nil)
	return max(len(encoded)-ordinaryOrderBytes, 0)
}

func (b *Budgets) isSpent(of account) bool {
	left, known := b.left.GetIfPresent(of)
	return known && left.TokensAt(b.time()) <= 0
}

// charge may take a budget below nothing, which its caller then has to wait out.
func (b *Budgets) charge(to account, bytes int) {
	if bytes <= 0 {
		return
	}
	left, known := b.left.GetIfPresent(to)
	if !known {
		perSecond := rate.Limit(budgetBytes) / rate.Limit(to.kind.KeptSeconds())
		left, _ = b.left.SetIfAbsent(to, rate.NewLimiter(perSecond, budgetBytes))
	}
	left.ReserveN(b.time(), bytes)
}

func (b *Budgets) time() time.Time { return time.UnixMilli(int64(b.now())) }
