package consensus

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/internal/wait"
)

// askTheRestAfter is how long a read waits for the quickest followers before it asks them all.
const askTheRestAfter = 10 * time.Millisecond

// Quorum confirms that a leader still leads, by heartbeats that are sent after the question was asked.
// It serves one term of leadership.
//
// Raft's VerifyLeader also counts the reply to a heartbeat sent before the question, so a leader that wakes
// from a pause could serve a stale read. Here, questions are numbered, and a heartbeat answers all that were asked
// before it left. Reads that wait together thus share a heartbeat, and each follower has at most one under way.
type Quorum struct {
	leadership    context.Context
	heartbeat     raft.AppendEntriesRequest
	transport     raft.Transport
	configuration func() raft.Configuration
	currentTerm   func() uint64

	known   sync.Map      // of *follower, by raft.Server
	asked   atomic.Uint64 // the number of the latest question
	changed wait.Broadcast

	unconfirmed uint64 // the oldest question of SendHeartbeat's that no majority has answered
}

type follower struct {
	raft.Server
	wake     wait.Signal
	answered atomic.Uint64 // the last question that it has confirmed
}

// NewQuorum returns the quorum for a term that this node leads. It works until leadership ends.
func (r *Raft) NewQuorum(leadership context.Context, term uint64) *Quorum {
	q := &Quorum{
		leadership:    leadership,
		heartbeat:     raft.AppendEntriesRequest{RPCHeader: r.Header(), Term: term},
		transport:     r.transport,
		configuration: r.configuration,
		currentTerm:   r.CurrentTerm,
	}
	context.AfterFunc(leadership, q.changed.Notify)
	return q
}

// Term is the term whose leadership is confirmed.
func (q *Quorum) Term() uint64 { return q.heartbeat.Term }

// Asked counts the calls of Confirm and SendHeartbeat.
func (q *Quorum) Asked() uint64 { return q.asked.Load() }

// followers returns the other voters as they are now.
func (q *Quorum) followers() (followers []*follower) {
	for server := range votersOf(q.configuration()) {
		if string(server.ID) != string(q.heartbeat.ID) {
			followers = append(followers, q.followerFor(server))
		}
	}
	return followers
}

// followerFor starts a goroutine for a voter that is new. Nothing waits for that goroutine,
// since a frozen follower would then delay this node's next leadership.
func (q *Quorum) followerFor(server raft.Server) *follower {
	stored, isKnown := q.known.Load(server)
	if !isKnown {
		stored, isKnown = q.known.LoadOrStore(server, &follower{Server: server, wake: wait.NewSignal()})
	}
	f := stored.(*follower)
	if !isKnown {
		go q.keepAsking(f)
	}
	return f
}

// Confirm returns once a majority has said, after the call began, that it knows of no later term.
func (q *Quorum) Confirm(ctx context.Context) error {
	question := q.asked.Add(1)
	followers := q.followers()

	// A majority is enough, so the rest are asked only if those who answered most recently are slow.
	slices.SortFunc(followers, func(a, b *follower) int { return cmp.Compare(b.answered.Load(), a.answered.Load()) })
	enough := (len(followers) + 1) / 2
	wakeAll(followers[:enough])
	if enough < len(followers) {
		askTheRest := time.AfterFunc(askTheRestAfter, func() { wakeAll(followers) })
		defer askTheRest.Stop()
	}

	isDecided := func() bool { return isConfirmed(question, followers) || q.leadership.Err() != nil }
	if err := q.changed.Until(ctx, isDecided); err != nil {
		return err
	}
	// The leader's own vote counts only if it has not gone to a successor. q.leadership ends a little later than that.
	if !isConfirmed(question, followers) || q.currentTerm() != q.Term() {
		return ErrNotLeader
	}
	return nil
}

// SendHeartbeat asks every follower, and tells whether a majority has answered since it last returned true.
// Only one goroutine may call it.
func (q *Quorum) SendHeartbeat() (majorityAnswered bool) {
	question := q.asked.Add(1)
	followers := q.followers()
	majorityAnswered = isConfirmed(q.unconfirmed, followers)
	if majorityAnswered {
		q.unconfirmed = question
	}
	wakeAll(followers)
	return majorityAnswered
}

func wakeAll(followers []*follower) {
	for _, f := range followers {
		f.wake.Notify()
	}
}

func isConfirmed(question uint64, followers []*follower) bool {
	votes := 1 // the leader's own
	for _, f := range followers {
		if f.answered.Load() >= question {
			votes++
		}
	}
	return 2*votes > len(followers)+1
}

// keepAsking sends a follower one heartbeat each time that it is woken.
func (q *Quorum) keepAsking(f *follower) {
	for q.leadership.Err() == nil {
		select {
		case <-f.wake:
		case <-q.leadership.Done():
			return
		}
		runtime.Gosched() // Reads that are about to ask can then share this heartbeat.
		question := q.asked.Load()
		heartbeat := q.heartbeat
		var reply raft.AppendEntriesResponse
		err := q.transport.AppendEntries(f.ID, f.Address, &heartbeat, &reply)
		if err == nil && reply.Success && reply.Term == heartbeat.Term {
			f.answered.Store(question)
			q.changed.Notify()
			continue
		}
		if wait.Sleep(q.leadership, wait.RetryPause) && !isConfirmed(question, q.followers()) {
			f.wake.Notify()
		}
	}
}
