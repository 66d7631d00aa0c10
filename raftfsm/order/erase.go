package order

import "slices"

// Without is a copy of an ended order with nothing that a customer has said of themselves, or that others have said of it.
// Their id stays, as the ledger has it.
func (o *Order) Without(customerID string) (bare *Order, changed bool) {
	member, _ := o.Quote.memberOf(customerID)
	bare, changed = o.clone(), len(o.Notes) > 0
	quote := *o.Quote
	bare.Quote, bare.Notes = &quote, nil
	blank := func(text *string) { *text, changed = "", changed || *text != "" }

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
		quote.Party = &Party{GroupID: quote.Party.GroupID, Version: quote.Party.Version, Members: slices.Clone(quote.Party.Members)}
		blank(&quote.Party.Members[slices.Index(quote.Party.Members, member)].Name)
	}
	if quote.CustomerID != customerID {
		return bare, changed
	}
	for _, child := range bare.All {
		child.Reason = child.usualReason()
	}
	quote.Address, bare.AddressErased = Address{}, true
	return bare, changed || !o.AddressErased
}

// usualReason is why a child ended, in nobody's own words.
func (c *Child) usualReason() (usual string) {
	for _, row := range lifecycle {
		switch {
		case row.ending != c.Ending || row.to != c.State:
		case row.reason == c.Reason:
			return c.Reason
		case row.action.TakesReason():
			usual = row.reason
		}
	}
	return usual
}

// Erase is Without, as an event.
func (c *Change) Erase(customerID string, by Actor) {
	c.Order, _ = c.Order.Without(customerID)
	c.record(Event{Kind: EventErased, Actor: by}, 0)
}
