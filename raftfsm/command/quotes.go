package command

import (
	"cmp"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// MakeQuote keeps a cart's price and split for a while.
type MakeQuote struct {
	Cart order.Cart `msg:"1"`
}

var _ = register[MakeQuote](7)

func (c *MakeQuote) check() error { return c.Cart.Check() }

func (c *MakeQuote) apply(t *txn) error { return t.keepQuote(&c.Cart, nil) }

// keepQuote makes a quote, stores it, and answers with it. party is nil unless the cart is a group's.
func (t *txn) keepQuote(cart *order.Cart, party *order.GroupAtQuote) error {
	quote, err := t.makeQuote(cart, party)
	if err != nil {
		return err
	}
	t.makeRoomForQuote()
	t.AddQuote(quote)
	t.outcome.Quote = withoutAddress(quote)
	return nil
}

// withoutAddress returns a quote as its reply has it.
func withoutAddress(quote *order.Quote) *order.Quote {
	reply := *quote
	reply.Address = order.Address{}
	return &reply
}

func (t *txn) makeQuote(cart *order.Cart, party *order.GroupAtQuote) (*order.Quote, error) {
	plan, err := t.planFor(cart, party)
	if err != nil {
		return nil, err
	}
	quote := &order.Quote{
		ID:           t.TakeID(),
		Party:        party,
		CustomerID:   t.Actor.ID,
		ExpiresAt:    t.Now().Plus(t.Rules().QuoteSeconds),
		Address:      cart.Address,
		AllOrNothing: cart.AllOrNothing,
		Plan:         plan,
		DeliverAt:    cart.DeliverAt,
		StartAt:      t.Survey.StartAt,
		Slot:         t.Survey.Slot,
	}
	if t.Version() != state.Version1 {
		quote.SlotEnd = t.Survey.SlotEnd
	}
	return quote, cmp.Or(t.checkOrderable(quote), t.checkMinimums(&plan))
}

// planFor returns the plan that the leader has made of a cart, if the actor may use its coupon.
func (t *txn) planFor(cart *order.Cart, party *order.GroupAtQuote) (order.Plan, error) {
	if t.Version() == state.Version1 {
		return t.planInVersion1(cart, party)
	}
	priced, err := t.currentPricing(cart, party)
	if err != nil {
		return order.Plan{}, err
	}
	return *priced.Plan, t.checkCoupon(cart)
}
