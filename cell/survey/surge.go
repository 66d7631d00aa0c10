package survey

import (
	"tiffin/cell/surge"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// UpdateSurge measures the demand for couriers, for the carts that are surveyed afterwards. It counts
// only children whose food is nearly due, since the others are not waiting for a courier yet.
func (v *Surveyor) UpdateSurge() {
	const dueWithinSeconds = 300
	// The oldest are read first, and with this many waiting the rest could add little.
	const mostLookedAt = 50_000
	demand := surge.Demand{Now: v.Now(), Positions: v.Positions}
	v.Replica.View(func(s *state.View) { demand.Rules = s.Rules() })
	if demand.Rules.SurgeMaxPercent != 0 {
		v.Replica.View(func(s *state.View) { demand.Busy = s.BusyCouriers() })
		lookedAt := 0
		state.EachWaiting(v.Replica.View, func(s *state.View, o *order.Order, seq int) bool {
			// An order that panics is only skipped, since dispatch meets it too and sets it aside.
			state.Guard(func() {
				if o.Child(seq).ReadyAt <= demand.Now.Plus(dueWithinSeconds) {
					demand.Pickups = append(demand.Pickups, kitchenOf(s, o, seq))
				}
			})
			lookedAt++
			return lookedAt < mostLookedAt
		})
	}
	v.surge.Update(demand)
}
