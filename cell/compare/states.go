package compare

import (
	"context"
	"sync"
	"time"

	"tiffin/cell/internal/wait"
	"tiffin/cell/peer"
)

// A running digest covers only what has been written since the cell began to keep one. So whole states are compared
// too: before a cell leaves version 1, at each `tiffin verify`, and after any start of a node while the state is small.

const (
	auditPoll    = 50 * time.Millisecond
	auditTimeout = time.Second
)

// Audits asks every member for its audit of a checkpoint.
func (c *Comparer) Audits(ctx context.Context, checkpoint uint64) []peer.Audit {
	ctx, cancel := context.WithTimeout(ctx, auditTimeout)
	defer cancel()
	members := c.peers.Members()
	audits := make([]peer.Audit, len(members))
	var asking sync.WaitGroup
	for i, member := range members {
		asking.Go(func() {
			audits[i] = c.auditOf(ctx, member, checkpoint)
			audits[i].Node = member.ID
		})
	}
	asking.Wait()
	return audits
}

func (c *Comparer) auditOf(ctx context.Context, member peer.Member, checkpoint uint64) peer.Audit {
	if member.ID == c.peers.Self() {
		return c.auditor.Result(checkpoint)
	}
	theirs, err := c.peers.Link(member.Member).Audit(ctx, checkpoint)
	if err != nil {
		return peer.Audit{Failure: "it does not answer: " + err.Error()}
	}
	return theirs
}

// JudgeCheckpoints compares the hash of every checkpoint that this node has examined, until ctx ends.
func (c *Comparer) JudgeCheckpoints(ctx context.Context) {
	for {
		select {
		case checkpoint := <-c.auditor.examined:
			c.judgeCheckpoint(ctx, checkpoint)
		case <-ctx.Done():
			return
		}
	}
}

// judgeCheckpoint waits until a majority has one hash or no voter is still hashing, and records the verdict.
func (c *Comparer) judgeCheckpoint(ctx context.Context, checkpoint uint64) {
	mine := c.auditor.Result(checkpoint)
	for mine.Pending && wait.Sleep(ctx, auditPoll) {
		mine = c.auditor.Result(checkpoint)
	}
	if mine.Pending || mine.Failure != "" {
		return
	}
	outcome, anyPending := c.compareHashes(ctx, checkpoint, mine)
	for anyPending && !outcome.hasMajority() && wait.Sleep(ctx, auditPoll) {
		outcome, anyPending = c.compareHashes(ctx, checkpoint, mine)
	}
	if ctx.Err() != nil || outcome == undecided {
		return
	}
	c.replica.SetCompared(outcome == agreed)
	c.record(outcome, mine.Report.AppliedIndex, &c.forks.statesDiffer)
}

func (c *Comparer) compareHashes(ctx context.Context, checkpoint uint64, mine peer.Audit) (outcome verdict, anyPending bool) {
	voters := c.peers.Voters()
	var hashes []string
	for _, theirs := range c.Audits(ctx, checkpoint) {
		_, isVoter := peer.Find(voters, theirs.Node)
		switch {
		case !isVoter || theirs.Failure != "":
		case theirs.Pending:
			anyPending = true
		default:
			hashes = append(hashes, theirs.Report.Hash)
		}
	}
	return judge(mine.Report.Hash, hashes, len(voters)), anyPending
}
