package order

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
)

//msgp:ignore Change Step

// Change edits one order at one instant, and gathers the events that say what it did.
// After an error the Change is thrown away, and the order it started from is untouched.
type Change struct {
	Order  *Order
	Events []Event
	rules  *rules.Rules
	now    logtime.Time
}

// Step is an action with what its actor said about it.
type Step struct {
	Actor   Actor
	Action  Action
	Reason  string
	ReadyAt logtime.Time // with Accept: when the kitchen expects to be done
}

// Edit starts a change to a copy of an order.
func Edit(o *Order, placedUnder *rules.Rules, now logtime.Time) *Change {
	return &Change{Order: o.Clone(), rules: placedUnder, now: now}
}

// Place starts the change that turns a quote into an order.
func Place(quote *Quote, methodID string, cityRules *rules.Rules, rulesVersion int, now logtime.Time) *Change {
	o := &Order{Quote: quote, PlacedAt: now, RulesVersion: rulesVersion, Children: make([]Child, len(quote.Plan.Parts))}
	for i := range o.Children {
		o.Children[i] = Child{State: Created, Version: 1, Deadline: now.Plus(cityRules.PaymentWindowSeconds)}
	}
	c := &Change{Order: o, rules: cityRules, now: now}
	total := quote.Plan.Sums().Total
	c.record(Event{Kind: EventPlaced, Actor: Actor{Role: Customer, ID: quote.CustomerID}, Amount: total}, 0)
	if total == 0 {
		c.moveAll(pay)
	} else {
		o.Payments = []Payment{{MethodID: methodID}}
	}
	return c
}

// Finish completes the change: it freezes the provider call that is now due, and stamps
// each event with where the order stands.
func (c *Change) Finish() {
	c.planPayments()
	status := c.Order.Status()
	for i := range c.Events {
		event := &c.Events[i]
		event.Status = status
		event.Arrival = c.Order.Arrival(event.Subject.Seq, c.rules, c.now)
	}
}

// Act takes a person's step on the children that id stands for. It returns those it moved.
func (c *Change) Act(id ChildID, step Step) ([]int, error) {
	o := c.Order
	seqs := o.Visible(step.Actor, id)
	switch {
	case len(seqs) == 0:
		return nil, NotFound(id)
	case step.Action == Cancel:
		return c.cancel(id, seqs, step)
	case len(seqs) > 1:
		return nil, refusal.New(refusal.InvalidRequest, "id: order %s has several children; name one, such as %s", id, o.ChildID(seqs[0]))
	}
	// A deadline belongs to the state: it holds even if its timer has not fired yet.
	c.Expire()
	seq := seqs[0]
	if !c.move(seq, step) {
		return nil, c.whyNot(seq, step.Action)
	}
	if step.Action == Collect && o.Child(seq).State == Ready {
		c.move(seq, step)
	}
	c.failTogether()
	return seqs, nil
}

// NotFound is the one answer for an order that does not exist and for somebody else's.
func NotFound(id ChildID) error {
	return refusal.New(refusal.NotFound, "id: there is no order %s", id)
}

func (c *Change) cancel(id ChildID, seqs []int, step Step) ([]int, error) {
	c.Expire()
	// Else a customer could cancel one child and have the others fail, fully refunded.
	if c.Order.Quote.AllOrNothing && step.Actor.Role == Customer && c.Order.Child(seqs[0]).State.Live() {
		seqs = c.Order.Visible(step.Actor, ChildID{Order: id.Order})
	}
	moved := slices.DeleteFunc(slices.Clone(seqs), func(seq int) bool { return !c.move(seq, step) })
	if len(moved) == 0 {
		return nil, c.whyNot(seqs[0], Cancel)
	}
	c.failTogether()
	return moved, nil
}

func (c *Change) whyNot(seq int, action Action) error {
	id, child := c.Order.ChildID(seq), c.Order.Child(seq)
	deciding := action == Accept || action == Reject
	switch {
	case deciding && child.Ending == unanswered:
		return refusal.New(refusal.WindowClosed, "id: the time to accept %s has run out", id)
	case deciding && child.State != Created:
		return refusal.New(refusal.AlreadyDecided, "id: %s is already %s", id, child.State)
	default:
		return refusal.New(refusal.WrongState, "id: %s is %s, which does not allow %s", id, child.State, action)
	}
}

// Expire ends the children whose deadline has come.
func (c *Change) Expire() {
	for i := range c.Order.Children {
		if deadline := c.Order.Children[i].Deadline; deadline != 0 && deadline <= c.now {
			c.move(i+1, Step{Action: timeOut})
		}
	}
	c.failTogether()
}

// Extend gives every open window more time, after an outage.
func (c *Change) Extend(by logtime.Time) {
	for i := range c.Order.Children {
		if child := &c.Order.Children[i]; child.Deadline != 0 {
			child.Deadline += by
			c.record(Event{Kind: EventDeadlineExtended}, i+1)
		}
	}
}

// failTogether cancels what is left of an all-or-nothing order once a child has
// ended through the restaurant's or the platform's fault.
func (c *Change) failTogether() {
	failed := func(child Child) bool {
		return slices.Contains([]Ending{refused, unanswered, byRestaurant, byPlatform, lostWithCourier}, child.Ending)
	}
	if c.Order.Quote.AllOrNothing && slices.ContainsFunc(c.Order.Children, failed) {
		c.moveAll(cancelWithSibling)
	}
}

func (c *Change) moveAll(action Action) {
	for i := range c.Order.Children {
		c.move(i+1, Step{Action: action})
	}
}

// move takes one row of the lifecycle, and tells whether there was one.
func (c *Change) move(seq int, step Step) bool {
	child := c.Order.Child(seq)
	from := child.State
	row := findTransition(step.Action, step.Actor.Role, from)
	if row == nil {
		return false
	}
	if row.to != 0 {
		c.enter(seq, row.to, step)
	}
	c.record(Event{Kind: row.event, Actor: step.Actor}, seq)
	if step.Action == Release {
		c.passOn(child, child.CourierID)
	}
	if row.ending != notEnded {
		child.Ending, child.Reason, child.Passes = row.ending, cmp.Or(step.Reason, row.reason), nil
		c.chargeAtMost(seq, c.customerPays(seq, from))
	}
	return true
}

func (c *Change) enter(seq int, state State, step Step) {
	child := c.Order.Child(seq)
	child.State, child.Deadline = state, 0
	switch state {
	case PendingAccept:
		child.Paid, child.Deadline = true, c.now.Plus(c.rules.AcceptWindowSeconds)
	case Accepted:
		const longestSeconds = 24 * 3600
		stated := cmp.Or(step.ReadyAt, c.now.Plus(c.Order.Part(seq).PrepSeconds))
		child.ReadyAt = min(max(stated, c.now), c.now.Plus(longestSeconds))
	case Ready:
		child.ReadyAt = c.now
	case Collected:
		child.CollectedAt, child.Deadline = c.now, c.now.Plus(c.rules.DeliveryTimeoutSeconds)
	default:
	}
}

// customerPays is what an ended child costs, given the state that it ended from.
func (c *Change) customerPays(seq int, from State) int64 {
	sums, percent := c.Order.Part(seq).Sums, c.rules.CancelRefundPercent
	less := func(amount, refundPercent int64) int64 { return amount - money.Percent(amount, refundPercent) }
	switch ending := c.Order.Child(seq).Ending; {
	case ending == fulfilled:
		return sums.Total
	case ending != byCustomer || undecided.has(from):
		return 0
	case from == Accepted:
		return less(sums.Food(), percent.Accepted)
	case from == Cooking:
		return less(sums.Food(), percent.Cooking)
	case from == Ready:
		return less(sums.Food(), percent.Ready)
	default:
		return less(sums.Total, percent.Collected)
	}
}

// chargeAtMost lowers what is owed for a child, and never raises it.
func (c *Change) chargeAtMost(seq int, amount int64) {
	child := c.Order.Child(seq)
	if waived := c.Order.Part(seq).Sums.Total - child.Refunded - amount; waived > 0 {
		child.Refunded += waived
		if child.Paid {
			c.record(Event{Kind: EventRefunded, Amount: waived}, seq)
		}
	}
}

// record adds an event about one child or, with seq 0, the order, and moves the versions on.
func (c *Change) record(event Event, seq int) {
	c.Order.Version++
	event.Subject, event.Seq, event.At = c.Order.ChildID(seq), c.Order.Version, c.now
	if seq != 0 {
		child := c.Order.Child(seq)
		child.Version++
		event.State, event.CourierID = child.State, child.CourierID
	}
	c.Events = append(c.Events, event)
}
