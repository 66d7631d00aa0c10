// Package dispatch runs the planner on the leader: it tells it how things stand, and puts
// what it wants through the log.
package dispatch

import (
	"context"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"tiffin/cell/dispatch/planner"
	"tiffin/cell/roads"
	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	// Couriers move and time passes without any change to the state.
	roundInterval = 500 * time.Millisecond
	// Only this often does a round make suggestions, and run at all with no order waiting.
	idleInterval = 5 * time.Second
	// Changes that come close together share a round.
	roundSpacing = 50 * time.Millisecond
)

// Cell is what the dispatcher needs of its node.
type Cell interface {
	View(func(*raftfsm.State))
	Propose(context.Context, raftfsm.Command) (raftfsm.Outcome, error)
	Now() logtime.Time
}

// Dispatcher plans one round at a time.
type Dispatcher struct {
	cell      Cell
	log       *slog.Logger
	positions *geoindex.Index
	roads     planner.Roads

	previous  map[order.ChildID]string
	turn      int
	planning  time.Duration // of the last round
	followers followers
	demand    demand
	shortage  atomic.Pointer[shortage]
}

// New returns a dispatcher that finds couriers in positions. byRoad may be nil.
func New(cell Cell, positions *geoindex.Index, byRoad *roads.Times, log *slog.Logger) *Dispatcher {
	d := &Dispatcher{cell: cell, log: log, positions: positions, followers: followers{}, demand: demand{orders: map[string]float64{}}}
	if byRoad != nil {
		d.roads = byRoad
	}
	return d
}

// Run plans rounds until ctx ends, sooner when it is woken.
func (d *Dispatcher) Run(ctx context.Context, wake <-chan struct{}) {
	spacing, interval := time.NewTicker(roundSpacing), time.NewTicker(roundInterval)
	defer spacing.Stop()
	defer interval.Stop()
	for last := time.Now(); ; {
		began := time.Now()
		var waiting int
		if d.cell.View(func(s *raftfsm.State) { waiting = s.Counts().Waiting }); waiting+len(d.previous) > 0 || began.Sub(last) >= idleInterval {
			// What a failed round would have offered is still waiting at the next.
			suggest := began.Sub(last) >= idleInterval
			if _, _ = d.round(ctx, suggest); suggest {
				last = began
			}
		}
		// Planning takes a quarter of one core, unless orders would then wait too long for it.
		spacing.Reset(min(max(roundSpacing, 3*d.planning), roundInterval))
		select {
		case <-wake:
		case <-interval.C:
		case <-ctx.Done():
			return
		}
		<-spacing.C
	}
}

// Round plans once. It returns the couriers who have an offer or a suggestion by it, once those are in the log.
func (d *Dispatcher) Round(ctx context.Context) (couriers []string, err error) {
	return d.round(ctx, true)
}

func (d *Dispatcher) round(ctx context.Context, suggest bool) (couriers []string, err error) {
	// A bug that the state brings on would else kill each new leader in turn.
	defer func() {
		if cause := recover(); cause != nil {
			d.log.Error("a round of dispatch panicked", "cause", cause, "stack", string(debug.Stack()))
			d.previous, err = nil, refusal.New(refusal.Internal, "the round of dispatch failed")
		}
	}()
	began := time.Now()
	at := d.snapshot()
	situation := at.describe(d.followers)
	if d.demand.count(situation.Jobs); d.demand.isStale(at.now) {
		var restaurants []*catalog.Restaurant
		d.cell.View(func(s *raftfsm.State) {
			restaurants = slices.DeleteFunc(slices.Collect(s.Restaurants()), func(r *catalog.Restaurant) bool { return r.MenuVersion == 0 || s.PausedAt(r, at.now) })
		})
		d.demand.refresh(restaurants, at.now)
	}
	// Suggestions weigh the whole fleet.
	if situation.Roads, situation.Previous = d.roads, d.previous; suggest && at.unseen == 0 {
		d.turn++
		situation.Hotspots, situation.Turn = d.demand.hotspots, d.turn
	}
	plan := planner.Make(situation)
	d.previous = plan.Couriers
	d.shortage.Store(measureShortage(situation.Jobs, &plan))

	round := &raftfsm.Round{Outlooks: append(at.movedOutlooks(&plan), at.movedRides()...)}
	for _, offer := range plan.Offers {
		proposal := raftfsm.Proposal{CourierID: offer.CourierID, TravelSeconds: offer.Choice.TravelSeconds, Choice: offer.Choice}
		for _, drop := range offer.Drops {
			proposal.Drops = append(proposal.Drops, raftfsm.Drop{Child: drop.ID, Ride: drop.Ride})
		}
		round.Proposals, couriers = append(round.Proposals, proposal), append(couriers, offer.CourierID)
	}
	for _, suggestion := range plan.Suggestions {
		round.Suggestions, couriers = append(round.Suggestions, raftfsm.Suggestion(suggestion)), append(couriers, suggestion.CourierID)
	}
	if d.planning = time.Since(began); len(couriers)+len(round.Outlooks) > 0 {
		_, err = d.cell.Propose(ctx, round)
	}
	return couriers, err
}
