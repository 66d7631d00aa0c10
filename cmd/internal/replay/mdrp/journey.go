package mdrp

// Journey is a trip with the moves that make it, timed by the problem's rules.
type Journey struct {
	Trip
	Moves  []Move  // to the restaurant, then to each door
	FreeAt float64 // when the courier can leave the last door
}

// EarliestPickup is when a courier who sets off now could take food that is ready.
func (d *Day) EarliestPickup(from, restaurant *Place, now float64) float64 {
	return now + d.TravelMinutes(from, restaurant) + d.PickupMinutes/2
}

// Travel times a courier who sets off now for a bundle: one restaurant's orders, in
// the sequence of their drop-offs. It does not look at the courier's shift.
func (d *Day) Travel(courier *Courier, from *Place, now float64, bundle []*Order) Journey {
	here := bundle[0].Restaurant
	j := Journey{
		Trip:  Trip{Courier: courier, AssignedAt: now, PickupAt: d.EarliestPickup(from, here, now)},
		Moves: []Move{{Courier: courier, At: now, From: from, To: here}},
	}
	for _, order := range bundle {
		j.PickupAt = max(j.PickupAt, order.ReadyAt)
	}
	j.FreeAt = j.PickupAt + d.PickupMinutes/2
	for _, order := range bundle {
		door := &order.Place
		at := j.FreeAt + d.TravelMinutes(here, door) + d.DropoffMinutes/2
		j.Moves = append(j.Moves, Move{Courier: courier, At: j.FreeAt, From: here, To: door})
		j.Dropoffs = append(j.Dropoffs, Dropoff{Order: order, At: at})
		here, j.FreeAt = door, at+d.DropoffMinutes/2
	}
	return j
}
