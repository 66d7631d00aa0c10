package cell

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/faults"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

const (
	maxWaitingProposals = 4096
	// An entry stops growing here; one large command may take it further.
	entryBytes = 256 << 10
	// With few entries under way, commands gather and share the disk's syncs.
	maxEntriesUnderWay = 2
	proposeTimeout     = 5 * time.Second
	drainTimeout       = time.Second
	retryPause         = 20 * time.Millisecond
)

var (
	errNotLeader  = refusal.New(refusal.Unavailable, "this node is not its city's leader")
	errOverloaded = refusal.Overload("more writes are waiting than the log can take")
	errUnknown    = refusal.New(refusal.OutcomeUnknown, "the write may have been applied; repeat it with the same Idempotency-Key")
)

// Submit applies a request through the log, and returns once a majority has it on disk.
// Every error is a *refusal.Error.
func (n *Node) Submit(ctx context.Context, request raftfsm.Request) (raftfsm.Outcome, error) {
	r := n.reign.Load()
	if r == nil {
		return raftfsm.Outcome{}, errNotLeader
	}
	if err := cmp.Or(n.checkAllKnow(raftfsm.NumberOf(request.Command)), n.admit(request.Command)); err != nil {
		return raftfsm.Outcome{}, err
	}
	if err := r.measure(&request); err != nil {
		return raftfsm.Outcome{}, err
	}
	outcome, err := r.proposer.propose(ctx, request)
	if err == nil {
		n.faults.Reach(faults.AfterCommit)
	}
	return outcome, err
}

type proposal struct {
	encoded []byte
	// claimed is set by whichever comes first: the proposer taking it, or its sender giving up.
	claimed atomic.Bool
	answer  chan raftfsm.Result
}

// proposer packs waiting commands into log entries, and stamps each entry with the time.
type proposer struct {
	reign     context.Context
	consensus *consensus
	clock     clock
	lead      raftfsm.Lead
	waiting   chan *proposal
	lastStamp logtime.Time
}

func newProposer(reign context.Context, c *consensus, stamps clock, lead raftfsm.Lead) *proposer {
	return &proposer{reign: reign, consensus: c, clock: stamps, lead: lead, waiting: make(chan *proposal, maxWaitingProposals)}
}

func (p *proposer) propose(ctx context.Context, request raftfsm.Request) (raftfsm.Outcome, error) {
	encoded, err := raftfsm.Encode(request)
	if err != nil {
		return raftfsm.Outcome{}, err
	}
	mine := &proposal{encoded: encoded, answer: make(chan raftfsm.Result, 1)}
	select {
	case p.waiting <- mine:
	default:
		return raftfsm.Outcome{}, errOverloaded
	}
	// Raft's futures have no deadline, and some are never answered at shutdown.
	timeout := time.NewTimer(proposeTimeout)
	defer timeout.Stop()
	unsent := errOverloaded
	select {
	case result := <-mine.answer:
		return result.Outcome, result.Err
	case <-p.reign.Done():
		unsent = errNotLeader
	case <-ctx.Done():
	case <-timeout.C:
	}
	if mine.claimed.CompareAndSwap(false, true) {
		return raftfsm.Outcome{}, unsent
	}
	return raftfsm.Outcome{}, errUnknown
}

func (p *proposer) run() {
	underWay := make(chan struct{}, maxEntriesUnderWay)
	defer drain(underWay)
	for {
		select {
		case underWay <- struct{}{}:
		case <-p.reign.Done():
			return
		}
		batch := p.gather()
		if batch == nil {
			<-underWay
			return
		}
		future := p.consensus.Apply(p.pack(batch), proposeTimeout)
		go func() {
			answer(batch, future)
			<-underWay
		}()
	}
}

// drain waits a little for the entries under way. Once Raft has stopped it may never
// answer for them, and their goroutines would be left behind.
func drain(underWay chan<- struct{}) {
	timeout := time.After(drainTimeout)
	for range cap(underWay) {
		select {
		case underWay <- struct{}{}:
		case <-timeout:
			return
		}
	}
}

// gather waits for one proposal and takes all that wait behind it. It returns nil when the reign ends.
func (p *proposer) gather() (batch []*proposal) {
	for size := 0; size < entryBytes && (len(batch) == 0 || len(p.waiting) > 0); {
		select {
		case next := <-p.waiting:
			if next.claimed.CompareAndSwap(false, true) {
				batch, size = append(batch, next), size+len(next.encoded)
			}
		case <-p.reign.Done():
			return nil
		}
	}
	return batch
}

func (p *proposer) pack(batch []*proposal) []byte {
	requests := make([][]byte, 0, len(batch)+1)
	now := p.clock.now()
	// A leader that was frozen has had an outage too, although it never lost its term.
	if p.lastStamp != 0 && now-p.lastStamp > raftfsm.Outage && !p.clock.isVirtual() {
		lead, _ := raftfsm.Encode(raftfsm.Request{Command: &p.lead})
		requests = append(requests, lead)
	}
	p.lastStamp = now
	for _, next := range batch {
		requests = append(requests, next.encoded)
	}
	return raftfsm.Pack(now, requests)
}

func answer(batch []*proposal, future raft.ApplyFuture) {
	failure := errUnknown
	var results []raftfsm.Result
	switch err := future.Error(); {
	case err == nil:
		results, _ = future.Response().([]raftfsm.Result)
	case errors.Is(err, raft.ErrNotLeader), errors.Is(err, raft.ErrLeadershipTransferInProgress):
		failure = errNotLeader
	case errors.Is(err, raft.ErrEnqueueTimeout):
		failure = errOverloaded
	}
	for i, next := range batch {
		if results == nil {
			next.answer <- raftfsm.Result{Err: failure}
		} else {
			next.answer <- results[len(results)-len(batch)+i]
		}
	}
}
