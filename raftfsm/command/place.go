package command

import (
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// Place makes an order of a stored quote or, if Cart is set, of a quote made on the spot.
type Place struct {
	QuoteID  order.ID    `msg:"1,omitempty"`
	Cart     *order.Cart `msg:"2,omitempty"`
	MethodID string      `msg:"3,omitempty"`
	SaveCard bool        `msg:"4,omitempty"`
}

var _ = register[Place](8)

func (c *Place) check() error {
	var checker refusal.Checker
	checker.Text("paymentMethodId", c.MethodID, maxProviderID)
	if err := checker.Err(); err != nil || c.Cart == nil {
		return err
	}
	return c.Cart.Check()
}

func (c *Place) apply(t *txn) error {
	var quote *order.Quote
	var err error
	if c.Cart != nil {
		quote, err = t.makeQuote(c.Cart, nil)
	} else {
		quote, err = t.takeQuote(c.QuoteID)
	}
	if err != nil {
		return err
	}
	group, err := t.closeGroup(quote)
	if err != nil {
		return err
	}
	if err := t.checkMembersMayOrder(quote); err != nil {
		return err
	}
	if c.MethodID == "" && quote.Plan.ShareOf(quote.Members()[0].Number).Total > 0 {
		return refusal.New(refusal.InvalidRequest, "paymentMethodId: is required")
	}
	if err := t.checkMethod(quote, c.MethodID); err != nil {
		return err
	}
	paymentBy := func(customerID string) order.Payment {
		if customerID == t.Actor.ID && t.meansCash(c.MethodID) {
			return order.CashPayment()
		}
		if customerID == t.Actor.ID {
			return t.paymentBy(customerID, c.MethodID, c.SaveCard)
		}
		guest := group.MemberOf(customerID)
		return t.paymentBy(customerID, guest.MethodID, guest.SaveCard)
	}
	forecast := func(seq int) order.Forecast { return t.forecast(&quote.Plan.Parts[seq-1]) }
	change := order.Place(quote, forecast, paymentBy, t.RulesVersion(), t.SettingOf(t.RulesVersion(), t.Now()))
	if t.Version() != state.Version1 {
		change.Order.IssueTickets(t.IsTicketTaken)
	}
	t.AddOrder(change)
	t.outcome.PlacedID = quote.ID
	t.outcome.Placed = change.Order
	return t.useCoupon(change.Order)
}

// takeQuote uses up a stored quote. Its id becomes the order's, so it makes one order at most.
func (t *txn) takeQuote(id order.ID) (*order.Quote, error) {
	quote := t.Quote(id)
	if quote == nil || quote.CustomerID != t.Actor.ID {
		return nil, t.refuseMissingQuote(id)
	}
	if t.Now() >= quote.ExpiresAt {
		return nil, refusal.New(refusal.QuoteExpired, "quoteId: the quote expired at %s", quote.ExpiresAt)
	}
	t.DeleteQuote(quote)
	return quote, t.checkOrderable(quote)
}

func (t *txn) refuseMissingQuote(id order.ID) error {
	if placed := t.Order(id); placed != nil && placed.Quote.CustomerID == t.Actor.ID {
		refused := refusal.New(refusal.QuoteUsed, "quoteId: the quote has already become order %s", id)
		refused.OrderID = id.String()
		return refused
	}
	// Somebody else's order of that age gets the same answer, which does not give away that it exists.
	if t.MayHaveBeenSwept(id) {
		return refusal.New(refusal.QuoteExpired, "quoteId: the quote has expired")
	}
	return refusal.New(refusal.NotFound, "quoteId: there is no quote %s", id)
}

// paymentBy starts a payment with a card. The provider's id for the card's owner comes only from the payer's own
// wallet. A saved card cannot be charged without that id, so knowing somebody else's card is of no use.
func (t *txn) paymentBy(customerID, methodID string, save bool) order.Payment {
	if saved, found := t.SavedCard(customerID, methodID); found {
		return order.Payment{Card: order.Card{MethodID: methodID, OwnerID: saved.OwnerID}}
	}
	return order.Payment{Card: order.Card{MethodID: methodID}, SaveCard: save}
}

// forecast estimates how long a part will take. That is done at placement and not
// at the quote, because by then the maps provider has had time to answer.
func (t *txn) forecast(part *order.Part) order.Forecast {
	pace := t.Pace(t.Restaurant(part.RestaurantID))
	cityRules := t.Rules()
	forecast := order.Forecast{
		PrepSeconds: pace.Seconds,
		PrepSpread:  pace.Spread,
		Band:        t.Band(),
		Ride:        order.RideOver(cityRules.TravelSeconds(part.Meters), false, cityRules),
	}
	if reach := t.Survey.Reach(part.RestaurantID); reach != nil {
		forecast.Shortage = reach.Shortage
		if reach.RoadSeconds != 0 {
			forecast.Ride = order.RideOver(reach.RoadSeconds, true, cityRules)
		}
	}
	return forecast
}
