package cell

import (
	"context"
	"sync"
	"time"

	"tiffin/cell/dispatch"
	"tiffin/cell/payments"
	"tiffin/cell/relay"
	"tiffin/cell/roads"
	"tiffin/cell/surge"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
)

// foundingEntries is what the log of a new cell has: its members, and its first leader's empty entry.
const foundingEntries = 2

// reign is one term of this node's leadership, and all that runs only during it.
type reign struct {
	*Node
	ctx        context.Context
	clock      clock
	proposer   *proposer
	quorum     *quorum
	dispatcher *dispatch.Dispatcher
	payments   *payments.Worker
	relay      *relay.Relay
	surge      surge.Meter
	stepping   sync.Mutex
	regrouping sync.Mutex   // the members
	reporting  sync.RWMutex // shared, from stamping a position until it is indexed

	timersWake, dispatchWake signal
}

// followLeadership starts and ends reigns. Two wins in a row mean that one was lost between.
func (n *Node) followLeadership() {
	var current sync.WaitGroup
	abdicate := func() {}
	for leading := false; n.life.Err() == nil; {
		select {
		case leading = <-n.consensus.LeaderCh():
		case <-n.life.Done():
			leading = false
		}
		abdicate()
		current.Wait()
		if leading {
			ctx, cancel := context.WithCancel(n.life)
			abdicate = cancel
			current.Go(func() { n.lead(ctx) })
		}
	}
	abdicate()
	current.Wait()
}

// lead rebuilds the leader's work from the state, and carries it out until ctx ends.
func (n *Node) lead(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	term := n.consensus.CurrentTerm()
	// The first entry fixes log time for good, so it must not rest on this host's clock alone.
	for !n.KnowsTheTime() {
		if !pause(ctx, retryPause) {
			return
		}
	}
	r := &reign{Node: n, ctx: ctx, clock: n.newClock(), timersWake: newSignal(), dispatchWake: newSignal()}
	r.proposer = newProposer(ctx, n.consensus, r.clock, n.founding)
	r.quorum = newQuorum(ctx, n.consensus, n.config, term)
	r.dispatcher = dispatch.New(r, n.positions, n.roads, n.log)
	r.payments = payments.New(r, n.gateway, n.faults, n.log)
	r.relay = relay.New(r, relay.Options{Format: n.format, Webhooks: n.config.Webhooks, Kafka: n.config.Kafka, Log: n.log})
	workers.Go(r.proposer.run)

	if !n.Founded() && n.consensus.LastIndex() <= foundingEntries {
		n.log.Warn("founding a new city, which has no restaurants and no orders")
	}
	// Once a command of its own term is applied, the leader has everything before it.
	for _, err := r.Propose(ctx, &n.founding); err != nil; _, err = r.Propose(ctx, &n.founding) {
		if !pause(ctx, retryPause) {
			return
		}
	}
	n.View(func(s *raftfsm.State) { r.clock.advanceTo(s.Now()) })
	n.reign.Store(r)
	n.log.Info("leading", "term", term)

	workers.Go(func() { every(ctx, reportInterval, r.promoteNewcomers) })
	workers.Go(func() { r.payments.Run(ctx) })
	workers.Go(func() { r.relay.Run(ctx) })
	workers.Go(func() { n.roads.Run(ctx) })
	workers.Go(func() { n.withEachPeer(ctx, r.sharePositions) })
	if !n.onVirtualClock() {
		workers.Go(r.runTimers)
		workers.Go(func() { every(ctx, time.Second, r.measureSurge) })
		workers.Go(func() { r.dispatcher.Run(ctx, r.dispatchWake) })
	}
	<-ctx.Done()
	n.reign.Store(nil)
	n.log.Info("no longer leading", "term", term)
}

// Now is the time that the next log entry would carry.
func (r *reign) Now() logtime.Time { return r.clock.now() }

// Propose applies one of the cell's own commands.
func (r *reign) Propose(ctx context.Context, command raftfsm.Command) (raftfsm.Outcome, error) {
	if err := r.checkAllKnow(raftfsm.NumberOf(command)); err != nil {
		return raftfsm.Outcome{}, err
	}
	return r.proposer.propose(ctx, raftfsm.Request{Command: command})
}

func (r *reign) onChange(changes raftfsm.Changes) {
	r.timersWake.notify()
	r.payments.Add(changes.Outbox)
	r.relay.Notify(changes)
	if changes.Dispatch {
		r.dispatchWake.notify()
	}
}

// Leads tells whether this node takes writes.
func (n *Node) Leads() bool { return n.reign.Load() != nil && !n.isAside() }

// isAside tells whether the node has taken itself out of its cell.
func (n *Node) isAside() bool { return n.consensus.wire != nil && n.consensus.wire.isSuspended() }

// MapsStats is how the maps provider is doing.
func (n *Node) MapsStats() roads.Stats { return n.roads.Stats() }
