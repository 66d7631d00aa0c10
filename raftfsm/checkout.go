package raftfsm

import (
	"cmp"
	"fmt"
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

// Quote returns a quote that is neither used nor swept, or nil.
func (s *State) Quote(id order.ID) *order.Quote {
	return store.Get[order.Quote](s.store, store.Quotes, numberKey(id))
}

// MakeQuote prices and splits a cart, and keeps the result for a while.
type MakeQuote struct {
	Cart order.Cart `msg:"1"`
}

func (c *MakeQuote) check() error { return c.Cart.Check() }

func (c *MakeQuote) apply(t *txn) error { return t.keepQuote(&c.Cart, nil) }

// keepQuote takes a party for a group's cart, and nil for any other.
func (t *txn) keepQuote(cart *order.Cart, party *order.Party) error {
	quote, err := t.quote(cart, party)
	if err != nil {
		return err
	}
	t.later(func() {
		t.store.Put(store.Quotes, numberKey(quote.ID), quote)
		t.sweeps.Set(sweepOf(quote))
	})
	// The reply has no address, so the receipt need not keep one.
	told := *quote
	told.Address, t.outcome.Quote = order.Address{}, &told
	return nil
}

// nextID is for a quote or a group. A command takes one at most.
func (t *txn) nextID() order.ID {
	id := order.NextID(t.meta.LastID, t.now, t.City().Number)
	t.later(func() {
		if t.meta.LastID = id; t.meta.FirstID == 0 {
			t.meta.FirstID = id
		}
	})
	return id
}

func (t *txn) quote(cart *order.Cart, party *order.Party) (*order.Quote, error) {
	sellers, err := t.sellers(cart)
	if err != nil {
		return nil, err
	}
	coupon, err := t.couponFor(cart)
	if err != nil {
		return nil, err
	}
	plan, err := order.NewPlan(cart, sellers, coupon, t.Rules())
	if err != nil {
		return nil, err
	}
	quote := &order.Quote{
		ID:           t.nextID(),
		Party:        party,
		CustomerID:   t.Actor.ID,
		ExpiresAt:    t.now.Plus(t.Rules().QuoteSeconds),
		Address:      cart.Address,
		AllOrNothing: cart.AllOrNothing,
		Plan:         plan,
		DeliverAt:    cart.DeliverAt,
		StartAt:      t.Survey.StartAt,
		Slot:         t.Survey.Slot,
	}
	if party != nil {
		quote.ShareOut()
	}
	return quote, cmp.Or(t.checkOrderable(quote), t.checkMinimums(&plan))
}

// sellers finds each of a cart's restaurants, if all deliver there from the menus it names.
func (t *txn) sellers(cart *order.Cart) (map[string]*order.Seller, error) {
	if err := cmp.Or(t.checkInCity(), t.checkShops(cart)); err != nil {
		return nil, err
	}
	sellers := map[string]*order.Seller{}
	var stale []refusal.MenuRef
	for i := range cart.Lines {
		line := &cart.Lines[i]
		seller := sellers[line.RestaurantID]
		if seller == nil {
			var err error
			if seller, err = t.seller(line.RestaurantID, i); err != nil {
				return nil, err
			}
			sellers[line.RestaurantID] = seller
		}
		if line.MenuVersion != 0 {
			stale = noteIfStale(stale, seller.Restaurant, line.MenuVersion)
		}
	}
	if err := refuseStale(stale); err != nil {
		return nil, err
	}
	// Last, since a menu may have to be read from the disk.
	for id, seller := range sellers {
		seller.Menu = t.Menu(id, seller.Restaurant.MenuVersion)
	}
	return sellers, nil
}

func (t *txn) seller(id string, line int) (*order.Seller, error) {
	field := func() string { return fmt.Sprintf("items[%d].restaurantId", line) }
	restaurant := t.Restaurant(id)
	reach := t.Survey.reach(id)
	switch city := catalog.CityOf(id); {
	case city != "" && city != t.City().ID:
		return nil, refusal.New(refusal.OutOfZone, "%s: %q is not in %s, where the address is", field(), id, t.City().ID)
	case restaurant == nil || reach == nil:
		return nil, NoRestaurant(field(), id)
	case !reach.Delivers:
		return nil, refusal.New(refusal.OutOfZone, "address: %s does not deliver there", id)
	case restaurant.MenuVersion == 0:
		return nil, refusal.New(refusal.UnknownItem, "%s: %s has no menu yet", field(), id)
	}
	seller := &order.Seller{Restaurant: restaurant, Meters: reach.Meters, SurgePercent: reach.SurgePercent}
	if t.Survey.StartAt <= t.now {
		seller.BusySeconds = t.BusySeconds(restaurant, t.now)
	}
	return seller, nil
}

func noteIfStale(stale []refusal.MenuRef, restaurant *catalog.Restaurant, version int) []refusal.MenuRef {
	current := refusal.MenuRef{RestaurantID: restaurant.ID, Version: restaurant.MenuVersion}
	if version == current.Version || slices.Contains(stale, current) {
		return stale
	}
	return append(stale, current)
}

func refuseStale(stale []refusal.MenuRef) error {
	if len(stale) == 0 {
		return nil
	}
	refused := refusal.New(refusal.StaleMenu, "menuVersion: the menu of %s is now version %d", stale[0].RestaurantID, stale[0].Version)
	refused.Menus = stale
	return refused
}

// Place makes an order of a stored quote or, if Cart is set, of a quote made on the spot.
type Place struct {
	QuoteID  order.ID    `msg:"1,omitempty"`
	Cart     *order.Cart `msg:"2,omitempty"`
	MethodID string      `msg:"3,omitempty"`
	SaveCard bool        `msg:"4,omitempty"`
}

func (c *Place) check() error {
	var checker refusal.Checker
	if checker.Text("paymentMethodId", c.MethodID, maxProviderID); checker.Err() != nil || c.Cart == nil {
		return checker.Err()
	}
	return c.Cart.Check()
}

func (c *Place) apply(t *txn) error {
	var quote *order.Quote
	var err error
	if c.Cart != nil {
		quote, err = t.quote(c.Cart, nil)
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
	if c.MethodID == "" && quote.Plan.ShareOf(quote.Members()[0].Number).Total > 0 {
		return refusal.New(refusal.InvalidRequest, "paymentMethodId: is required")
	}
	paymentBy := func(customerID string) order.Payment {
		if customerID == t.Actor.ID {
			return t.paymentBy(customerID, c.MethodID, c.SaveCard)
		}
		guest := group.MemberOf(customerID)
		return t.paymentBy(customerID, guest.MethodID, guest.SaveCard)
	}
	forecast := func(seq int) order.Forecast { return t.forecast(&quote.Plan.Parts[seq-1]) }
	change := t.orders.add(quote.ID, order.Place(quote, forecast, paymentBy, len(t.rules), t.settingOf(len(t.rules), t.now)))
	t.outcome.PlacedID, t.outcome.Placed = quote.ID, change.Order
	return t.useCoupon(change.Order)
}

// takeQuote uses up a stored quote. Its id becomes the order's, so it makes one order at most.
func (t *txn) takeQuote(id order.ID) (*order.Quote, error) {
	quote := t.Quote(id)
	switch {
	case quote == nil || quote.CustomerID != t.Actor.ID:
		return nil, t.whyNoQuote(id)
	case t.now >= quote.ExpiresAt:
		return nil, refusal.New(refusal.QuoteExpired, "quoteId: the quote expired at %s", quote.ExpiresAt)
	}
	t.later(func() {
		t.store.Delete(store.Quotes, numberKey(id))
		t.sweeps.Delete(sweepOf(quote))
	})
	return quote, t.checkOrderable(quote)
}

func (t *txn) whyNoQuote(id order.ID) error {
	switch placed := t.Order(id); {
	case placed != nil && placed.Quote.CustomerID == t.Actor.ID:
		refused := refusal.New(refusal.QuoteUsed, "quoteId: the quote has already become order %s", id)
		refused.OrderID = id.String()
		return refused
	case id.CityNumber() == t.City().Number && id >= t.meta.FirstID && id <= t.meta.SweptID:
		// Ids are in time order, so a swept quote needs no record. Somebody else's order of
		// that age gets the same answer, which does not give away that it exists.
		return refusal.New(refusal.QuoteExpired, "quoteId: the quote has expired")
	default:
		return refusal.New(refusal.NotFound, "quoteId: there is no quote %s", id)
	}
}

// asPlaced is an order as its placement left it, but for the cards, which no reply shows.
func (s *State) asPlaced(id order.ID) *order.Order {
	o := s.Order(id)
	forecast := func(seq int) order.Forecast { return o.Child(seq).Forecast }
	change := order.Place(o.Quote, forecast, func(string) order.Payment { return order.Payment{} }, o.RulesVersion, s.settingOf(o.RulesVersion, o.PlacedAt))
	change.Finish()
	return change.Order
}
