package command

import (
	"slices"

	"tiffin/raftfsm/order"
)

// VisitDoor notes that a courier's position has reached or left the address of some children that they carry.
// For a child that is in both lists, the wait starts again.
type VisitDoor struct {
	CourierID string          `msg:"1"`
	Left      []order.ChildID `msg:"2"`
	Reached   []order.ChildID `msg:"3"`
}

var _ = register[VisitDoor](50)

func (*VisitDoor) check() error { return nil }

func (c *VisitDoor) apply(t *txn) error {
	courier := t.Courier(c.CourierID)
	if courier == nil {
		return nil
	}
	for _, id := range courier.Jobs {
		left := slices.Contains(c.Left, id)
		reached := slices.Contains(c.Reached, id)
		if (!left && !reached) || !t.IsActive(id.Order) {
			continue
		}
		change := t.EditOrder(id.Order)
		// Nobody is called to the door for a child whose time has run out.
		change.Expire()
		if left {
			change.LeaveDoor(id.Seq)
		}
		if reached {
			change.ReachDoor(id.Seq)
		}
	}
	return nil
}
