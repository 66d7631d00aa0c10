// Package dispatch runs the planner on the leader. Each round copies what it needs from the state (snapshot.go),
// puts that in the planner's terms (situation.go), and proposes the offers, suggestions and estimates that result.
package dispatch

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"tiffin/cell/dispatch/planner"
	"tiffin/cell/roads"
	"tiffin/geoindex"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

const (
	// roundInterval is the longest time between rounds. Couriers move and time passes without any change to the state.
	roundInterval = 500 * time.Millisecond
	// idleInterval is how often a round makes suggestions, and how often one runs while no order is waiting.
	idleInterval = 5 * time.Second
	// roundSpacing is the shortest time between rounds, so that changes which come close together share one.
	roundSpacing = 50 * time.Millisecond
	// partsPerCommand bounds the outlooks, proposals and suggestions of one apply.
	partsPerCommand = 250
)

// Cell is what the dispatcher needs of its node.
type Cell interface {
	View(func(*state.View))
	Propose(context.Context, command.Command) (command.Outcome, error)
	Now() logtime.Time
}

// Dispatcher plans one round at a time.
type Dispatcher struct {
	cell      Cell
	log       *slog.Logger
	positions *geoindex.Index
	roads     planner.Roads

	previous  map[order.ChildID]string // each job's courier in the last plan
	turn      int                      // counts the rounds that made suggestions
	planning  time.Duration            // how long the last round took to plan
	compliant compliantCouriers
	demand    demand
	shortage  atomic.Pointer[shortage]
}

// New returns a dispatcher that finds couriers in positions. byRoad may be nil.
func New(cell Cell, positions *geoindex.Index, byRoad *roads.Times, log *slog.Logger) *Dispatcher {
	d := &Dispatcher{
		cell:      cell,
		log:       log,
		positions: positions,
		compliant: compliantCouriers{},
		demand:    demand{orders: map[string]float64{}},
	}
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
	lastSuggested := time.Now()
	for {
		began := time.Now()
		var waiting int
		d.cell.View(func(s *state.View) { waiting = s.Counts().Waiting })
		suggest := began.Sub(lastSuggested) >= idleInterval
		if waiting+len(d.previous) > 0 || suggest {
			// The error can be ignored: what a failed round would have offered is still waiting at the next.
			_, _ = d.round(ctx, suggest)
		}
		if suggest {
			lastSuggested = began
		}
		// Planning gets at most a quarter of one core, unless orders would then wait too long for it.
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

// Round plans once. When the result is in the log, it returns the couriers who got an offer or a suggestion.
func (d *Dispatcher) Round(ctx context.Context) (couriers []string, err error) {
	return d.round(ctx, true)
}

func (d *Dispatcher) round(ctx context.Context, suggest bool) (couriers []string, err error) {
	began := time.Now()
	var snap *snapshot
	var round *command.Round
	// Without the guard, a panic that the state causes would kill each new leader in turn.
	bug := state.Guard(func() {
		snap = d.snapshot()
		round, couriers = d.plan(snap, suggest)
	})
	d.planning = time.Since(began)
	if snap != nil {
		d.setAside(ctx, snap.broken)
	}
	if bug == nil {
		return couriers, d.propose(ctx, round)
	}
	d.log.Error("a round of dispatch panicked", "cause", bug.Cause, "stack", bug.Stack)
	d.previous = nil
	if snap != nil {
		d.setAside(ctx, snap.findCulprits())
	}
	return nil, refusal.New(refusal.Internal, "the round of dispatch failed")
}

// propose logs a large round in pieces, so that other writes come in between.
func (d *Dispatcher) propose(ctx context.Context, round *command.Round) error {
	for len(round.Outlooks)+len(round.Proposals)+len(round.Suggestions) > 0 {
		room := partsPerCommand
		piece := &command.Round{}
		piece.Outlooks = takeFirst(&round.Outlooks, &room)
		piece.Proposals = takeFirst(&round.Proposals, &room)
		piece.Suggestions = takeFirst(&round.Suggestions, &room)
		if _, err := d.cell.Propose(ctx, piece); err != nil {
			return err
		}
	}
	return nil
}

// takeFirst removes as many parts as there is room for, and uses that room up.
func takeFirst[T any](parts *[]T, room *int) []T {
	count := min(len(*parts), *room)
	taken := (*parts)[:count]
	*parts = (*parts)[count:]
	*room -= count
	return taken
}

// plan returns what the planner wants, and the couriers who have an offer or a suggestion in it.
func (d *Dispatcher) plan(snap *snapshot, suggest bool) (round *command.Round, couriers []string) {
	situation := snap.describe(d.compliant)
	situation.Roads = d.roads
	situation.Previous = d.previous
	d.demand.count(situation.Jobs)
	if d.demand.isStale(snap.now) {
		d.demand.refresh(d.sellingRestaurants(snap.now), snap.now)
	}
	// Suggestions need to see the whole fleet.
	if suggest && snap.unseen == 0 {
		d.turn++
		situation.Hotspots = d.demand.hotspots
		situation.Turn = d.turn
	}
	plan := planner.Make(situation)
	d.previous = plan.Couriers
	d.shortage.Store(measureShortage(situation.Jobs, &plan))

	round = &command.Round{Outlooks: append(snap.movedOutlooks(&plan), snap.movedRides()...)}
	for _, offer := range plan.Offers {
		proposal := state.Proposal{
			CourierID:     offer.CourierID,
			TravelSeconds: offer.Choice.TravelSeconds,
			Choice:        offer.Choice,
		}
		for _, drop := range offer.Drops {
			proposal.Drops = append(proposal.Drops, state.Drop{Child: drop.ID, Ride: drop.Ride})
		}
		round.Proposals = append(round.Proposals, proposal)
		couriers = append(couriers, offer.CourierID)
	}
	for _, suggestion := range plan.Suggestions {
		round.Suggestions = append(round.Suggestions, command.Suggestion(suggestion))
		couriers = append(couriers, suggestion.CourierID)
	}
	return round, couriers
}

// sellingRestaurants lists the restaurants that have a menu and are not paused.
func (d *Dispatcher) sellingRestaurants(now logtime.Time) (selling []*catalog.Restaurant) {
	d.cell.View(func(s *state.View) {
		for restaurant := range s.Restaurants() {
			if restaurant.MenuVersion != 0 && !s.PausedAt(restaurant, now) {
				selling = append(selling, restaurant)
			}
		}
	})
	return selling
}
