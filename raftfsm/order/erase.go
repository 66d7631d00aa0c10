package order

import "slices"

// WithoutPersonalData returns a copy of an order without what a customer said about themselves, the card that they
// paid with, and whatever anybody else wrote on it. The customer's id stays, because the ledger has it too.
func (o *Order) WithoutPersonalData(customerID string) (bare *Order, changed bool) {
	bare, changed = o.WithoutWhatVersion1Erases(customerID)
	// A reason may be about any member of a group.
	for _, child := range bare.All {
		usual := child.usualReason()
		changed = changed || child.Reason != usual
		child.Reason = usual
	}
	member, _ := o.Quote.MemberOf(customerID)
	for i := range bare.Payments {
		p := &bare.Payments[i]
		switch {
		case p.Payer != member.Number:
		case o.mayStillSendCard(p):
			p.PayerErased = true
		default:
			changed = changed || p.Card != Card{}
			p.dropCard()
		}
	}
	return bare, changed
}

func (p *Payment) dropCard() {
	p.Card = Card{}
	p.SaveCard = false
}

// dropErasedCards finishes an erasure that had to leave a card.
func (o *Order) dropErasedCards() {
	for i := range o.Payments {
		if p := &o.Payments[i]; p.PayerErased && !o.mayStillSendCard(p) {
			p.dropCard()
		}
	}
}

// mayStillSendCard is true only after a restore, which erases orders that are under way. A call to the
// provider that is repeated must be the same as it was.
func (o *Order) mayStillSendCard(p *Payment) bool {
	return p.Call != nil && p.Call.Kind == Authorise || !o.Ended() && p.Intent.ID == ""
}

// WithoutWhatVersion1Erases is the part of WithoutPersonalData that the first release has. Its results must not change.
func (o *Order) WithoutWhatVersion1Erases(customerID string) (bare *Order, changed bool) {
	member, _ := o.Quote.MemberOf(customerID)
	bare = o.clone()
	bare.Quote, changed = o.Quote.withoutWordsOf(func(number int) bool { return number == member.Number })
	bare.Notes = nil
	changed = changed || len(o.Notes) > 0
	if o.Quote.CustomerID != customerID {
		return bare, changed
	}
	for _, child := range bare.All {
		child.Reason = child.usualReason()
	}
	bare.Quote.Address = Address{}
	bare.AddressErased = true
	return bare, changed || !o.AddressErased
}

// WithoutNotesAndNames returns a copy of a quote without the notes on its lines, and the names of its group's members.
func (q *Quote) WithoutNotesAndNames() (bare *Quote, changed bool) {
	return q.withoutWordsOf(func(int) bool { return true })
}

// withoutWordsOf returns a copy of a quote without the notes and names of some members.
func (q *Quote) withoutWordsOf(loses func(member int) bool) (bare *Quote, changed bool) {
	blank := func(member int, text *string) {
		if loses(member) && *text != "" {
			*text = ""
			changed = true
		}
	}
	bare = new(*q)
	bare.Plan.Parts = slices.Clone(q.Plan.Parts)
	for i := range bare.Plan.Parts {
		part := &bare.Plan.Parts[i]
		part.Lines = slices.Clone(part.Lines)
		for j := range part.Lines {
			blank(part.Lines[j].Member, &part.Lines[j].Note)
		}
	}
	if q.Party != nil {
		bare.Party = new(*q.Party)
		bare.Party.Members = slices.Clone(q.Party.Members)
		for i := range bare.Party.Members {
			member := &bare.Party.Members[i]
			blank(member.Number, &member.Name)
		}
	}
	return bare, changed
}

// usualReason is the lifecycle's own reason for a child's ending, to replace one that a person wrote.
func (c *Child) usualReason() (usual string) {
	if c.Cause != 0 {
		return findTransition(c.Cause.action(c.Ending == byCustomer), Courier, Collected).reason
	}
	for _, row := range lifecycle {
		// The first release does not know the rows that need a cause, and would erase words that happen to match one.
		needsCause := row.action == reportRefusal || row.action == reportAccident || row.action == reportUnproven
		if needsCause || row.ending != c.Ending || row.to != c.State {
			continue
		}
		if row.reason == c.Reason {
			return c.Reason
		}
		if row.action.TakesReason() {
			usual = row.reason
		}
	}
	return usual
}

// Erase removes a customer's personal data from the order, and records that as an event.
func (c *Change) Erase(customerID string, by Actor) {
	if c.InVersion1 {
		c.Order, _ = c.Order.WithoutWhatVersion1Erases(customerID)
	} else {
		c.Order, _ = c.Order.WithoutPersonalData(customerID)
	}
	c.record(Event{Kind: EventErased, Actor: by}, 0)
}
