package cell

import (
	"context"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/budget"
	"tiffin/cell/clock"
	"tiffin/cell/compare"
	"tiffin/cell/consensus"
	"tiffin/cell/dispatch"
	"tiffin/cell/internal/wait"
	"tiffin/cell/membership"
	"tiffin/cell/payments"
	"tiffin/cell/payouts"
	"tiffin/cell/peer"
	"tiffin/cell/positions"
	"tiffin/cell/proposer"
	"tiffin/cell/relay"
	"tiffin/cell/replica"
	"tiffin/cell/survey"
	"tiffin/cell/timers"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
)

// foundingEntries is how many entries the log of a new cell has: its members, and its first leader's empty entry.
const foundingEntries = 2

// leadership is one term in which this node leads, and all the parts that exist only during it.
// Its exported methods are what those parts are given to act with.
type leadership struct {
	ctx       context.Context // ends with the leadership
	replica   *replica.Replica
	wallClock *clock.Cell
	logClock  clock.Log
	quorum    *consensus.Quorum

	admission admission
	budgets   *budget.Budgets
	surveyor  *survey.Surveyor
	proposer  *proposer.Proposer

	members    *membership.Manager
	comparison *compare.Leader

	timers       *timers.Timers
	payments     *payments.Worker
	payouts      *payouts.Worker
	relay        *relay.Relay
	reporter     *positions.Reporter
	dispatcher   *dispatch.Dispatcher
	dispatchWake wait.Signal

	stepping sync.Mutex // held during a step of a virtual clock
}

// Leads tells whether this node takes writes.
func (n *Node) Leads() bool { return n.leadership.Load() != nil && !n.raft.IsSuspended() }

// followLeadership starts and ends leaderships as Raft reports them, until the node ends.
// Raft may report two wins in a row, which means that leadership was lost in between.
func (n *Node) followLeadership() {
	life := n.lifetime.ctx
	var current sync.WaitGroup
	stepDown := func() {}
	for life.Err() == nil {
		isLeader := false
		select {
		case isLeader = <-n.raft.LeaderCh():
		case <-life.Done():
		}
		stepDown()
		current.Wait()
		if isLeader {
			ctx, cancel := context.WithCancel(life)
			stepDown = cancel
			current.Go(func() { n.lead(ctx) })
		}
	}
	stepDown()
	current.Wait()
}

// lead rebuilds the leader's work from the state, and carries it out until ctx ends.
func (n *Node) lead(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	term := n.raft.CurrentTerm()
	// Check that this node still leads in the term just read, or it could send heartbeats in another leader's term.
	if n.raft.State() != raft.Leader || n.raft.CurrentTerm() != term {
		return
	}
	quorum := n.raft.NewQuorum(ctx, term)
	workers.Go(func() { n.elector.SendHeartbeats(ctx, quorum) })
	// The first entry fixes log time for good, so it must not rest on this host's clock alone.
	for !n.Clock.IsKnown() {
		if !wait.Sleep(ctx, wait.RetryPause) {
			return
		}
	}
	l := newLeadership(ctx, n, quorum)
	workers.Go(l.proposer.Run)

	isFounding := !n.Founded() && n.raft.LastIndex() <= foundingEntries
	if isFounding {
		n.log.Warn("founding a new city, which has no restaurants and no orders")
	}
	// Once a command of its own term is applied, the leader has everything before it.
	isUpToDate := wait.Retry(ctx, func() error {
		_, err := l.Propose(ctx, &n.city.lead)
		return err
	})
	if !isUpToDate {
		return
	}
	n.View(func(s *state.View) { l.logClock.AdvanceTo(s.Now()) })
	// A new cell, or a cell of one, has no states to compare, so it raises its version before it takes requests.
	if isFounding || len(n.raft.Peers.Others()) == 0 {
		_ = l.comparison.RaiseVersionUncompared(ctx) // If this fails, comparison.Run tries again.
	}
	if l.logClock.IsVirtual() {
		l.timers.CatchUp(ctx)
	}
	n.leadership.Store(l)
	n.log.Info("leading", "term", term)

	workers.Go(func() { l.members.KeepPromoting(ctx) })
	workers.Go(func() { n.regrow(ctx, l) })
	workers.Go(func() { l.comparison.Run(ctx) })
	workers.Go(func() { l.payments.Run(ctx) })
	workers.Go(func() { l.payouts.Run(ctx) })
	workers.Go(func() { l.relay.Run(ctx) })
	workers.Go(func() { n.city.roads.Run(ctx) })
	workers.Go(func() { n.raft.Peers.WithEach(ctx, l.reporter.ShareWith) })
	// On a virtual clock, StepClock does the work of these three.
	if !l.logClock.IsVirtual() {
		workers.Go(func() { l.timers.Run(ctx) })
		workers.Go(func() { wait.Every(ctx, time.Second, l.surveyor.UpdateSurge) })
		workers.Go(func() { l.dispatcher.Run(ctx, l.dispatchWake) })
	}
	<-ctx.Done()
	n.leadership.Store(nil)
	n.log.Info("no longer leading", "term", term)
}

// newLeadership makes the leader's parts, and starts none of them.
func newLeadership(ctx context.Context, n *Node, quorum *consensus.Quorum) *leadership {
	l := &leadership{
		ctx:          ctx,
		replica:      n.replica,
		wallClock:    n.Clock,
		logClock:     newLogClock(n.config, n.Clock),
		quorum:       quorum,
		dispatchWake: wait.NewSignal(),
		admission: admission{
			replica:        n.replica,
			forks:          n.forks,
			liveOrders:     n.config.Limits.LiveOrders,
			callsPerSecond: n.config.Payments.AuthorisationsPerSecond(),
		},
	}
	l.budgets = budget.New(l.logClock.Now, func(request *raftfsm.Request) (answered bool) {
		n.View(func(s *state.View) { answered = raftfsm.IsAnswered(s, request) })
		return answered
	})
	l.proposer = proposer.New(ctx, n.raft, l.logClock, n.city.lead)
	l.timers = timers.New(l, n.replica, n.log)
	l.reporter = positions.NewReporter(l, n.replica, n.Positions)
	l.dispatcher = dispatch.New(l, n.Positions.Index, n.city.roads, n.log)
	l.payments = payments.New(l, n.city.gateway, n.dir.Faults, n.log)
	l.admission.polls = l.payments.Polls
	l.payouts = &payouts.Worker{Replica: n.replica, Propose: l.Propose, HasFork: n.forks.HasFork}
	l.relay = relay.New(l, relay.Options{Format: n.city.format, Webhooks: n.config.Webhooks, Kafka: n.config.Kafka, Log: n.log})
	l.surveyor = &survey.Surveyor{
		CityID:    n.config.City.ID,
		Replica:   n.replica,
		Browse:    n.city.browse,
		Positions: n.Positions.Index,
		Roads:     n.city.roads,
		Now:       l.Now,
		WallClock: l.WallClock,
		Shortage:  l.dispatcher.Shortage,
	}
	l.members = &membership.Manager{
		Monitor:     n.monitor,
		Log:         n.log,
		CellVersion: n.replica.CellVersion,
		Record:      l.recordCellChange,
		HandOver:    n.HandOver,
		HandOverTo: func(candidates []peer.Member) error {
			return n.elector.HandOver(ctx, quorum.Term(), l.proposer, candidates)
		},
	}
	l.comparison = &compare.Leader{Comparer: n.comparer, Members: l.members, Propose: l.Propose, Dir: n.dir, Log: n.log}
	return l
}

func newLogClock(config configs.Node, cellTime *clock.Cell) clock.Log {
	if start := config.Testing.VirtualClock; !start.IsZero() {
		return clock.NewVirtual(logtime.Of(start))
	}
	return clock.NewSteady(cellTime.Median)
}

// onChange wakes the parts that act on the state.
func (l *leadership) onChange(changes state.Changes) {
	l.timers.Notify()
	l.payments.Add(changes.Outbox)
	l.relay.Notify(changes)
	if changes.Dispatch {
		l.dispatchWake.Notify()
	}
}

// View reads the state.
func (l *leadership) View(read func(*state.View)) { l.replica.View(read) }

// Propose applies one of the cell's own commands, which needs neither admission nor a survey.
func (l *leadership) Propose(ctx context.Context, cmd command.Command) (command.Outcome, error) {
	if err := l.replica.CheckVersionAllows(cmd); err != nil {
		return command.Outcome{}, err
	}
	return l.proposer.Propose(ctx, raftfsm.Request{Command: cmd})
}

// Now is the time that the next log entry would carry.
func (l *leadership) Now() logtime.Time { return l.logClock.Now() }

// WallClock is the real time of day, as most of the cell has it.
func (l *leadership) WallClock() time.Time { return l.wallClock.Now() }

// AwaitAgreement returns once a majority is known to have this node's state as of an entry.
func (l *leadership) AwaitAgreement(ctx context.Context, index uint64) error {
	return l.comparison.AwaitAgreement(ctx, index)
}
