package dispatch

import (
	"context"
	"maps"
	"slices"

	"tiffin/cell/dispatch/planner"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// An order that makes one round panic would make every round panic, and then no order would get a courier.
// Such an order is a culprit, and is set aside.

// maxCulprits bounds the search after one round. If there are more, the fault is assumed not to lie with the orders.
const maxCulprits = 16

// setAside proposes to set orders aside. That may fail, as it does in a cell of version 1,
// and the next round then finds the same orders.
func (d *Dispatcher) setAside(ctx context.Context, culprits []order.ID) {
	for _, id := range culprits[:min(len(culprits), maxCulprits)] {
		d.log.Error("an order makes dispatch panic", "order", id)
		_, _ = d.cell.Propose(ctx, &command.SetAside{ID: id})
	}
}

// findCulprits bisects the snapshot's orders until it has those that panic by themselves.
func (snap *snapshot) findCulprits() (culprits []order.ID) {
	var search func(ids []order.ID)
	search = func(ids []order.ID) {
		switch {
		case len(culprits) == maxCulprits || !snap.panicsWith(ids):
		case len(ids) == 1:
			culprits = append(culprits, ids[0])
		default:
			search(ids[:len(ids)/2])
			search(ids[len(ids)/2:])
		}
	}
	all := snap.orderIDs()
	search(all)
	// A fault in a courier's record, or in the planner, makes every order panic.
	// So the culprits are blamed only if the other orders can be planned without them.
	rest := slices.DeleteFunc(all, func(id order.ID) bool { return slices.Contains(culprits, id) })
	if len(rest) == 0 || snap.panicsWith(rest) {
		return nil
	}
	return culprits
}

// orderIDs lists the snapshot's orders, sorted.
func (snap *snapshot) orderIDs() (ids []order.ID) {
	for _, children := range append(slices.Collect(maps.Values(snap.trips)), snap.waiting) {
		for _, p := range children {
			ids = append(ids, p.ID())
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// panicsWith tells whether planning panics for some of the orders, whose ids must be sorted. The plan is thrown away.
func (snap *snapshot) panicsWith(ids []order.ID) bool {
	only := func(children []liveChild) []liveChild {
		return slices.DeleteFunc(slices.Clone(children), func(p liveChild) bool {
			_, kept := slices.BinarySearch(ids, p.ID())
			return !kept
		})
	}
	trial := *snap
	trial.situation = planner.Situation{Rules: snap.situation.Rules}
	trial.waiting = only(snap.waiting)
	trial.trips = map[string][]liveChild{}
	trial.couriers = maps.Clone(snap.couriers)
	for courierID, trip := range snap.trips {
		if kept := only(trip); len(kept) > 0 {
			trial.trips[courierID] = kept
		} else {
			delete(trial.couriers, courierID)
		}
	}
	return state.Guard(func() {
		situation := trial.describe(compliantCouriers{})
		plan := planner.Make(situation)
		measureShortage(situation.Jobs, &plan)
		trial.movedOutlooks(&plan)
		trial.movedRides()
	}) != nil
}
