package raftfsm

import (
	"slices"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// Reassign is support taking a child from its courier, and giving it to another or back to the planner.
type Reassign struct {
	ID        order.ChildID `msg:"1"`
	CourierID string        `msg:"2,omitempty"`
	Reason    string        `msg:"3,omitempty"`
}

func (c *Reassign) check() error {
	var checker refusal.Checker
	checker.Text("courierId", c.CourierID, 100)
	checker.Text("reason", c.Reason, maxReason)
	return checker.Err()
}

func (c *Reassign) apply(t *txn) error {
	change := t.edit(c.ID.Order)
	if change == nil {
		return order.NotFound(c.ID)
	}
	seq, err := change.TakeBack(c.ID, t.Actor, c.Reason, c.CourierID)
	if err != nil {
		return err
	}
	o := change.Order
	if offeredTo := o.Child(seq).OfferedTo; offeredTo != "" {
		t.closeOffer(t.editCourier(offeredTo), order.EventOfferWithdrawn)
	}
	if c.CourierID != "" {
		if err := t.handTo(c.CourierID, change, seq); err != nil {
			return err
		}
	}
	t.outcome.Acted = &Acted{ID: o.ChildID(seq), State: o.Child(seq).State, Status: o.Status(), Version: o.Version}
	return nil
}

func (t *txn) handTo(courierID string, change *order.Change, seq int) error {
	courier, id := t.editCourier(courierID), change.Order.ChildID(seq)
	if courier == nil {
		return refusal.New(refusal.NotFound, "courierId: there is no courier %q", courierID)
	}
	if courier.Access.Suspended {
		return refusal.New(refusal.WrongState, "courierId: %s is suspended", courierID)
	}
	jobs := append(slices.DeleteFunc(slices.Clone(courier.Jobs), func(job order.ChildID) bool { return job == id }), id)
	if !t.canBundle(courier, jobs) {
		return refusal.New(refusal.WrongState, "courierId: %s has a job that %s cannot travel with: it has left, is from another restaurant, must be kept apart, or fills their bag", courierID, id)
	}
	if courier.Offer != nil {
		t.closeOffer(courier, order.EventOfferWithdrawn)
	}
	change.Assign(seq, courierID, t.Actor, t.now.Plus(t.Survey.CourierSeconds), order.Choice{At: t.now, Reason: order.ByHand, TravelSeconds: t.Survey.CourierSeconds})
	courier.takeOn(jobs)
	return nil
}
