package dispatch

import (
	"tiffin/geoindex"
	"tiffin/raftfsm/state"
)

// compliantCouriers is the set of couriers who went to the restaurant that was last suggested to them.
// It lives in the leader's memory.
type compliantCouriers map[string]bool

// update adds a courier who has reached the suggested restaurant, and removes one who cannot reach it in time.
// It tells whether the courier is then in the set.
func (c compliantCouriers) update(courier *state.Courier, snap *snapshot) bool {
	const arrivedMeters, laggingSeconds = 150, 90
	position, online := snap.positions[courier.ID]
	if online && courier.WaitAt != "" {
		meters := geoindex.Meters(position, geoindex.Point(courier.Next.Location))
		arrives := snap.now.Plus(snap.situation.Rules.TravelSeconds(int64(meters)))
		if meters <= arrivedMeters {
			c[courier.ID] = true
		} else if arrives > courier.Next.At.Plus(laggingSeconds) {
			delete(c, courier.ID)
		}
	}
	return c[courier.ID]
}
