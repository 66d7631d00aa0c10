package dispatch

import (
	"tiffin/geoindex"
	"tiffin/raftfsm"
)

// followers are the couriers who went where they were last advised to. It lives in the leader's memory.
type followers map[string]bool

// watch tells whether a courier is one, by where they are now.
func (f followers) watch(courier *raftfsm.Courier, at *snapshot) bool {
	const arrivedMeters, laggingSeconds = 150, 90
	if position, online := at.positions[courier.ID]; online && courier.WaitAt != "" {
		meters := geoindex.Meters(position, geoindex.Point(courier.Next.Location))
		if meters <= arrivedMeters {
			f[courier.ID] = true
		} else if at.now.Plus(at.situation.Rules.TravelSeconds(int64(meters))) > courier.Next.At.Plus(laggingSeconds) {
			delete(f, courier.ID)
		}
	}
	return f[courier.ID]
}
