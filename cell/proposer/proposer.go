// Package proposer turns a leader's commands into log entries.
//
// Commands that wait together share one entry, and so one sync of the disk. Each entry is stamped with the
// leader's clock. Start with [Proposer.Propose], and then read [Proposer.Run], which serves it.
package proposer

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/clock"
	"tiffin/cell/consensus"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

const (
	maxWaitingProposals = 4096
	// An entry stops growing at this size, although one large command may take it further.
	entryBytes = 256 << 10
	// With few entries under way, commands gather and share the disk's syncs.
	maxEntriesUnderWay = 2
	proposeTimeout     = 5 * time.Second
	drainTimeout       = time.Second
)

var errOverloaded = refusal.Overload("more writes are waiting than the log can take")

// Log is the replicated log.
type Log interface {
	Apply(entry []byte, timeout time.Duration) raft.ApplyFuture
}

// Proposer serves one term of leadership.
type Proposer struct {
	leadership context.Context
	log        Log
	clock      clock.Log
	lead       command.Lead

	waiting   chan *proposal
	underWay  chan struct{} // a semaphore, with a slot taken by each entry and by the one being gathered
	holds     chan hold
	lastStamp logtime.Time
}

type proposal struct {
	encoded []byte
	// claimed is set by whichever comes first: the proposer taking it, or its sender giving up.
	claimed atomic.Bool
	answer  chan command.Result
}

// New returns a Proposer that works until leadership ends. lead is the command with which a leadership begins.
// It is logged again after a long gap between entries.
func New(leadership context.Context, log Log, stamps clock.Log, lead command.Lead) *Proposer {
	return &Proposer{
		leadership: leadership,
		log:        log,
		clock:      stamps,
		lead:       lead,
		waiting:    make(chan *proposal, maxWaitingProposals),
		underWay:   make(chan struct{}, maxEntriesUnderWay),
		holds:      make(chan hold),
	}
}

// Propose returns once a request has been committed and applied. If it gives up earlier, its error says
// whether the request may still be applied.
func (p *Proposer) Propose(ctx context.Context, request raftfsm.Request) (command.Outcome, error) {
	encoded, err := raftfsm.Encode(request)
	if err != nil {
		return command.Outcome{}, err
	}
	mine := &proposal{encoded: encoded, answer: make(chan command.Result, 1)}
	select {
	case p.waiting <- mine:
	default:
		return command.Outcome{}, errOverloaded
	}
	// Raft's futures have no deadline, and some are never answered at shutdown.
	timeout := time.NewTimer(proposeTimeout)
	defer timeout.Stop()
	errIfUnsent := errOverloaded
	select {
	case result := <-mine.answer:
		return result.Outcome, result.Err
	case <-p.leadership.Done():
		errIfUnsent = consensus.ErrNotLeader
	case <-ctx.Done():
	case <-timeout.C:
	}
	isWithdrawn := mine.claimed.CompareAndSwap(false, true)
	if isWithdrawn {
		return command.Outcome{}, errIfUnsent
	}
	return command.Outcome{}, consensus.ErrOutcomeUnknown
}

// Run makes entries of the waiting proposals, until leadership ends.
func (p *Proposer) Run() {
	defer p.drain()
	for {
		select {
		case p.underWay <- struct{}{}:
		case <-p.leadership.Done():
			return
		}
		batch := p.gather()
		if batch == nil {
			<-p.underWay
			return
		}
		future := p.log.Apply(p.pack(batch), proposeTimeout)
		go func() {
			answer(batch, future)
			<-p.underWay
		}()
	}
}

// drain waits a little for the entries under way. Once Raft has stopped it may never
// answer for them, and their goroutines would be left behind.
func (p *Proposer) drain() {
	timeout := time.After(drainTimeout)
	for range maxEntriesUnderWay {
		select {
		case p.underWay <- struct{}{}:
		case <-timeout:
			return
		}
	}
}

// gather waits for one proposal, and takes all that wait behind it. It returns nil when leadership ends.
func (p *Proposer) gather() (batch []*proposal) {
	size := 0
	for size < entryBytes && (len(batch) == 0 || len(p.waiting) > 0) {
		holds := p.holds
		if len(batch) > 0 {
			holds = nil // A hold must not keep proposals waiting that have been claimed.
		}
		select {
		case request := <-holds:
			p.serveHold(request)
			if p.leadership.Err() != nil {
				return nil
			}
		case next := <-p.waiting:
			isStillWanted := next.claimed.CompareAndSwap(false, true)
			if isStillWanted {
				batch = append(batch, next)
				size += len(next.encoded)
			}
		case <-p.leadership.Done():
			return nil
		}
	}
	return batch
}

func (p *Proposer) pack(batch []*proposal) []byte {
	requests := make([][]byte, 0, len(batch)+1)
	now := p.clock.Now()
	// A leader that was frozen has had an outage too, although it never lost its term.
	if p.lastStamp != 0 && now-p.lastStamp > command.Outage && !p.clock.IsVirtual() {
		lead, _ := raftfsm.Encode(raftfsm.Request{Command: &p.lead})
		requests = append(requests, lead)
	}
	p.lastStamp = now
	for _, next := range batch {
		requests = append(requests, next.encoded)
	}
	return raftfsm.Pack(now, requests)
}

// answer waits for an entry, and gives each of its proposals its result.
func answer(batch []*proposal, future raft.ApplyFuture) {
	failure := consensus.ErrOutcomeUnknown
	var results []command.Result
	switch err := future.Error(); {
	case err == nil:
		results, _ = future.Response().([]command.Result)
	case errors.Is(err, raft.ErrNotLeader):
		failure = consensus.ErrNotLeader
	case errors.Is(err, raft.ErrEnqueueTimeout):
		failure = errOverloaded
	}
	first := len(results) - len(batch) // This skips the result of a Lead that pack has put in front.
	for i, next := range batch {
		if results == nil {
			next.answer <- command.Result{Err: failure}
		} else {
			next.answer <- results[first+i]
		}
	}
}
