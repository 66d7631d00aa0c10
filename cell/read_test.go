package cell

import (
	"context"
	"errors"
	"testing"

	"tiffin/cell/consensus"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

func TestCatchUpShowsAWriteJustAcknowledged(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	for i := range 15 {
		c.addCouriers(1)
		reader := c.members[i%3]
		c.catchUp(reader)
		if !hasCourier(reader.Node, c.couriers[i]) {
			t.Fatalf("%s caught up without %s", reader.config.ID, c.couriers[i])
		}
	}
}

func TestWithoutAQuorumNothingIsReadOrWritten(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	c.addCouriers(1)
	alone := c.leader()
	c.crash(c.others(alone)...)
	wantRefusal(t, "CatchUp", alone.CatchUp(t.Context()), refusal.Unavailable)
	_, err := alone.Submit(t.Context(), putCourier("pune.ravi"))
	wantRefusal(t, "Submit", err, refusal.Unavailable, refusal.OutcomeUnknown)
	if hasCourier(alone.Node, "pune.ravi") {
		t.Error("the write was applied by one node of three")
	}
	c.start(c.others(alone)...)
	c.addCouriers(1)
	c.checkReplicas()
}

func TestALeaderThatHasNotNoticedItIsAloneConfirmsNothing(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	alone := c.members[0]
	c.crash(c.others(alone)...)
	wantRefusal(t, "CatchUp", alone.CatchUp(t.Context()), refusal.Unavailable)

	ctx, giveUp := context.WithCancel(t.Context())
	before := alone.raft.LastIndex()
	answered := make(chan error)
	go func() {
		_, err := alone.Submit(ctx, putCourier("pune.ravi"))
		answered <- err
	}()
	eventually(t, "the write is in the leader's log", func() bool { return alone.raft.LastIndex() > before })
	giveUp()
	wantRefusal(t, "Submit", receive(t, "an answer", answered), refusal.OutcomeUnknown)
}

func TestAReaderWhoGivesUpLeavesTheSharedConnectionOpen(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	follower := c.members[1]
	link := follower.raft.Peers.Link(c.members[0].config.Self())
	must(t, follower.CatchUp(t.Context())) // which makes the connection
	drops := link.Drops()
	ctx, giveUp := context.WithCancel(t.Context())
	giveUp()
	wantRefusal(t, "CatchUp", follower.CatchUp(ctx), refusal.Unavailable)
	if link.Drops() != drops {
		t.Error("the connection was dropped, and with it the calls of all other readers")
	}
}

func TestWatchSignalsItsOwnTopicUntilStopped(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	c.openKitchen()
	follower := c.others(c.leader())[0]
	kitchen, stopKitchen := follower.watch(state.Topic{Party: theKitchen})
	defer stopKitchen()
	rival, stopRival := follower.watch(state.Topic{Party: order.Actor{Role: order.Restaurant, ID: "pune.rival"}})
	defer stopRival()
	stopped, stop := follower.watch(state.Topic{Party: theKitchen})
	stop()

	id := c.place()
	receive(t, "the kitchen's signal", kitchen)
	if got := orderOn(follower.Node, id).Child(1).State; got != order.PendingAccept {
		t.Errorf("at the signal the order was %s", got)
	}
	// Nobody reads the kitchen's channel now, which must hold up no apply.
	c.accept(id)
	c.accept(c.awaitOrder(follower, c.place(), awaitsKitchen).ID())
	c.checkReplicas()
	if len(rival) > 0 || len(stopped) > 0 {
		t.Errorf("another topic had %d signals, and a stopped watcher %d", len(rival), len(stopped))
	}
}

// A quorum must follow the node's present term. Otherwise a deposed leader would count its own vote for a read.
func TestTheQuorumOfAnEarlierTermConfirmsNothing(t *testing.T) {
	t.Parallel()
	only := startCell(t, 1).leader()
	term := only.raft.CurrentTerm()
	if err := only.raft.NewQuorum(t.Context(), term).Confirm(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := only.raft.NewQuorum(t.Context(), term-1).Confirm(t.Context()); !errors.Is(err, consensus.ErrNotLeader) {
		t.Errorf("Confirm gave %v", err)
	}
}
