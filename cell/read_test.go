package cell

import (
	"context"
	"net/rpc"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

func TestCatchUpShowsAWriteJustAcknowledged(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	for i := range 15 {
		c.addCouriers(1)
		reader := c.members[i%3]
		if c.catchUp(reader); !hasCourier(reader.Node, c.couriers[i]) {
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
	before, answered := alone.consensus.LastIndex(), make(chan error)
	go func() {
		_, err := alone.Submit(ctx, putCourier("pune.ravi"))
		answered <- err
	}()
	eventually(t, "the write is in the leader's log", func() bool { return alone.consensus.LastIndex() > before })
	giveUp()
	wantRefusal(t, "Submit", receive(t, "an answer", answered), refusal.OutcomeUnknown)
}

func TestALeaderThatHasMovedToALaterTermDoesNotVouchForItself(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	deposed := c.members[0]
	// Its reign lingers, and one follower has yet to hear of the election.
	lingering := newQuorum(t.Context(), deposed.consensus, deposed.config, deposed.Status().Term)
	server := deposed.consensus.GetConfiguration().Configuration().Servers[2]
	unaware := &witness{Server: server, wake: newSignal()}
	unaware.answered.Store(1 << 60)
	lingering.witnesses.Store(server, unaware)
	must(t, lingering.confirm(t.Context()))
	c.makeLeader(c.members[1])
	eventually(t, "it hears of the election", func() bool { return deposed.Status().Term > lingering.heartbeat.Term })
	wantRefusal(t, "confirm", lingering.confirm(t.Context()), refusal.Unavailable)
}

func TestAReaderWhoGivesUpLeavesTheSharedConnectionOpen(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	follower := c.members[1]
	link := follower.peers.link(c.members[0].config.Self())
	connection := func() *rpc.Client {
		link.mu.Lock()
		defer link.mu.Unlock()
		return link.client
	}
	shared := connection()
	ctx, giveUp := context.WithCancel(t.Context())
	giveUp()
	wantRefusal(t, "CatchUp", follower.CatchUp(ctx), refusal.Unavailable)
	if shared == nil || connection() != shared {
		t.Error("the connection was dropped, and with it the calls of all other readers")
	}
}

func TestWatchSignalsItsOwnTopicUntilStopped(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	c.openKitchen()
	follower := c.others(c.leader())[0]
	kitchen, stopKitchen := follower.watch(raftfsm.Topic{Party: theKitchen})
	defer stopKitchen()
	rival, stopRival := follower.watch(raftfsm.Topic{Party: order.Actor{Role: order.Restaurant, ID: "pune.rival"}})
	defer stopRival()
	stopped, stop := follower.watch(raftfsm.Topic{Party: theKitchen})
	stop()

	id := c.place()
	receive(t, "the kitchen's signal", kitchen)
	if state := orderOn(follower.Node, id).Child(1).State; state != order.PendingAccept {
		t.Errorf("at the signal the order was %s", state)
	}
	// Nobody reads the kitchen's channel now, which must hold up no apply.
	c.accept(id)
	c.accept(c.awaitOrder(follower, c.place(), awaitsKitchen).ID())
	c.checkReplicas()
	if len(rival) > 0 || len(stopped) > 0 {
		t.Errorf("another topic had %d signals, and a stopped watcher %d", len(rival), len(stopped))
	}
}
