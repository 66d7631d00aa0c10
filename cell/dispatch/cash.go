package dispatch

import (
	"maps"
	"slices"

	"tiffin/cell/dispatch/planner"
	"tiffin/raftfsm/state"
)

// readCashOwed reads what each courier owes. That takes a read of the store for each, so it is done only while a cash order waits.
func (d *Dispatcher) readCashOwed(snap *snapshot) {
	if !slices.ContainsFunc(snap.waiting, liveChild.IsCash) {
		return
	}
	snap.cashOwed = make(map[string]int64, len(snap.couriers))
	for ids := range slices.Chunk(slices.Collect(maps.Keys(snap.couriers)), couriersPerView) {
		d.cell.View(func(s *state.View) {
			for _, id := range ids {
				snap.cashOwed[id] = s.CashOwedBy(id)
			}
		})
	}
}

// addCash tells the planner what a courier owes. The planner does not see the jobs
// of a trip that has left its kitchen, so their cash is added.
func (snap *snapshot) addCash(courier *planner.Courier) {
	courier.Cash = snap.cashOwed[courier.ID]
	if len(courier.Held) > 0 {
		return
	}
	for _, p := range snap.trips[courier.ID] {
		courier.Cash += p.cash
	}
}
