package order

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
)

//msgp:ignore Change Setting Step

// Setting is all that a change knows besides its order.
type Setting struct {
	Rules     *rules.Rules // those that the order was placed under
	Terms     Terms
	Now       logtime.Time
	RevivedAt logtime.Time // when the city was last restored or recovered
}

// Change edits one order at one instant, and gathers what must be stored with it.
// After an error the Change is thrown away, and the order it started from is untouched.
type Change struct {
	Setting
	Before        *Order // nil for a placement
	Order         *Order
	Events        []Event
	Notifications []Event
	Entries       []*ledger.Entry
	CourierFlags  []CourierFlag
	SavedCard     *Card
	SavedBy       string // the customer
}

// Step is an action with what its actor said about it.
type Step struct {
	Actor  Actor
	Action Action
	Reason string

	// With Accept or Revise, when the kitchen expects to be done. With Accept, the lines that it does not have.
	ReadyAt     logtime.Time
	Unavailable []int

	as Role // in whose name support takes it
}

func (s Step) role() Role { return cmp.Or(s.as, s.Actor.Role) }

// Edit starts a change to a copy of an order.
func Edit(o *Order, setting Setting) *Change {
	return &Change{Setting: setting, Before: o, Order: o.clone()}
}

// Place starts the change that turns a quote into an order. paymentBy gives each payer's card.
func Place(quote *Quote, forecast func(seq int) Forecast, paymentBy func(customerID string) Payment, rulesVersion int, setting Setting) *Change {
	o := &Order{Quote: quote, PlacedAt: setting.Now, RulesVersion: rulesVersion, Children: make([]Child, len(quote.Plan.Parts))}
	c := &Change{Setting: setting, Order: o, Events: make([]Event, 0, 1+len(o.Children))}
	for id, child := range o.All {
		*child = newChild(forecast(id.Seq))
	}
	total := quote.Plan.Sums().Total
	c.record(Event{Kind: EventPlaced, Actor: Actor{Role: Customer, ID: quote.CustomerID}, Amount: total}, 0)
	for _, member := range quote.Members() {
		if quote.Plan.ShareOf(member.Number).Total > 0 {
			payment := paymentBy(member.CustomerID)
			payment.Payer = member.Number
			o.Payments = append(o.Payments, payment)
		}
	}
	if o.StartAt = quote.StartAt; !o.Waits() {
		c.start()
	}
	return c
}

// Finish completes the change: it freezes the provider call that is now due, stamps
// each event with where the order stands, and works out what to tell its customers.
func (c *Change) Finish() {
	c.decideWithoutProvider()
	c.planPayments()
	status := c.Order.Status()
	for i := range c.Events {
		event := &c.Events[i]
		event.Status = status
		event.Arrival = c.Order.Arrival(event.Subject.Seq, c.Rules, c.Now)
	}
	c.gatherNews()
}

// Act takes a person's step on the children that id stands for. It returns those it moved.
func (c *Change) Act(id ChildID, step Step) ([]int, error) {
	// A deadline belongs to the state: it holds even if its timer has not fired yet.
	c.Expire()
	if step.Action == Cancel {
		return c.cancel(id, step)
	}
	seq, err := c.only(id, step.Actor)
	if err != nil {
		return nil, err
	}
	if !c.move(seq, step) {
		return nil, c.whyNot(seq, step.Action)
	}
	if step.Action == Collect && c.Order.Child(seq).State == Ready {
		c.move(seq, step)
	}
	if step.Action == Revise {
		c.spareCourier(seq)
	}
	if len(step.Unavailable) > 0 {
		err = c.leaveOut(seq, step.Unavailable, step.Actor)
	}
	c.failTogether()
	return []int{seq}, err
}

// only is the one child that an id stands for.
func (c *Change) only(id ChildID, actor Actor) (int, error) {
	switch seqs := c.Order.Visible(actor, id); len(seqs) {
	case 0:
		return 0, NotFound(id)
	case 1:
		return seqs[0], nil
	default:
		return 0, refusal.New(refusal.InvalidRequest, "id: order %s has several children; name one, such as %s", id, c.Order.ChildID(seqs[0]))
	}
}

// NotFound is the one answer for an order that does not exist and for somebody else's.
func NotFound(id ChildID) error {
	return refusal.New(refusal.NotFound, "id: there is no order %s", id)
}

func (c *Change) cancel(id ChildID, step Step) ([]int, error) {
	seqs := c.Order.Visible(step.Actor, id)
	if len(seqs) == 0 {
		return nil, NotFound(id)
	}
	if step.Actor.Role == Customer && step.Actor.ID != c.Order.Quote.CustomerID {
		return nil, refusal.New(refusal.Forbidden, "id: only the group's host may cancel")
	}
	// Else a customer could cancel one child and have the others fail, fully refunded.
	if c.Order.Quote.AllOrNothing && step.role() == Customer && c.Order.Child(seqs[0]).State.Live() {
		seqs = c.Order.Visible(step.Actor, ChildID{Order: id.Order})
	}
	moved := slices.DeleteFunc(slices.Clone(seqs), func(seq int) bool { return !c.move(seq, step) })
	if len(moved) == 0 {
		return nil, c.whyNot(seqs[0], Cancel)
	}
	c.failTogether()
	return moved, c.checkRemainder()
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

// failTogether cancels what is left of an all-or-nothing order once a child has
// ended through the restaurant's or the platform's fault.
func (c *Change) failTogether() {
	failed := func(child Child) bool {
		return child.failedByKitchen() || child.Ending == byPlatform || child.Ending == lostWithCourier
	}
	if !c.Order.Quote.AllOrNothing || !slices.ContainsFunc(c.Order.Children, failed) {
		return
	}
	for id := range c.Order.All {
		// Else a kitchen could cook one child, reject another, and be paid for the first.
		if c.Order.wasFailedBy(c.Order.Part(id.Seq).RestaurantID) {
			c.move(id.Seq, Step{Action: cancelWithOwnSibling})
		} else {
			c.move(id.Seq, Step{Action: cancelWithSibling})
		}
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
	row := findTransition(step.Action, step.role(), from)
	if row == nil {
		return false
	}
	if step.Action == Undeliverable && inKitchen.has(from) && (!child.CourierArrived || from == Ready) {
		c.flag(seq, flagNoFoodDisputed)
	}
	if row.to != 0 {
		c.enter(seq, row.to, step)
	} else if step.Action == Revise {
		c.stateReadyAt(seq, step.ReadyAt)
		c.awaitFood(seq)
	}
	event := Event{Kind: row.event, Actor: step.Actor}
	if step.Reason != "" && (row.by == Customer || row.by == Courier) {
		event.Code = row.reason // to stand in for their own words, which may be personal
	}
	if step.ReadyAt != 0 {
		event.ReadyAt = child.ReadyAt
	}
	if c.record(event, seq); step.Action == giveUpOnCourier {
		c.flagCourier(seq, flagFailedDelivery)
	}
	// What support or a courier who leaves has to say is not for the customer.
	if row.by == Support || row.ending == notEnded {
		c.note(step.Reason)
		step.Reason = ""
	}
	if row.event == EventCourierReleased {
		c.unassign(child)
	}
	if row.ending != notEnded {
		child.Ending, child.Reason, child.Passes = row.ending, cmp.Or(step.Reason, row.reason), nil
		if c.settleUp(seq, from); c.Order.Ended() {
			c.Order.EndedAt = c.Now
		}
	}
	return true
}

func (c *Change) enter(seq int, state State, step Step) {
	child := c.Order.Child(seq)
	switch child.State = state; state {
	case PendingAccept:
		child.Paid = true
	case Accepted:
		child.AcceptedAt, child.ReadyAt = c.Now, c.Now.Plus(child.Forecast.PrepSeconds)
		c.stateReadyAt(seq, step.ReadyAt)
	case Ready:
		child.ReadyAt = c.Now
	case Collected:
		child.CollectedAt = c.Now
	default:
	}
	c.setAlarms(seq)
}

// stateReadyAt takes 0 for no statement. A stated time puts off the late alarm, so a kitchen may not state any that it likes.
func (c *Change) stateReadyAt(seq int, stated logtime.Time) {
	if child := c.Order.Child(seq); stated != 0 {
		child.ReadyAt = min(max(stated, c.Now), c.Order.twiceUsual(seq).Plus(leewaySeconds))
		child.ReadyStated, child.PlannedPickup = true, 0
	}
}

// record adds an event about one child or, with seq 0, the order, and moves the versions on.
func (c *Change) record(event Event, seq int) {
	c.Order.Version++
	event.Subject, event.Seq, event.At = c.Order.ChildID(seq), c.Order.Version, c.Now
	if seq != 0 {
		child := c.Order.Child(seq)
		child.Version++
		event.State, event.CourierID = child.State, child.CourierID
	}
	c.Events = append(c.Events, event)
}

// recordFor adds an event about one payer's money.
func (c *Change) recordFor(p *Payment, event Event) {
	event.Payer = p.Payer
	c.record(event, 0)
}

// note keeps free text beside the last event, for staff alone.
func (c *Change) note(text string) {
	if text != "" {
		c.Order.Notes = append(c.Order.Notes, Note{EventSeq: c.Order.Version, Text: text})
	}
}
