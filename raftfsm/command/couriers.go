package command

import (
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/state"
)

// PutCourier adds a courier, or changes one.
type PutCourier struct {
	ID       string `msg:"1"`
	Name     string `msg:"2"`
	Capacity int64  `msg:"3,omitempty"`
}

var _ = register[PutCourier](11)

func (c *PutCourier) check() error {
	var checker refusal.Checker
	catalog.CheckID(&checker, "id", c.ID)
	checker.Name("name", c.Name, 200)
	checker.Range("capacity", c.Capacity, 0, rules.LargestBundle)
	return checker.Err()
}

func (c *PutCourier) apply(t *txn) error {
	courier := t.EditCourier(c.ID)
	if courier == nil {
		courier = t.AddCourier(c.ID)
	}
	courier.Name = c.Name
	courier.Capacity = c.Capacity
	courier.Access.Retired = false
	return nil
}

// DeclareShift replaces a courier's shift. If they say where it starts, the planner counts on them before it does.
type DeclareShift struct {
	CourierID string            `msg:"1"`
	Shift     state.Shift       `msg:"2"`
	From      *catalog.Location `msg:"3,omitempty"`
}

var _ = register[DeclareShift](28)

func (c *DeclareShift) check() error {
	var checker refusal.Checker
	if c.Shift.End != 0 && c.Shift.End < c.Shift.Start {
		checker.Fail("endsAt", "is before startsAt")
	}
	if c.From != nil {
		c.From.Check(&checker, "from.")
	}
	return checker.Err()
}

func (c *DeclareShift) apply(t *txn) error {
	courier := t.EditCourier(c.CourierID)
	if courier == nil {
		return state.NoCourier(c.CourierID)
	}
	startsLater := c.Shift.Start > t.Now()
	if courier.Offer != nil {
		pickup := t.Now().Plus(courier.Offer.Trip.TravelSeconds)
		endsBeforePickup := c.Shift.End != 0 && c.Shift.End < pickup
		if startsLater || endsBeforePickup {
			t.closeOffer(courier, order.EventOfferWithdrawn)
		}
	}
	var next state.NextFree
	if c.From != nil && startsLater {
		next = state.NextFree{At: c.Shift.Start, Location: *c.From}
	}
	// WaitAt is the place where dispatch suggested that they wait. It is kept only if they are still heading there.
	if next.Location != courier.Next.Location {
		courier.WaitAt = ""
	}
	courier.Shift = c.Shift
	courier.Next = next
	return nil
}

// Arrive notes that a courier's position has reached the restaurant of some of their jobs.
type Arrive struct {
	CourierID string          `msg:"1"`
	Children  []order.ChildID `msg:"2"`
}

var _ = register[Arrive](14)

func (*Arrive) check() error { return nil }

func (c *Arrive) apply(t *txn) error {
	courier := t.Courier(c.CourierID)
	if courier == nil {
		return nil
	}
	for _, id := range courier.Jobs {
		if slices.Contains(c.Children, id) {
			t.EditOrder(id.Order).Arrive(id.Seq, courier.ID)
		}
	}
	return nil
}
