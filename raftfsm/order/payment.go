package order

import (
	"fmt"
	"slices"
	"strconv"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/rules"
)

// Payment is one payer's card, and what is known about their money.
type Payment struct {
	Card     Card `msg:"1"`
	SaveCard bool `msg:"2,omitempty"`
	Payer    int  `msg:"15,omitempty"` // their number in a group

	// What the provider has confirmed.
	Intent         Intent       `msg:"3"`
	Refunds        []CardRefund `msg:"4"`
	CaptureRefused bool         `msg:"5,omitempty"`
	Secured        bool         `msg:"16,omitempty"` // its hold has been seen open

	Manual   Manual   `msg:"6"`
	Standing Standing `msg:"7"`

	Call         *Call        `msg:"8,omitempty"`  // the outbox task; one at a time
	Calls        int          `msg:"9,omitempty"`  // how many have been frozen
	LookUpAt     logtime.Time `msg:"10,omitempty"` // when to ask the provider how things stand
	WaitingSince logtime.Time `msg:"11,omitempty"` // since when it waits for the customer, a refund or a bank

	// FailedRefunds is what failed to reach the card, and has not been made good in another way.
	FailedRefunds int64 `msg:"12,omitempty"`

	LookedUpAt      logtime.Time `msg:"13,omitempty"` // when the last look-up was frozen
	CustomerChecked bool         `msg:"14,omitempty"` // the customer has asked for a look-up before

	RevivalSeen logtime.Time `msg:"17,omitempty"` // the city's last restore or recovery before the last look-up

	Disputes *Disputes `msg:"18,omitempty"` // nil until the provider has shown one
	Prompted bool      `msg:"19,omitempty"` // somebody has asked for the look-up that is open or comes next

	InCash    bool    `msg:"20,omitempty"` // it is paid at the door, and has no card
	CashFixed []int64 `msg:"21,omitempty"` // by child, what was to be taken when it was collected
	CashTaken int64   `msg:"22,omitempty"`

	// Only a debt payment has these. debt.go explains them.
	DebtStatus  DebtStatus   `msg:"23,omitempty"`
	Due         int64        `msg:"24,omitempty"` // how much of the debt it pays, or is to pay
	AuthoriseBy logtime.Time `msg:"25,omitempty"` // while it waits to be authorised
	FailedAt    logtime.Time `msg:"26,omitempty"`

	// PayerErased says that a restore has erased its payer while the card was still needed. The card goes once it is not.
	PayerErased bool `msg:"27,omitempty"`
}

// IsPolling tells whether the open call is a look-up that only a timer has asked for.
func (p *Payment) IsPolling() bool {
	return p.Call != nil && p.Call.Kind == LookUp && !p.Prompted
}

// Refunded is what the provider has agreed to give back, whether or not it has arrived.
func (p *Payment) Refunded() int64 {
	return p.RefundsIn(RefundPending) + p.RefundsIn(RefundSucceeded)
}

// RefundsIn adds up the refunds that have one status.
func (p *Payment) RefundsIn(status RefundStatus) (sum int64) {
	for _, refund := range p.Refunds {
		if refund.Status == status {
			sum += refund.Amount
		}
	}
	return sum
}

// PayBy is when a payment is given up unless it has been authorised, or 0 if nothing waits for that.
func (o *Order) PayBy(p *Payment) logtime.Time {
	if p.IsForDebt() {
		return p.AuthoriseBy
	}
	if i := slices.IndexFunc(o.Children, func(child Child) bool { return child.State == Created }); i >= 0 {
		return o.Children[i].Alarms.Deadline
	}
	return 0
}

// HasCall tells whether a provider call is frozen.
func (o *Order) HasCall() bool {
	return slices.ContainsFunc(o.Payments, func(p Payment) bool { return p.Call != nil })
}

// planPayments freezes the next provider call of each payment. The call follows from what is owed and what the
// provider has confirmed, and from nothing else, so the order in which things happened makes no difference.
func (c *Change) planPayments() {
	for i := range c.Order.Payments {
		p := &c.Order.Payments[i]
		c.followCash(p)
		c.followDebt(p)
		c.updateStanding(i)
		if p.Call != nil {
			continue
		}
		call := c.nextCall(p)
		if call.Kind == 0 {
			c.scheduleLookUp(p)
			continue
		}
		if call.Kind != Authorise && c.mayBeOutdated(p) {
			call = Call{Kind: LookUp}
		}
		p.Calls++
		call.Key = c.callKey(i+1, p, call.Kind)
		call.FrozenAt = c.Now
		p.Call = &call
	}
}

// callKey makes a call's idempotency key. It is unique across cities, since the order's id is.
// The key of a refund also names the child's refund that caused it.
func (c *Change) callKey(number int, p *Payment, kind CallKind) string {
	key := fmt.Sprintf("%s%d.%d-%s", keyPrefix(c.Order.ID()), number, p.Calls, kind)
	if kind == Authorise && p.IsForDebt() {
		key += debtKeyMark + strconv.Itoa(p.Payer)
	}
	if seq := c.Order.LastRefunded; kind == Refund && seq != 0 {
		key += "-" + c.Order.RefundID(seq)
	}
	// A call that a restore has lost may have had the same number, so the key names the restore. A placement's
	// authorisation is always the first call and always the same request, so it keeps its key.
	if c.RevivedAt != 0 && (kind != Authorise || p.IsForDebt()) {
		key += "-" + strconv.FormatInt(int64(c.RevivedAt), 36)
	}
	return key
}

func keyPrefix(id ID) string { return "tiffin-" + id.String() + "-" }

// nextCall returns the call that a payment needs, or the zero Call if it needs none.
func (c *Change) nextCall(p *Payment) Call {
	owed := c.Order.OwedOn(p)
	switch p.Intent.Hold {
	case HoldNotAsked:
		if c.Order.WaitsToStart() {
			return Call{}
		}
		return Call{Kind: Authorise, Amount: c.Terms.roundDown(owed)}
	case HoldNeedsAction:
		if owed == 0 {
			return Call{Kind: Void}
		}
	case HoldOpen:
		if call := c.callOnHold(p); call.Kind != 0 {
			return call
		}
	case HoldClosed:
	}
	if p.LookUpAt != 0 && p.LookUpAt <= c.Now {
		p.LookUpAt = 0
		p.LookedUpAt = c.Now
		return Call{Kind: LookUp}
	}
	if refund := p.refundableToCard(owed+c.setOffOf(p).refund, c.Terms); refund > 0 && p.DisputeStage() != DisputeOpen {
		return Call{Kind: Refund, Amount: c.Terms.roundUp(refund)}
	}
	return Call{}
}

// callOnHold returns the call for an open hold: a capture of what is due, or a void if the hold will never be needed.
func (c *Change) callOnHold(p *Payment) Call {
	intent, owed := &p.Intent, c.Order.OwedOn(p)
	due, allDue := c.dueForCapture(p)
	uncaptured := func(amount int64) int64 {
		return c.Terms.Chargeable(min(amount, intent.Authorised) - intent.Captured)
	}
	switch {
	case p.CaptureRefused || uncaptured(owed) == 0:
		return Call{Kind: Void}
	case intent.Captures == CaptureSeveral && !allDue && uncaptured(due) > 0:
		return Call{Kind: Capture, Amount: uncaptured(due), KeepHold: true}
	case !allDue:
		return Call{}
	case intent.Captures == CaptureWhole:
		return Call{Kind: Capture, Amount: intent.Authorised}
	default:
		return Call{Kind: Capture, Amount: uncaptured(owed)}
	}
}

// dueForCapture is what a payer owes for the children that the capture policy allows to be captured by now.
// all says that this is every child. A debt is due at once.
func (c *Change) dueForCapture(p *Payment) (due int64, all bool) {
	if p.IsForDebt() {
		return p.Due, true
	}
	early := undecided
	if c.Rules.Capture == rules.CaptureOnDelivery {
		early = live
	}
	for id, child := range c.Order.All {
		if !early.has(child.State) {
			due += c.Order.owedForBy(id.Seq, p.Payer)
		}
	}
	return due, !c.Order.anyChild(early.has)
}

// lookUpGap is the least time between look-ups that a timer or a customer asks for.
const lookUpGap = 2 * logtime.Second

// scheduleLookUp schedules look-ups, ever further apart, while the provider waits for the
// customer, a refund or the end of a dispute. Webhooks are quicker, but may be lost or not set up.
func (c *Change) scheduleLookUp(p *Payment) {
	const longestGap = 6 * 3600 * logtime.Second
	var shortestGap logtime.Time
	switch {
	case p.Intent.Hold == HoldNeedsAction || p.RefundsIn(RefundPending) > 0:
		shortestGap = lookUpGap
	case p.DisputeStage() != DisputeClosed:
		shortestGap = disputeLookUpGap
	default:
		p.WaitingSince, p.LookUpAt = 0, 0
		return
	}
	if p.WaitingSince == 0 {
		p.WaitingSince = c.Now
	}
	if p.LookUpAt == 0 {
		waited := c.Now - p.WaitingSince
		p.LookUpAt = c.Now + min(max(waited/4, shortestGap), longestGap)
	}
}
