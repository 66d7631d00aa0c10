package command

import (
	"slices"

	"tiffin/raftfsm/order"
)

// SetAside is the leader reporting that an order makes one of its workers panic.
// Nothing works on an order that is set aside, until support clears its flag.
type SetAside struct {
	ID order.ID `msg:"1"`
}

var _ = register[SetAside](42)

func (*SetAside) check() error { return nil }

func (c *SetAside) apply(t *txn) error {
	if t.StoredOrder(c.ID) == nil {
		return order.NotFound(order.ChildID{Order: c.ID})
	}
	if !t.SetAsideInLog(c.ID) {
		t.setAside(c.ID)
	}
	return nil
}

// setAside sets an order aside and frees its couriers. It takes effect at once, whatever becomes of what is staged.
func (t *txn) setAside(id order.ID) {
	t.SetAsideImmediately(id)
	t.log.Error("an order has been set aside", "order", id)
	for _, courierID := range t.CouriersOf(id) {
		completed := t.applyPart(func(t *txn) { t.releaseCourier(courierID, id) })
		if !completed {
			courier := t.StoredCourier(courierID).Clone()
			courier.Offer = nil
			courier.Jobs = withoutOrder(courier.Jobs, id)
			t.PutCourierImmediately(courier)
		}
	}
}

// releaseCourier frees a courier of an order that has been set aside. Any offer goes too, since its trip has changed.
func (t *txn) releaseCourier(courierID string, id order.ID) {
	courier := t.EditCourier(courierID)
	t.withdrawAnyOffer(courier)
	courier.Jobs = withoutOrder(courier.Jobs, id)
	t.updateBundle(courierID)
	t.wakeCourier(courierID)
}

// withoutOrder removes an order's children from a list of jobs, in place.
func withoutOrder(jobs []order.ChildID, id order.ID) []order.ChildID {
	return slices.DeleteFunc(jobs, func(job order.ChildID) bool { return job.Order == id })
}

// resume brings back an order that was set aside. If that panics, the rollback leaves it set aside.
// The order's other flags stay, since nobody could see to them meanwhile.
func (t *txn) resume(id order.ID, reason string) error {
	change := t.ResumeOrder(id)
	for childID, child := range change.Order.All {
		if child.Holder() != "" {
			t.returnJob(child.Holder(), childID)
		}
	}
	whole := order.ChildID{Order: id}
	err := change.ClearFlag(whole, order.FlagSetAside, t.Actor, reason)
	t.outcome.Acted = unmoved(change.Order, whole)
	return err
}

// returnJob gives a job back to the courier who had collected the food, and so is the one to deliver it and be paid.
func (t *txn) returnJob(courierID string, id order.ChildID) {
	courier := t.EditCourier(courierID)
	t.withdrawAnyOffer(courier)
	if !slices.Contains(courier.Jobs, id) {
		setJobs(courier, append(courier.Jobs, id))
	}
}
