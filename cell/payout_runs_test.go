package cell

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// addOwedCouriers adds couriers who are each owed 100.
func (c *testCell) addOwedCouriers(count int) {
	var adding sync.WaitGroup
	leader := c.leader()
	for number := range count {
		adding.Go(func() {
			party := order.Actor{Role: order.Courier, ID: fmt.Sprint("pune.owed-", number)}
			bonus := raftfsm.Request{Command: &command.AdjustBalance{Party: party, Amount: 100, Reason: "bonus"}}
			for _, request := range []raftfsm.Request{putCourier(party.ID), bonus} {
				if _, err := leader.Submit(c.t.Context(), request); err != nil {
					c.t.Error(err)
				}
			}
		})
	}
	adding.Wait()
}

func TestTheNextLeaderFinishesAPayoutRunByItself(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	const couriers = 3 * command.PayeesPerBatch
	c.addOwedCouriers(couriers)
	first := c.leader()
	// This holds the first leader's worker back, so that the run is certain to be half done.
	first.leadership.Load().payouts.HasFork = func() bool { return true }
	start := raftfsm.Request{Command: &command.StartPayoutRun{}, Key: "week"}
	id := c.submit(start).PayoutRunID
	c.submit(raftfsm.Request{Command: &command.ContinuePayoutRun{}})

	waited := make(chan error, 1)
	go func(n *Node) {
		_, err := n.AwaitPayoutRun(t.Context(), id)
		waited <- err
	}(first.Node)
	next := c.otherRunning(first)
	c.makeLeader(next)
	wantRefusal(t, "the wait at the first leader", receive(t, "the wait ends", waited), refusal.OutcomeUnknown)
	c.crash(first)

	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	defer cancel()
	run, err := next.AwaitPayoutRun(ctx, id)
	must(t, err)
	var paid int64
	next.View(func(s *state.View) { paid = -s.Total(ledger.Bank) })
	if run.Payouts != couriers || run.Total != couriers*100 || paid != run.Total {
		t.Errorf("the run is %+v, and the bank has paid %d", run, paid)
	}
	if again := c.submit(start).PayoutRunID; again != id {
		t.Errorf("the key gives the run %d, want %d", again, id)
	}
	c.checkReplicas()
}
