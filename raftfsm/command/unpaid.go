package command

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// An order takes its place in a kitchen or a slot, and its use of a coupon, before it is paid for, so that
// nothing is oversold. This file bounds how much of those one customer can hold without paying.

// maxScheduledTogether is how many of a customer's scheduled orders may wait in one limited slot, or start
// together in one capped kitchen. It leaves room for an order and for something that was forgotten.
const maxScheduledTogether = 2

// scarce is one thing of which there is only so much: a capped kitchen, a limited slot of one, or a limited coupon.
type scarce struct {
	restaurantID string
	slot         logtime.Time
	coupon       string
}

func (t *txn) scarceHeldBy(o *order.Order) (held []scarce) {
	for _, id := range o.LiveRestaurantIDs() {
		switch profile := &t.Restaurant(id).Profile; {
		case profile.MaxActiveOrders != 0:
			held = append(held, scarce{restaurantID: id})
		case profile.SlotCapacity != 0 && o.Quote.DeliverAt != 0:
			held = append(held, scarce{restaurantID: id, slot: o.Quote.Slot})
		}
	}
	if code := o.Quote.Plan.Coupon; t.isLimitedCoupon(code) {
		held = append(held, scarce{coupon: code})
	}
	return held
}

func (t *txn) isLimitedCoupon(code string) bool {
	return code != "" && t.Coupon(code).Terms.MaxUses != 0
}

// supersedeUnpaid runs when the provider has just said that an order waits for its customer. Of that customer's
// waiting orders it keeps the latest for each scarce thing, and MaxUnpaidOrders in all, and cancels the others.
//
// It spares an order that may just have been authorised. That order's look-up either pays for it or brings it here.
func (t *txn) supersedeUnpaid(answered *order.Order) {
	if t.Version() == state.Version1 || !answered.WaitsForCustomer() {
		return
	}
	taken := map[scarce]bool{}
	var kept int64
	for _, o := range t.waitingWith(answered) {
		t.NoteWorkingOn(o.ID())
		held := t.scarceHeldBy(o)
		fits := kept < t.Rules().MaxUnpaidOrders && !slices.ContainsFunc(held, func(thing scarce) bool { return taken[thing] })
		switch {
		case fits:
			kept++
			for _, thing := range held {
				taken[thing] = true
			}
		case o == answered || !o.MayJustHaveBeenAuthorised():
			t.EditOrder(o.ID()).Supersede()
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

// checkScheduledShare refuses a scheduled order whose customer already has their share of something scarce in others.
// It refuses the later order and cancels no earlier one, since a customer may be counting on each of those.
func (t *txn) checkScheduledShare(quote *order.Quote) error {
	if t.Version() == state.Version1 || quote.StartAt <= t.Now() {
		return nil
	}
	others := slices.Collect(t.WaitingToStart(quote.CustomerID))
	code := quote.Plan.Coupon
	if t.isLimitedCoupon(code) && slices.ContainsFunc(others, func(o *order.Order) bool { return o.Quote.Plan.Coupon == code }) {
		return refusal.New(refusal.CouponExhausted, "coupon: you have a scheduled order with %s, and may schedule another once it starts", code)
	}
	for i := range quote.Plan.Parts {
		id := quote.Plan.Parts[i].RestaurantID
		if t.hasShareAt(id, quote, others) {
			return refusal.New(refusal.AtCapacity, "deliverAt: you have %d scheduled orders from %s for about that time, which is the limit",
				maxScheduledTogether, id)
		}
	}
	return nil
}

// hasShareAt tells whether other scheduled orders already hold all that one customer may of a quote's slot or kitchen.
func (t *txn) hasShareAt(restaurantID string, quote *order.Quote, others []*order.Order) bool {
	var inSlot, startingTogether int
	slotEnd := quote.Slot.Plus(t.Rules().SlotSeconds)
	for _, o := range others {
		if !slices.Contains(o.LiveRestaurantIDs(), restaurantID) {
			continue
		}
		if quote.Slot <= o.Quote.DeliverAt && o.Quote.DeliverAt < slotEnd {
			inSlot++
		}
		// Both would then count against the kitchen's cap at once.
		if state.StartsSoon(max(o.StartAt, quote.StartAt), min(o.StartAt, quote.StartAt)) {
			startingTogether++
		}
	}
	profile := &t.Restaurant(restaurantID).Profile
	isCapped := profile.MaxActiveOrders != 0
	hasSlots := isCapped || profile.SlotCapacity != 0
	return hasSlots && inSlot >= maxScheduledTogether || isCapped && startingTogether >= maxScheduledTogether
}
