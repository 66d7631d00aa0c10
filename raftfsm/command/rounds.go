package command

import (
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// Round is what the planner wants after one round of planning. Each part of it that no longer holds is left out.
type Round struct {
	Proposals   []state.Proposal `msg:"1"`
	Outlooks    []EstimateUpdate `msg:"2"`
	Suggestions []Suggestion     `msg:"3"`
}

var _ = register[Round](12)

// EstimateUpdate is when the planner expects a child to be picked up, and how long its ride will take. It updates the estimate.
type EstimateUpdate struct {
	Drop   state.Drop   `msg:"1"`
	Pickup logtime.Time `msg:"2"`
}

// Suggestion is a restaurant at which an idle courier might wait.
type Suggestion struct {
	CourierID     string `msg:"1"`
	RestaurantID  string `msg:"2"`
	TravelSeconds int64  `msg:"3"`
}

func (*Round) check() error { return nil }

func (c *Round) apply(t *txn) error {
	for _, outlook := range c.Outlooks {
		t.applyPart(func(t *txn) { t.noteOutlook(outlook) })
	}
	lastOfferID := t.LastOfferID()
	for i := range c.Proposals {
		t.applyPart(func(t *txn) {
			if t.canOffer(&c.Proposals[i]) {
				lastOfferID++
				t.makeOffer(lastOfferID, &c.Proposals[i])
			}
		})
	}
	t.SetLastOfferID(lastOfferID)
	for _, suggestion := range c.Suggestions {
		t.applyPart(func(t *txn) { t.suggest(suggestion) })
	}
	return nil
}

func (t *txn) noteOutlook(outlook EstimateUpdate) {
	id := outlook.Drop.Child
	if !t.IsActive(id.Order) {
		return
	}
	// A child that the order does not have is the planner's bug. This panics on it before
	// the order has been touched, so that the order is not set aside.
	_ = t.StoredOrder(id.Order).Child(id.Seq)
	t.EditOrder(id.Order).Replan(id.Seq, outlook.Pickup, outlook.Drop.Ride)
	t.Wake(state.Topic{Order: id.Order})
}

func (t *txn) suggest(suggestion Suggestion) {
	courier := t.EditCourier(suggestion.CourierID)
	if courier == nil || !courier.IsFree() {
		return
	}
	courier.WaitAt = suggestion.RestaurantID
	courier.Next = state.NextFree{
		At:       t.Now().Plus(suggestion.TravelSeconds),
		Location: t.Restaurant(suggestion.RestaurantID).Profile.Location,
	}
	t.wakeCourier(courier.ID)
}

// canOffer tells whether a proposal still holds: its trip has all of its courier's jobs, adds
// at least one child that needs a courier, has nothing else, and can be carried together, with its cash.
func (t *txn) canOffer(proposal *state.Proposal) bool {
	courier := t.EditCourier(proposal.CourierID)
	if courier == nil || courier.Offer != nil || !courier.Access.GetsWork() {
		return false
	}
	var children []order.ChildID
	added := 0
	for _, drop := range proposal.Drops {
		id := drop.Child
		if !t.IsActive(id.Order) || id.Seq > len(t.StoredOrder(id.Order).Children) || slices.Contains(children, id) {
			return false
		}
		children = append(children, id)
		child := t.EditOrder(id.Order).Order.Child(id.Seq)
		if child.NeedsCourier() {
			added++
		} else if !slices.Contains(courier.Jobs, id) {
			return false
		}
	}
	return added > 0 && len(children) == added+len(courier.Jobs) && t.canBundle(courier, children) && t.withinCashLimit(courier, children)
}

// canBundle tells whether children wait at one restaurant, and fit in a courier's bag together.
func (t *txn) canBundle(courier *state.Courier, children []order.ChildID) bool {
	t.NoteWorkingOn(children[0].Order)
	first := t.Order(children[0].Order).Part(children[0].Seq)
	cityRules := t.Rules()
	var cargo order.Cargo
	for _, id := range children {
		t.NoteWorkingOn(id.Order)
		o := t.Order(id.Order)
		part := o.Part(id.Seq)
		var fits bool
		cargo, fits = cargo.With(order.CargoOf(part.Load, cityRules), courier.CapacityUnder(cityRules), cityRules)
		if !fits || part.RestaurantID != first.RestaurantID || !o.Child(id.Seq).InKitchen() {
			return false
		}
	}
	return true
}
