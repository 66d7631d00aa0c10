package command

import (
	"cmp"
	"fmt"
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// A cell of version 1 prices a cart in the apply, as the first release does. Change nothing in this file.

// planInVersion1 splits and prices a cart. party is nil unless the cart is a group's.
func (t *txn) planInVersion1(cart *order.Cart, party *order.GroupAtQuote) (order.Plan, error) {
	notSurveyed := func(line order.CartLine) bool { return t.Survey.Reach(line.RestaurantID) == nil }
	if party != nil && slices.ContainsFunc(cart.Lines, notSurveyed) {
		return order.Plan{}, refusal.New(refusal.WrongState, "id: the group's cart changed while it was being priced; ask again")
	}
	sellers, err := t.sellersInVersion1(cart)
	if err != nil {
		return order.Plan{}, err
	}
	coupon := t.CouponTerms(cart.Coupon)
	if err := cmp.Or(t.checkCoupon(cart), cart.CheckCovered(coupon)); err != nil {
		return order.Plan{}, err
	}
	plan, err := order.NewPlanInVersion1(cart, sellers, coupon, t.Rules())
	if err == nil && party != nil {
		plan.ShareOut(party)
	}
	return plan, err
}

// subtotalInVersion1 prices one member's lines, and checks that they can be had at a time.
func (t *txn) subtotalInVersion1(cart *order.Cart, at logtime.Time) (int64, error) {
	plan, err := t.planInVersion1(cart, nil)
	if err != nil {
		return 0, err
	}
	for i := range plan.Parts {
		part := &plan.Parts[i]
		if err := t.checkServing(t.Restaurant(part.RestaurantID), part, at); err != nil {
			return 0, err
		}
	}
	return plan.Sums().Subtotal, nil
}

// sellersInVersion1 finds each of a cart's restaurants with its menu. It refuses the cart
// unless they all deliver to its address, and still have the menus that it names.
func (t *txn) sellersInVersion1(cart *order.Cart) (map[string]*order.Seller, error) {
	if err := cmp.Or(t.checkInCity(), cart.CheckRestaurantCount(t.Rules().MaxChildren)); err != nil {
		return nil, err
	}
	sellers := map[string]*order.Seller{}
	var stale refusal.StaleMenus
	for i := range cart.Lines {
		line := &cart.Lines[i]
		seller := sellers[line.RestaurantID]
		if seller == nil {
			var err error
			seller, err = t.sellerInVersion1(line.RestaurantID, i)
			if err != nil {
				return nil, err
			}
			sellers[line.RestaurantID] = seller
		}
		if line.MenuVersion != 0 {
			stale.Compare(line.RestaurantID, line.MenuVersion, seller.Restaurant.MenuVersion)
		}
	}
	if err := stale.Err(); err != nil {
		return nil, err
	}
	// The menus come last, since one may have to be read from the disk.
	for id, seller := range sellers {
		seller.Menu = t.Menu(id, seller.Restaurant.MenuVersion)
	}
	return sellers, nil
}

// sellerInVersion1 finds the restaurant that a cart's line names.
func (t *txn) sellerInVersion1(id string, line int) (*order.Seller, error) {
	field := func() string { return fmt.Sprintf("items[%d].restaurantId", line) }
	restaurant := t.Restaurant(id)
	reach := t.Survey.Reach(id)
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
