package command

import (
	"fmt"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// checkOrderable refuses a quote that its restaurants or the payment provider cannot take.
// It runs at the quote, and again at placement.
func (t *txn) checkOrderable(quote *order.Quote) error {
	parts := quote.Plan.Parts
	var stale refusal.StaleMenus
	for i := range parts {
		id := parts[i].RestaurantID
		stale.Compare(id, parts[i].MenuVersion, t.Restaurant(id).MenuVersion)
	}
	if err := stale.Err(); err != nil {
		return err
	}
	if err := t.checkDeliverAt(quote.DeliverAt); err != nil {
		return err
	}
	most := t.Rules().MaxPlansPerCustomer
	if quote.StartAt > t.Now() && t.ScheduledBy(quote.CustomerID) >= most {
		return refusal.New(refusal.AtCapacity, "deliverAt: a customer may have %d scheduled orders waiting", most)
	}
	for i := range parts {
		restaurant := t.Restaurant(parts[i].RestaurantID)
		if err := t.checkServing(restaurant, &parts[i], max(quote.StartAt, t.Now())); err != nil {
			return err
		}
		if err := t.checkRoom(restaurant, quote); err != nil {
			return err
		}
	}
	if err := t.checkScheduledShare(quote); err != nil {
		return err
	}
	return t.checkPayable(quote)
}

// checkChargeable refuses a quote in which somebody's share is too small for the payment provider.
func (t *txn) checkChargeable(quote *order.Quote) error {
	terms := t.Terms()
	for _, member := range quote.Members() {
		total := quote.Plan.ShareOf(member.Number).Total
		if total <= 0 || terms.Chargeable(total) != 0 {
			continue
		}
		what := "the total"
		if quote.Party != nil {
			what = fmt.Sprintf("the share of member %d", member.Number)
		}
		return refusal.New(refusal.BelowMinimum, "items: %s is %d, and the payment provider's minimum is %d",
			what, refusal.Amount(total), refusal.Amount(terms.Minimum))
	}
	return nil
}

func (t *txn) checkInCity() error {
	if !t.Survey.InCity {
		return refusal.New(refusal.OutOfZone, "address: it lies outside the city %s", t.City().ID)
	}
	return nil
}

func (t *txn) checkDeliverAt(deliverAt logtime.Time) error {
	latest := t.Now().Plus(t.Rules().ScheduleAheadSeconds)
	switch {
	case deliverAt == 0: // the order is not scheduled
	case deliverAt <= t.Now():
		return refusal.New(refusal.InvalidRequest, "deliverAt: %s has passed", deliverAt)
	case deliverAt > latest:
		return refusal.New(refusal.InvalidRequest, "deliverAt: orders can be scheduled up to %s", latest)
	}
	return nil
}

// checkServing refuses a part whose restaurant takes no orders at a time, or has sold out of one of its items.
func (t *txn) checkServing(restaurant *catalog.Restaurant, part *order.Part, at logtime.Time) error {
	if err := t.checkOpen(restaurant, at); err != nil {
		return err
	}
	for i := range part.Lines {
		if err := checkInStock(restaurant, part.Lines[i].ItemID, at); err != nil {
			return err
		}
	}
	return nil
}

func checkInStock(restaurant *catalog.Restaurant, itemID string, at logtime.Time) error {
	if restaurant.IsSoldOut(itemID, at) {
		return refusal.New(refusal.ItemUnavailable, "items: %s is sold out at %s", itemID, restaurant.ID)
	}
	return nil
}

func (t *txn) checkOpen(restaurant *catalog.Restaurant, at logtime.Time) error {
	reach := t.Survey.Reach(restaurant.ID)
	isClosed := reach != nil && reach.Closed
	switch {
	case t.CityPause().HoldsAt(at):
		return refusal.New(refusal.Closed, "items: orders are paused in all of %s", t.City().ID)
	case !restaurant.Access.GetsWork():
		return refusal.New(refusal.Closed, "items: %s takes no orders", restaurant.ID)
	case restaurant.Pause.HoldsAt(at):
		return refusal.New(refusal.Closed, "items: %s has paused its orders", restaurant.ID)
	case isClosed && t.Survey.StartAt != 0:
		until := "it has cooked it"
		if t.Version() == state.Version1 {
			until = "it arrives" // A refusal is stored, so its words must be those of the first release.
		}
		return refusal.New(refusal.Closed,
			"deliverAt: %s must take orders when this one starts, at %s, and be open until %s; its hours are %q",
			restaurant.ID, t.Survey.StartAt, until, restaurant.Profile.Hours)
	case isClosed:
		return refusal.New(refusal.Closed, "items: %s takes no orders at that time; its hours are %q",
			restaurant.ID, restaurant.Profile.Hours)
	}
	return nil
}

// checkRoom refuses a quote that would take a restaurant over its cap, or over its limit for a slot.
func (t *txn) checkRoom(restaurant *catalog.Restaurant, quote *order.Quote) error {
	if state.StartsSoon(quote.StartAt, t.Now()) && !t.HasRoom(restaurant, quote.Plan.PartsFrom(restaurant.ID), t.Now()) {
		return refusal.New(refusal.AtCapacity, "items: %s cannot take this order just now; its limit of orders under way is %d",
			restaurant.ID, restaurant.Profile.MaxActiveOrders)
	}
	if quote.DeliverAt == 0 {
		return nil
	}
	start, end := quote.SlotBounds(t.Rules())
	if free, limited := t.FreeInSlot(restaurant, start, end); limited && free == 0 {
		return refusal.New(refusal.AtCapacity, "deliverAt: %s has no room left in the slot from %s", restaurant.ID, quote.Slot)
	}
	return nil
}

// checkMinimums refuses a plan that is below the city's or a restaurant's minimum. It goes by subtotals, before any coupon.
func (t *txn) checkMinimums(plan *order.Plan) error {
	subtotal := plan.Sums().Subtotal
	if least := t.Rules().MinimumOrder; subtotal < least {
		return refusal.New(refusal.BelowMinimum, "items: they come to %d, and the minimum order is %d",
			refusal.Amount(subtotal), refusal.Amount(least))
	}
	subtotals := map[string]int64{}
	for i := range plan.Parts {
		subtotals[plan.Parts[i].RestaurantID] += plan.Parts[i].Sums.Subtotal
	}
	for i := range plan.Parts {
		id := plan.Parts[i].RestaurantID
		if least := t.Restaurant(id).Profile.MinimumOrder; subtotals[id] < least {
			return refusal.New(refusal.BelowMinimum, "items: those from %s come to %d, and its minimum order is %d",
				id, refusal.Amount(subtotals[id]), refusal.Amount(least))
		}
	}
	return nil
}
