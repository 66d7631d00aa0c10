package mdrp

// Journey is a trip with the moves from its restaurant to each door, timed by the problem's rules.
type Journey struct {
	Trip
	Moves  []Move
	FreeAt float64 // when the courier can leave the last door
}

// Carry times a bundle from its pickup: one restaurant's orders, in the sequence of their drop-offs.
func (d *Day) Carry(courier *Courier, assignedAt, pickupAt float64, bundle []*Order) Journey {
	here := bundle[0].Restaurant
	j := Journey{
		Trip:   Trip{Courier: courier, AssignedAt: assignedAt, PickupAt: pickupAt},
		FreeAt: pickupAt + d.PickupMinutes/2,
	}
	for _, order := range bundle {
		door := &order.Place
		at := j.FreeAt + d.TravelMinutes(here, door) + d.DropoffMinutes/2
		j.Moves = append(j.Moves, Move{Courier: courier, At: j.FreeAt, From: here, To: door})
		j.Dropoffs = append(j.Dropoffs, Dropoff{Order: order, At: at})
		here = door
		j.FreeAt = at + d.DropoffMinutes/2
	}
	return j
}
