package command

import (
	"cmp"
	"fmt"
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// MakeQuote prices and splits a cart, and keeps the result for a while.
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
	t.AddQuote(quote)
	// The reply has no address, so the receipt need not keep one.
	reply := *quote
	reply.Address = order.Address{}
	t.outcome.Quote = &reply
	return nil
}

func (t *txn) makeQuote(cart *order.Cart, party *order.GroupAtQuote) (*order.Quote, error) {
	sellers, err := t.sellersOf(cart)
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
	if party != nil {
		quote.ShareOut()
	}
	return quote, cmp.Or(t.checkOrderable(quote), t.checkMinimums(&plan))
}

// sellersOf finds each of a cart's restaurants with its menu. It refuses the cart
// unless they all deliver to its address, and still have the menus that it names.
func (t *txn) sellersOf(cart *order.Cart) (map[string]*order.Seller, error) {
	if err := cmp.Or(t.checkInCity(), t.checkRestaurantCount(cart)); err != nil {
		return nil, err
	}
	sellers := map[string]*order.Seller{}
	var stale []refusal.MenuRef
	for i := range cart.Lines {
		line := &cart.Lines[i]
		seller := sellers[line.RestaurantID]
		if seller == nil {
			var err error
			seller, err = t.seller(line.RestaurantID, i)
			if err != nil {
				return nil, err
			}
			sellers[line.RestaurantID] = seller
		}
		if line.MenuVersion != 0 {
			stale = appendIfStale(stale, seller.Restaurant, line.MenuVersion)
		}
	}
	if err := refuseStale(stale); err != nil {
		return nil, err
	}
	// The menus come last, since one may have to be read from the disk.
	for id, seller := range sellers {
		seller.Menu = t.Menu(id, seller.Restaurant.MenuVersion)
	}
	return sellers, nil
}

// seller finds the restaurant that a cart's line names.
func (t *txn) seller(id string, line int) (*order.Seller, error) {
	field := func() string { return fmt.Sprintf("items[%d].restaurantId", line) }
	restaurant := t.Restaurant(id)
	reach := t.Survey.reach(id)
	switch city := catalog.CityOf(id); {
	case city != "" && city != t.City().ID:
		return nil, refusal.New(refusal.OutOfZone, "%s: %q is not in %s, where the address is", field(), id, t.City().ID)
	case restaurant == nil || reach == nil:
		return nil, state.NoRestaurant(field(), id)
	case !reach.Delivers:
		return nil, refusal.New(refusal.OutOfZone, "address: %s does not deliver there", id)
	case restaurant.MenuVersion == 0:
		return nil, refusal.New(refusal.UnknownItem, "%s: %s has no menu yet", field(), id)
	}
	seller := &order.Seller{Restaurant: restaurant, Meters: reach.Meters, SurgePercent: reach.SurgePercent}
	if t.Survey.StartAt <= t.Now() {
		seller.BusySeconds = t.BusySeconds(restaurant, t.Now())
	}
	return seller, nil
}

// appendIfStale lists a restaurant's current menu, once, if version is not that one.
func appendIfStale(stale []refusal.MenuRef, restaurant *catalog.Restaurant, version int) []refusal.MenuRef {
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
	first := stale[0]
	refused := refusal.New(refusal.StaleMenu, "menuVersion: the menu of %s is now version %d", first.RestaurantID, first.Version)
	refused.Menus = stale
	return refused
}
