package order

import (
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/rules"
)

//msgp:ignore Change Setting

// Setting is all that a change knows besides its order.
type Setting struct {
	Rules     *rules.Rules // those that the order was placed under
	Terms     Terms
	Now       logtime.Time
	RevivedAt logtime.Time // when the city was last restored or recovered
	// PaymentsPaused says that no card can be asked until the city has been reconciled.
	PaymentsPaused bool
	// InVersion1 says that the cell is at version 1, so a change must do exactly what the first release does.
	InVersion1 bool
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
	SavedBy       string // the customer who saved the card
}

// Edit starts a change to a copy of an order.
func Edit(o *Order, setting Setting) *Change {
	return &Change{Setting: setting, Before: o, Order: o.clone()}
}

// Place starts the change that turns a quote into an order. paymentBy gives each payer's card.
func Place(
	quote *Quote,
	forecast func(seq int) Forecast,
	paymentBy func(customerID string) Payment,
	rulesVersion int,
	setting Setting,
) *Change {
	o := &Order{
		Quote:        quote,
		PlacedAt:     setting.Now,
		RulesVersion: rulesVersion,
		Children:     make([]Child, len(quote.Plan.Parts)),
	}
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
	o.StartAt = quote.StartAt
	if !o.WaitsToStart() {
		c.start()
	}
	return c
}

// Finish completes the change: it freezes the provider call that is now due, stamps
// each event with where the order stands, and works out what to tell its customers.
func (c *Change) Finish() {
	c.repeatLostCancellation()
	c.decideWithoutProvider()
	c.planPayments()
	c.Order.dropErasedCards()
	status := c.Order.Status()
	for i := range c.Events {
		event := &c.Events[i]
		event.Status = status
		event.Arrival = c.Order.Arrival(event.Subject.Seq, c.Rules, c.Now)
	}
	c.gatherNews()
}

// record adds an event about one child or, with seq 0, the order, and raises their versions.
func (c *Change) record(event Event, seq int) {
	c.Order.Version++
	event.Subject = c.Order.ChildID(seq)
	event.Seq = c.Order.Version
	event.At = c.Now
	if seq != 0 {
		child := c.Order.Child(seq)
		child.Version++
		event.State = child.State
		event.CourierID = child.CourierID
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

// entry starts a ledger entry about one child or, with seq 0, the order.
func (c *Change) entry(kind ledger.Kind, seq int) *ledger.Entry {
	return &ledger.Entry{Kind: kind, At: c.Now, Order: uint64(c.Order.ID()), Child: seq}
}

// post adds an entry to the change, unless it moves no money.
func (c *Change) post(entry *ledger.Entry) {
	if len(entry.Postings) > 0 {
		c.Entries = append(c.Entries, entry)
	}
}
