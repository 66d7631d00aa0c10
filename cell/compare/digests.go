package compare

import (
	"context"
	"math"
	"slices"
	"time"

	"tiffin/cell/internal/wait"
	"tiffin/cell/peer"
	"tiffin/raftfsm/state"
)

const (
	digestInterval = 250 * time.Millisecond
	// digestRest lets the provider calls of a busy leader share a comparison.
	digestRest = 10 * time.Millisecond
	// digestWait is how long a peer may take to reach the entry that it is asked about.
	digestWait = 250 * time.Millisecond
)

// digestAt returns zero if the digest is not known. Its index is lower than asked if the state has yet to come that far.
func (c *Comparer) digestAt(index uint64) (digest state.Digest) {
	c.replica.View(func(s *state.View) { digest, _ = s.DigestAt(index) })
	return digest
}

// DigestForPeer returns this node's running digest as of an entry.
// It waits a little for that entry, since the peer may have heard of the commit sooner.
func (c *Comparer) DigestForPeer(ctx context.Context, index uint64) state.Digest {
	ctx, cancel := context.WithTimeout(ctx, digestWait)
	defer cancel()
	_ = c.replica.AwaitIndex(ctx, index)
	return c.digestAt(index)
}

// KeepComparingDigests compares four times a second, and whenever a provider call waits for it, until ctx ends.
func (c *Comparer) KeepComparingDigests(ctx context.Context) {
	for wait.Sleep(ctx, digestRest) {
		c.compareDigests(ctx)
		select {
		case <-c.digestWanted:
		case <-time.After(digestInterval):
		case <-ctx.Done():
		}
	}
}

func (c *Comparer) compareDigests(ctx context.Context) {
	const latest = math.MaxUint64
	outcome, lagging := c.compareDigestsAt(ctx, latest)
	// Voters that lag may be needed for a majority. Each further round goes back far enough to include one more.
	for _, index := range lagging {
		if outcome.hasMajority() {
			return
		}
		outcome, _ = c.compareDigestsAt(ctx, index)
	}
}

// compareDigestsAt returns as soon as there is a majority.
// If there is none, it also returns the entries that the lagging voters have reached, furthest first.
func (c *Comparer) compareDigestsAt(ctx context.Context, index uint64) (outcome verdict, lagging []uint64) {
	mine := c.digestAt(index)
	if mine.Index == 0 {
		return undecided, nil
	}
	ctx, cancel := context.WithTimeout(ctx, peer.Timeout)
	defer cancel()
	voters := c.peers.Voters()
	answers := make(chan state.Digest, len(voters))
	for _, voter := range voters {
		if voter.ID == c.peers.Self() {
			answers <- mine
			continue
		}
		go func() {
			theirs, _ := c.peers.Link(voter.Member).Digest(ctx, mine.Index) // It is zero if there is no answer.
			answers <- theirs
		}()
	}

	var atSameEntry []state.Digest
	for range voters {
		theirs := <-answers
		if theirs.Index == mine.Index {
			atSameEntry = append(atSameEntry, theirs)
		} else if theirs.Index != 0 {
			lagging = append(lagging, theirs.Index)
		}
		outcome = judge(mine, atSameEntry, len(voters))
		if outcome.hasMajority() {
			break
		}
	}
	if outcome == agreed {
		c.agreedUpTo.Store(max(c.agreedUpTo.Load(), mine.Index))
	}
	c.record(outcome, mine.Index, &c.forks.digestsDiffer)
	slices.Sort(lagging)
	slices.Reverse(lagging)
	return outcome, lagging
}
