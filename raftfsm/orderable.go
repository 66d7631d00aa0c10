package raftfsm

import (
	"fmt"
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// Survey is what the leader measured about a cart. Geometry rests on floating point, local
// time on a host's zone files and surge on couriers' positions, so an apply is told the results.
type Survey struct {
	InCity  bool    `msg:"1,omitempty"`
	Reaches []Reach `msg:"2"`

	// For a scheduled order: when it must start, and when its slot does.
	StartAt logtime.Time `msg:"3,omitempty"`
	Slot    logtime.Time `msg:"4,omitempty"`

	Invitation string `msg:"5,omitempty"` // random, for a group that needs a new one

	CourierSeconds int64 `msg:"6,omitempty"` // to the restaurant, for a courier whom support has named

	WallClock logtime.Time `msg:"7,omitempty"` // by which tokens are dated
}

// Reach is how one restaurant stands to an address, at the order's time.
type Reach struct {
	RestaurantID string `msg:"1"`
	Delivers     bool   `msg:"2"`
	Meters       int64  `msg:"3"`
	Closed       bool   `msg:"4,omitempty"`
	SurgePercent int64  `msg:"5,omitempty"`
	RoadSeconds  int64  `msg:"6,omitempty"` // if the maps provider has said
	Shortage     int64  `msg:"7,omitempty"` // as in a forecast
}

// reach is nil for a restaurant that was not surveyed.
func (s *Survey) reach(restaurantID string) *Reach {
	if i := slices.IndexFunc(s.Reaches, func(reach Reach) bool { return reach.RestaurantID == restaurantID }); i >= 0 {
		return &s.Reaches[i]
	}
	return nil
}

// checkOrderable refuses a quote that its restaurants or the provider cannot take. It runs at the quote and again at placement.
func (t *txn) checkOrderable(quote *order.Quote) error {
	plan := &quote.Plan
	var stale []refusal.MenuRef
	for i := range plan.Parts {
		stale = noteIfStale(stale, t.Restaurant(plan.Parts[i].RestaurantID), plan.Parts[i].MenuVersion)
	}
	if err := refuseStale(stale); err != nil {
		return err
	}
	if err := t.checkDeliverAt(quote.DeliverAt); err != nil {
		return err
	}
	if most := t.Rules().MaxPlansPerCustomer; quote.StartAt > t.now && t.scheduledBy[quote.CustomerID] >= most {
		return refusal.New(refusal.AtCapacity, "deliverAt: a customer may have %d scheduled orders waiting", most)
	}
	for i := range plan.Parts {
		restaurant := t.Restaurant(plan.Parts[i].RestaurantID)
		if err := t.checkServing(restaurant, &plan.Parts[i], max(quote.StartAt, t.now)); err != nil {
			return err
		}
		if err := t.checkRoom(restaurant, quote); err != nil {
			return err
		}
	}
	for _, member := range quote.Members() {
		if total, terms := plan.ShareOf(member.Number).Total, t.meta.Terms; total > 0 && terms.Chargeable(total) == 0 {
			what := "the total"
			if quote.Party != nil {
				what = fmt.Sprintf("the share of member %d", member.Number)
			}
			return refusal.New(refusal.BelowMinimum, "items: %s is %d, and the payment provider's minimum is %d", what, total, terms.Minimum)
		}
	}
	return nil
}

func (t *txn) checkInCity() error {
	if !t.Survey.InCity {
		return refusal.New(refusal.OutOfZone, "address: it lies outside the city %s", t.City().ID)
	}
	return nil
}

func (t *txn) checkShops(cart *order.Cart) error {
	if shops, most := len(cart.RestaurantIDs()), t.Rules().MaxChildren; int64(shops) > most {
		return refusal.New(refusal.TooManyChildren, "items: the cart names %d restaurants, and an order has at most %d deliveries", shops, most)
	}
	return nil
}

func (t *txn) checkDeliverAt(deliverAt logtime.Time) error {
	switch ahead := t.Rules().ScheduleAheadSeconds; {
	case deliverAt == 0:
	case deliverAt <= t.now:
		return refusal.New(refusal.InvalidRequest, "deliverAt: %s has passed", deliverAt)
	case deliverAt > t.now.Plus(ahead):
		return refusal.New(refusal.InvalidRequest, "deliverAt: orders can be scheduled up to %s", t.now.Plus(ahead))
	}
	return nil
}

func (t *txn) checkServing(restaurant *catalog.Restaurant, part *order.Part, at logtime.Time) error {
	switch reach := t.Survey.reach(restaurant.ID); {
	case t.meta.Pause.HoldsAt(at):
		return refusal.New(refusal.Closed, "items: orders are paused in all of %s", t.City().ID)
	case restaurant.Access.Suspended:
		return refusal.New(refusal.Closed, "items: %s takes no orders", restaurant.ID)
	case restaurant.Pause.HoldsAt(at):
		return refusal.New(refusal.Closed, "items: %s has paused its orders", restaurant.ID)
	case reach != nil && reach.Closed && t.Survey.StartAt != 0:
		return refusal.New(refusal.Closed, "deliverAt: %s must take orders when this one starts, at %s, and be open until it arrives; its hours are %q",
			restaurant.ID, t.Survey.StartAt, restaurant.Profile.Hours)
	case reach != nil && reach.Closed:
		return refusal.New(refusal.Closed, "items: %s takes no orders at that time; its hours are %q", restaurant.ID, restaurant.Profile.Hours)
	}
	for _, line := range part.Lines {
		if restaurant.IsSoldOut(line.ItemID, at) {
			return refusal.New(refusal.ItemUnavailable, "items: %s is sold out at %s", line.ItemID, restaurant.ID)
		}
	}
	return nil
}

func (t *txn) checkRoom(restaurant *catalog.Restaurant, quote *order.Quote) error {
	if StartsSoon(quote.StartAt, t.now) && !t.HasRoom(restaurant, quote.Plan.PartsFrom(restaurant.ID), t.now) {
		return refusal.New(refusal.AtCapacity, "items: %s cannot take this order just now; its limit of orders under way is %d", restaurant.ID, restaurant.Profile.MaxActiveOrders)
	}
	if quote.DeliverAt != 0 {
		if free, limited := t.FreeInSlot(restaurant, quote.Slot); limited && free == 0 {
			return refusal.New(refusal.AtCapacity, "deliverAt: %s has no room left in the slot from %s", restaurant.ID, quote.Slot)
		}
	}
	return nil
}

// checkMinimums goes by subtotals, before any coupon.
func (t *txn) checkMinimums(plan *order.Plan) error {
	if subtotal, least := plan.Sums().Subtotal, t.Rules().MinimumOrder; subtotal < least {
		return refusal.New(refusal.BelowMinimum, "items: they come to %d, and the minimum order is %d", subtotal, least)
	}
	subtotals := map[string]int64{}
	for i := range plan.Parts {
		subtotals[plan.Parts[i].RestaurantID] += plan.Parts[i].Sums.Subtotal
	}
	for i := range plan.Parts {
		id := plan.Parts[i].RestaurantID
		if least := t.Restaurant(id).Profile.MinimumOrder; subtotals[id] < least {
			return refusal.New(refusal.BelowMinimum, "items: those from %s come to %d, and its minimum order is %d", id, subtotals[id], least)
		}
	}
	return nil
}
