package command

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// An order takes its place in a kitchen or a slot, and its use of a coupon, before it is paid for, so that
// nothing is oversold. This file bounds how much of those one customer can hold without paying.

// togetherSeconds is about how long an order keeps its place. Two that start further apart do not meet in a kitchen.
const togetherSeconds = 3600

// isOverShare tells whether a customer who has so many of a kitchen's or a slot's places has more than half, rounded up.
func isOverShare(held, places int64) bool { return places != 0 && held > (places+1)/2 }

// crowdedKitchen returns a restaurant at which an unpaid order would take its customer over their share, or "" if
// there is none. restaurantIDs has one entry for each of its children, and others are the customer's other unpaid orders.
func (t *txn) crowdedKitchen(quote *order.Quote, restaurantIDs []string, others []*order.Order) string {
	for _, id := range restaurantIDs {
		profile := &t.Restaurant(id).Profile
		slotPlaces := cmp.Or(profile.SlotCapacity, profile.MaxActiveOrders)
		if slotPlaces == 0 {
			continue
		}
		inKitchen, inSlot := occurrences(restaurantIDs, id), int64(1)
		for _, other := range others {
			children := occurrences(other.LiveRestaurantIDs(), id)
			if t.startTogether(quote, other) {
				inKitchen += children
			}
			if children > 0 && t.shareSlot(quote, other) {
				inSlot++
			}
		}
		if isOverShare(inKitchen, profile.MaxActiveOrders) || isOverShare(inSlot, slotPlaces) {
			return id
		}
	}
	return ""
}

func occurrences(ids []string, wanted string) (count int64) {
	for _, id := range ids {
		if id == wanted {
			count++
		}
	}
	return count
}

// startTogether takes an order that has already started to start now.
func (t *txn) startTogether(quote *order.Quote, other *order.Order) bool {
	one, another := max(quote.StartAt, t.Now()), max(other.StartAt, t.Now())
	return max(one, another) <= min(one, another).Plus(togetherSeconds)
}

func (t *txn) shareSlot(quote *order.Quote, other *order.Order) bool {
	at := other.Quote.DeliverAt
	start, end := quote.SlotBounds(t.Rules())
	return quote.DeliverAt != 0 && start <= at && at < end
}

// checkShare refuses a cash order or a scheduled one that would take its customer over their share of a kitchen.
func (t *txn) checkShare(quote *order.Quote, code refusal.Code, field string) error {
	var restaurantIDs []string
	for i := range quote.Plan.Parts {
		restaurantIDs = append(restaurantIDs, quote.Plan.Parts[i].RestaurantID)
	}
	others := slices.AppendSeq(t.Promised(quote.CustomerID), t.WaitingForCustomer(quote.CustomerID))
	if id := t.crowdedKitchen(quote, restaurantIDs, others); id != "" {
		return refusal.New(code, "%s: %s keeps at most half of its places for orders that you have yet to pay for", field, id)
	}
	return nil
}

// checkScheduledShare refuses a scheduled order whose customer already has their share of something scarce.
// It refuses the later order and cancels no earlier one, since a customer may be counting on each of those.
func (t *txn) checkScheduledShare(quote *order.Quote) error {
	if t.Version() == state.Version1 || quote.StartAt <= t.Now() {
		return nil
	}
	if t.sharesLimitedCoupon(quote, slices.Collect(t.WaitingToStart(quote.CustomerID))) {
		return refusal.New(refusal.CouponExhausted,
			"coupon: you have a scheduled order with %s, and may schedule another once it starts", quote.Plan.Coupon)
	}
	return t.checkShare(quote, refusal.AtCapacity, "deliverAt")
}

func (t *txn) sharesLimitedCoupon(quote *order.Quote, others []*order.Order) bool {
	code := quote.Plan.Coupon
	hasIt := func(other *order.Order) bool { return other.Quote.Plan.Coupon == code }
	return code != "" && t.Coupon(code).Terms.MaxUses != 0 && slices.ContainsFunc(others, hasIt)
}

// supersedeUnpaid runs when the provider has just said that an order waits for its customer. Of that customer's
// waiting orders it keeps the latest that are within their limits, and cancels the others.
//
// It spares an order that may just have been authorised. That order's look-up either pays for it or brings it here.
func (t *txn) supersedeUnpaid(answered *order.Order) {
	if t.Version() == state.Version1 || !answered.WaitsForCustomer() {
		return
	}
	// The index may still have the answered order as it was before its start.
	promised := slices.DeleteFunc(t.Promised(answered.Quote.CustomerID), func(o *order.Order) bool { return o.ID() == answered.ID() })
	var kept []*order.Order
	for _, o := range t.waitingWith(answered) {
		t.NoteWorkingOn(o.ID())
		fitsBeside := func(others []*order.Order) bool {
			return t.crowdedKitchen(o.Quote, o.LiveRestaurantIDs(), others) == ""
		}
		hasRoom := int64(len(kept)) < t.Rules().MaxUnpaidOrders && !t.sharesLimitedCoupon(o.Quote, kept)
		switch {
		case hasRoom && fitsBeside(slices.Concat(promised, kept)):
			kept = append(kept, o)
		case o != answered && o.MayJustHaveBeenAuthorised():
		case fitsBeside(promised):
			t.EditOrder(o.ID()).Supersede()
		default:
			t.EditOrder(o.ID()).TurnAway()
		}
	}
}

// waitingWith returns an order that is being changed, with the other waiting orders of its customer, the latest first.
// It keeps an apply short by leaving out the oldest of very many, which have their turn at their own next look-up.
func (t *txn) waitingWith(answered *order.Order) []*order.Order {
	waiting := []*order.Order{answered}
	for o := range t.WaitingForCustomer(answered.Quote.CustomerID) {
		if o.ID() != answered.ID() {
			waiting = append(waiting, o)
		}
		if int64(len(waiting)) == t.Rules().MaxUnpaidOrders+OrdersPerTick {
			break
		}
	}
	slices.SortFunc(waiting, func(a, b *order.Order) int {
		return cmp.Or(cmp.Compare(b.PaymentStartsAt(), a.PaymentStartsAt()), cmp.Compare(b.ID(), a.ID()))
	})
	return waiting
}
