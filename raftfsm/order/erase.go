package order

import "slices"

// WithoutPersonalData returns a copy of an ended order without what a customer said about themselves, and without
// the notes of staff. The customer's id stays, because the ledger has it too.
func (o *Order) WithoutPersonalData(customerID string) (bare *Order, changed bool) {
	member, _ := o.Quote.memberOf(customerID)
	quote := *o.Quote
	bare = o.clone()
	bare.Quote = &quote
	bare.Notes = nil
	changed = len(o.Notes) > 0
	blank := func(text *string) {
		changed = changed || *text != ""
		*text = ""
	}

	quote.Plan.Parts = slices.Clone(quote.Plan.Parts)
	for i := range quote.Plan.Parts {
		part := &quote.Plan.Parts[i]
		part.Lines = slices.Clone(part.Lines)
		for j := range part.Lines {
			if part.Lines[j].Member == member.Number {
				blank(&part.Lines[j].Note)
			}
		}
	}
	if quote.Party != nil {
		party := *quote.Party
		party.Members = slices.Clone(party.Members)
		blank(&party.Members[slices.Index(party.Members, member)].Name)
		quote.Party = &party
	}
	if quote.CustomerID != customerID {
		return bare, changed
	}
	for _, child := range bare.All {
		child.Reason = child.usualReason()
	}
	quote.Address = Address{}
	bare.AddressErased = true
	return bare, changed || !o.AddressErased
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
	c.Order, _ = c.Order.WithoutPersonalData(customerID)
	c.record(Event{Kind: EventErased, Actor: by}, 0)
}
