package cell

import (
	"context"
	"slices"
	"time"

	"tiffin/cell/erasure"
	"tiffin/cell/internal/wait"
	"tiffin/cell/membership"
	"tiffin/cell/peer"
	"tiffin/cell/snapshots"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/state"
)

// finishErasures starts the loops that follow each erasure through the node's files and its backup store.
func (b *builder) finishErasures() {
	finisher := erasure.New(erasure.Options{
		Config:    b.config,
		Dir:       b.dir,
		Replica:   b.replica,
		Raft:      b.raft,
		Snapshots: b.raft.Snapshots.(*snapshots.Store),
		Shipper:   b.shipper,
		Log:       b.log,
		Healths:   b.Healths,
		AddEntry: func(ctx context.Context) {
			if l := b.leadership.Load(); l != nil {
				_, _ = l.Propose(ctx, &command.Tick{}) // The finisher asks again.
			}
		},
	})
	b.erasures.Store(finisher)
	life := b.lifetime
	life.run(&life.endAfterRaft, finisher.ClearFiles)
	life.run(&life.endAfterRaft, finisher.WriteNotes)
}

func (n *Node) erasuresReport() (report peer.Erasures) {
	if finisher := n.erasures.Load(); finisher != nil {
		return finisher.Report()
	}
	if n.raft.Logs == nil { // A node in memory has no files.
		n.View(func(s *state.View) { report.Finished = s.LastErasure() })
	}
	return report
}

// AwaitErasure asks the members how they are until none is still at work on an erasure, or patience runs out.
func (n *Node) AwaitErasure(number uint64, patience time.Duration) []membership.Health {
	const pollInterval = 50 * time.Millisecond
	waiting, cancel := context.WithTimeout(n.lifetime.ctx, patience)
	defer cancel()
	isAtWork := func(member membership.Health) bool {
		report := member.Report.Erasures
		return member.Failure == "" && !report.IsFailing && report.Finished < number
	}
	for {
		healths := n.Healths(n.lifetime.ctx)
		if !slices.ContainsFunc(healths, isAtWork) || !wait.Sleep(waiting, pollInterval) {
			return healths
		}
	}
}
