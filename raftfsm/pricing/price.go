package pricing

import (
	"errors"
	"fmt"
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// Price prices the cart with a survey's distances and surge. It returns nil if there is nothing for the leader to price.
// A refusal is a result like any other, and goes through the log, so that a repeated request still gets its first answer.
func (in *Inputs) Price(survey *command.Survey) *command.Pricing {
	if in.rules == nil || len(in.Cart.Lines) == 0 {
		return nil
	}
	priced := &command.Pricing{Basis: in.basis()}
	plan, err := in.plan(survey)
	switch {
	case err != nil:
		priced.Refusal, _ = errors.AsType[*refusal.Error](err)
	case in.subtotalOnly:
		priced.Subtotal = plan.Sums().Subtotal
	default:
		priced.Plan = &plan
	}
	return priced
}

func (in *Inputs) basis() command.Basis {
	basis := command.Basis{RulesVersion: in.rulesVersion, Coupon: in.coupon}
	for i := range in.sellers {
		restaurant := in.sellers[i].Restaurant
		basis.Menus = append(basis.Menus, refusal.MenuRef{RestaurantID: restaurant.ID, Version: restaurant.MenuVersion})
	}
	if in.group != nil {
		basis.GroupVersion = in.group.Version
	}
	return basis
}

// plan fails only with a *refusal.Error.
func (in *Inputs) plan(survey *command.Survey) (order.Plan, error) {
	sellers, err := in.sellersByID(survey)
	if err != nil {
		return order.Plan{}, err
	}
	if err := in.Cart.CheckCovered(in.coupon); err != nil {
		return order.Plan{}, err
	}
	plan, err := order.NewPlan(in.Cart, sellers, in.coupon, in.rules)
	if err == nil && in.group != nil {
		plan.ShareOut(in.group.AtQuote())
	}
	return plan, err
}

// sellersByID refuses the cart unless its restaurants all deliver to its address, and still have the menus that it names.
func (in *Inputs) sellersByID(survey *command.Survey) (map[string]*order.Seller, error) {
	if err := in.Cart.CheckRestaurantCount(in.rules.MaxChildren); err != nil {
		return nil, err
	}
	sellers := map[string]*order.Seller{}
	var stale refusal.StaleMenus
	for i := range in.Cart.Lines {
		line := &in.Cart.Lines[i]
		id := line.RestaurantID
		if sellers[id] == nil {
			seller, err := in.seller(id, i, survey)
			if err != nil {
				return nil, err
			}
			sellers[id] = seller
		}
		if line.MenuVersion != 0 {
			stale.Compare(id, line.MenuVersion, sellers[id].Restaurant.MenuVersion)
		}
	}
	return sellers, stale.Err()
}

// seller finds the restaurant that a cart's line names.
func (in *Inputs) seller(id string, line int, survey *command.Survey) (*order.Seller, error) {
	field := func() string { return fmt.Sprintf("items[%d].restaurantId", line) }
	i := slices.IndexFunc(in.sellers, func(seller order.Seller) bool { return seller.Restaurant.ID == id })
	reach := survey.Reach(id)
	switch city := catalog.CityOf(id); {
	case city != "" && city != in.cityID:
		return nil, refusal.New(refusal.OutOfZone, "%s: %q is not in %s, where the address is", field(), id, in.cityID)
	case i < 0 || reach == nil:
		return nil, state.NoRestaurant(field(), id)
	case !reach.Delivers:
		return nil, refusal.New(refusal.OutOfZone, "address: %s does not deliver there", id)
	case in.sellers[i].Menu == nil:
		return nil, refusal.New(refusal.UnknownItem, "%s: %s has no menu yet", field(), id)
	}
	seller := in.sellers[i]
	seller.Meters = reach.Meters
	seller.SurgePercent = reach.SurgePercent
	if survey.StartAt > in.now { // how busy a kitchen is now says nothing about later
		seller.BusySeconds = 0
	}
	return &seller, nil
}
