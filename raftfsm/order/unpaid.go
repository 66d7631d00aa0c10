package order

import (
	"slices"

	"tiffin/raftfsm/logtime"
)

// Why an order was not left to wait for 3-D Secure.
const (
	ReasonSuperseded = "payment_superseded"
	ReasonOverShare  = "at_capacity"
)

// WaitsForCustomer tells whether the order cannot reach its kitchens until a payer has passed 3-D Secure.
func (o *Order) WaitsForCustomer() bool {
	needsAction := func(p Payment) bool { return p.Intent.Hold == HoldNeedsAction && o.OwedBy(p.Payer) > 0 }
	return o.awaitsPayment() && slices.ContainsFunc(o.Payments, needsAction)
}

// MayJustHaveBeenAuthorised tells whether the provider or the customer's app has said that a waiting
// payment has changed, and the look-up that will show how has yet to be answered.
func (o *Order) MayJustHaveBeenAuthorised() bool {
	return slices.ContainsFunc(o.Payments, func(p Payment) bool { return p.Intent.Hold == HoldNeedsAction && p.Prompted })
}

// PaymentStartsAt is when the order's cards are, or were, first asked.
func (o *Order) PaymentStartsAt() logtime.Time { return max(o.PlacedAt, o.Quote.StartAt) }

// LiveRestaurantIDs lists the restaurant of each child that has yet to end.
func (o *Order) LiveRestaurantIDs() (ids []string) {
	for id, child := range o.All {
		if child.State.Live() {
			ids = append(ids, o.Part(id.Seq).RestaurantID)
		}
	}
	return ids
}

// Supersede cancels an unpaid order in favour of a later one of the same customer.
// Its holds are voided, including one that has been authorised unknown to the cell.
func (c *Change) Supersede() {
	c.Expire()
	c.moveAll(supersede)
}

// TurnAway is Supersede for an order that takes too much of a kitchen even without its customer's later ones.
func (c *Change) TurnAway() {
	c.Expire()
	c.moveAll(turnAway)
}
