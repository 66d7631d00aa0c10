package raftfsm

import (
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// Round is what the planner wants. Each part of it that no longer holds is left out.
type Round struct {
	Proposals   []Proposal   `msg:"1"`
	Outlooks    []Outlook    `msg:"2"`
	Suggestions []Suggestion `msg:"3"`
}

// Proposal is the planner's wish to offer a courier a trip from one restaurant.
type Proposal struct {
	CourierID     string       `msg:"1"`
	Drops         []Drop       `msg:"2"` // in sequence, with those that the courier has already
	TravelSeconds int64        `msg:"3"` // to the restaurant
	Choice        order.Choice `msg:"4"`
}

// Drop is one door of a trip.
type Drop struct {
	Child order.ChildID `msg:"1"`
	Ride  order.Ride    `msg:"2"`
}

// Outlook is how the planner now expects a child to go, for its estimate.
type Outlook struct {
	Drop   Drop         `msg:"1"`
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
		if id := outlook.Drop.Child; t.live[id.Order] != nil {
			t.edit(id.Order).Replan(id.Seq, outlook.Pickup, outlook.Drop.Ride)
			t.wake(Topic{Order: id.Order})
		}
	}
	lastOffer := t.meta.LastOffer
	for i := range c.Proposals {
		if proposal := &c.Proposals[i]; t.holds(proposal) {
			lastOffer++
			t.makeOffer(lastOffer, proposal)
		}
	}
	t.later(func() { t.meta.LastOffer = lastOffer })
	for _, suggestion := range c.Suggestions {
		if courier := t.editCourier(suggestion.CourierID); courier != nil && courier.free() {
			courier.WaitAt = suggestion.RestaurantID
			courier.Next = Whereabouts{At: t.now.Plus(suggestion.TravelSeconds), Location: t.Restaurant(suggestion.RestaurantID).Profile.Location}
			t.wake(Topic{Party: order.Actor{Role: order.Courier, ID: courier.ID}})
		}
	}
	return nil
}

// wake tells a stream of a change that is no event.
func (t *txn) wake(topic Topic) {
	t.later(func() { t.changes.Topics = append(t.changes.Topics, topic) })
}

// holds tells whether a trip is all of its courier's jobs and more that need one, and can be carried.
func (t *txn) holds(proposal *Proposal) bool {
	courier := t.editCourier(proposal.CourierID)
	if courier == nil || courier.Offer != nil || courier.Access.Suspended {
		return false
	}
	var children []order.ChildID
	added := 0
	for _, drop := range proposal.Drops {
		id := drop.Child
		if t.live[id.Order] == nil || id.Seq > len(t.live[id.Order].Children) || slices.Contains(children, id) {
			return false
		}
		if children = append(children, id); t.edit(id.Order).Order.Child(id.Seq).NeedsCourier() {
			added++
		} else if !slices.Contains(courier.Jobs, id) {
			return false
		}
	}
	return added > 0 && len(children) == added+len(courier.Jobs) && t.canBundle(courier, children)
}

// canBundle tells whether children wait at one restaurant, and fit in a courier's bag together.
func (t *txn) canBundle(courier *Courier, children []order.ChildID) bool {
	var cargo order.Cargo
	first := t.Order(children[0].Order).Part(children[0].Seq)
	for _, id := range children {
		o, fits := t.Order(id.Order), false
		part := o.Part(id.Seq)
		cargo, fits = cargo.With(order.CargoOf(part.Load, t.Rules()), courier.CapacityUnder(t.Rules()), t.Rules())
		if !fits || part.RestaurantID != first.RestaurantID || !o.Child(id.Seq).InKitchen() {
			return false
		}
	}
	return true
}
