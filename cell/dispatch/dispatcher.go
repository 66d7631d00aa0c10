// Package dispatch finds couriers for the children that need one. The planner is a pure
// function, so a replayed day and production run the same code.
package dispatch

import (
	"context"
	"time"

	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
)

const (
	// Couriers move and time passes without any change to the state.
	roundInterval = 500 * time.Millisecond
	// Changes that come close together share a round.
	roundSpacing = 50 * time.Millisecond
	// A round's offers must fit in one log entry.
	maxOffersPerRound = 2000
)

// Cell is what the dispatcher needs of its node.
type Cell interface {
	View(func(*raftfsm.State))
	Propose(context.Context, raftfsm.Command) (raftfsm.Outcome, error)
	Now() logtime.Time
}

// Dispatcher plans on the leader, and makes its offers through the log.
type Dispatcher struct {
	cell      Cell
	positions *geoindex.Index
}

// New returns a dispatcher that finds couriers in positions.
func New(cell Cell, positions *geoindex.Index) *Dispatcher {
	return &Dispatcher{cell: cell, positions: positions}
}

// Run plans rounds until ctx ends, sooner when it is woken.
func (d *Dispatcher) Run(ctx context.Context, wake <-chan struct{}) {
	spacing, interval := time.NewTicker(roundSpacing), time.NewTicker(roundInterval)
	defer spacing.Stop()
	defer interval.Stop()
	for {
		// What a failed round would have offered is still waiting at the next.
		_ = d.Round(ctx)
		spacing.Reset(roundSpacing)
		select {
		case <-wake:
		case <-interval.C:
		case <-ctx.Done():
			return
		}
		<-spacing.C
	}
}

// Round plans once, and returns when its offers have been made.
func (d *Dispatcher) Round(ctx context.Context) error {
	if d.positions.Len() == 0 {
		return nil
	}
	proposals := plan(d.situation())
	if len(proposals) == 0 {
		return nil
	}
	_, err := d.cell.Propose(ctx, &raftfsm.MakeOffers{Proposals: proposals[:min(len(proposals), maxOffersPerRound)]})
	return err
}

// situation copies what the planner needs, so that planning holds up no apply.
func (d *Dispatcher) situation() *situation {
	now := &situation{now: d.cell.Now(), positions: d.positions}
	d.cell.View(func(s *raftfsm.State) {
		for o, seq := range s.Waiting {
			child, restaurant := o.Child(seq), s.Restaurant(o.Part(seq).RestaurantID)
			now.jobs = append(now.jobs, job{id: o.ChildID(seq), pickup: geoindex.Point(restaurant.Profile.Location), readyAt: child.ReadyAt, passes: child.Passes})
		}
		if len(now.jobs) > 0 {
			now.rules, now.taken = s.Rules(), s.BusyCouriers()
		}
	})
	return now
}
