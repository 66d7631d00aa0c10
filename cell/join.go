package cell

import (
	"context"
	"time"

	"tiffin/cell/datadir"
	"tiffin/cell/internal/wait"
	"tiffin/cell/peer"
	"tiffin/raftfsm/state"
)

// join brings a node that started empty into its cell. See consensus.Newcomer.
func (b *builder) join(ctx context.Context) {
	const lookEvery = 2 * time.Second
	asking, stopLooking := context.WithCancel(ctx)
	b.lifetime.endAfterRaft.Go(func() { wait.NowAndEvery(asking, lookEvery, func() { b.guard.Look(asking) }) })
	heardEveryone := b.raft.Join(ctx, b.history(ctx), b.guard.Objection)
	stopLooking()
	if heardEveryone {
		_ = b.WaitReady(ctx) // Catching up is what lets the node vote.
	}
}

// history is what this node tells a peer that has started empty.
func (b *builder) history(ctx context.Context) peer.History {
	history := peer.History{Term: b.raft.CurrentTerm(), HasHistory: b.raft.HasHistory(), Members: b.raft.Peers.Refresh()}
	_, err := b.leaderReadIndex(ctx)
	history.Leads = err == nil
	if b.raft.Newcomer.IsAsking() {
		history.Objection = b.guard.Objection()
	}
	return history
}

// learnOrigin makes a node that started empty refuse every other cell, once it is part of one.
func (b *builder) learnOrigin(ctx context.Context) {
	hasOrigin := func(s *state.View) bool { return s.Origin() != "" }
	if err := b.replica.Await(ctx, hasOrigin); err != nil {
		return
	}
	origin := b.replica.Origin()
	if err := b.guard.Remember(); err != nil {
		b.log.Warn("the node cannot leave a marker that its city exists; give it --marker-dir", "cause", err)
	}
	b.credentials.SetOrigin(origin)
	_ = datadir.SaveOrigin(b.raft.Logs, origin) // A failure to write ends the node.
}

func (b *builder) pollClock(ctx context.Context, link *peer.Link) { b.Clock.Poll(ctx, link) }
