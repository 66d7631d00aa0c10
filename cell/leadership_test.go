package cell

import (
	"testing"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

func wantOneCallRepeated(t *testing.T, calls []providerCall, atLeast int) {
	t.Helper()
	if len(calls) < atLeast {
		t.Fatalf("the provider had %d calls, want at least %d", len(calls), atLeast)
	}
	for _, call := range calls {
		if call.key == "" || call != calls[0] {
			t.Errorf("the provider had %+v after %+v", call, calls[0])
		}
	}
}

func TestANewLeaderCarriesOnAnOpenCallUnderItsKey(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	c.openKitchen()
	c.provider.silent.Store(true)
	id := c.place()
	eventually(t, "the provider is called", func() bool { return len(c.provider.received()) > 0 })
	c.crash(c.leader())
	c.provider.silent.Store(false)

	// A call that began before the provider woke hangs until its leader goes.
	c.makeLeader(c.running()[0])
	c.makeLeader(c.running()[1])
	paid := c.awaitOrder(c.running()[0], id, awaitsKitchen)
	if intent := paid.Payments[0].Intent; intent.Authorised != dosaPrice || intent.ID != "pi_1" {
		t.Errorf("the payment is %+v", intent)
	}
	wantOneCallRepeated(t, c.provider.received(), 2)
}

func TestAFailingProviderIsAskedAgainUnderTheSameKey(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	c.openKitchen()
	c.provider.failures.Store(2)
	c.awaitOrder(c.members[0], c.place(), awaitsKitchen)
	wantOneCallRepeated(t, c.provider.received(), 3)
}

func TestANewLeaderFiresTheDeadlinesOfTheOld(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withRule("accept_window_seconds", 1))
	c.openKitchen()
	id := c.place()
	leader := c.leader()
	c.awaitOrder(leader, id, func(o *order.Order) bool { return o.Child(1).Paid })
	c.crash(leader)
	ended := c.awaitOrder(c.running()[0], id, (*order.Order).Settled).Child(1)
	if ended.State != order.Rejected || ended.Reason != "timeout" {
		t.Errorf("the child ended %s for the reason %q", ended.State, ended.Reason)
	}
}

func TestAnAcceptedOrderIsCapturedAndOfferedToACourier(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	only := c.members[0]
	c.openKitchen()
	c.addCouriers(1)
	courier := order.Actor{Role: order.Courier, ID: c.couriers[0]}
	offered, stop := only.watch(state.Topic{Party: courier})
	defer stop()
	id := c.awaitOrder(only, c.place(), awaitsKitchen).ID()
	c.accept(id)
	c.awaitOrder(only, id, func(o *order.Order) bool { return o.Payments[0].Intent.Captured == dosaPrice })

	// Coming online changes no state, so only the dispatcher's own timer can notice it.
	c.report(courier.ID)
	receive(t, "an offer", offered)
	if offer := offerTo(only.Node, courier.ID); offer == nil || offer.Children[0].Order != id {
		t.Errorf("the courier's offer is %+v, want one of order %s", offer, id)
	}
}

func TestPositionsReachFollowersAndOneThatRestarts(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	c.addCouriers(2)
	parked, moving := c.couriers[0], c.couriers[1]
	if isOnline(c.members[0].Node, parked) {
		t.Error("a courier is online before reporting")
	}
	c.report(parked)
	for _, m := range c.members {
		eventually(t, m.config.ID+" has the position", func() bool { return isOnline(m.Node, parked) })
	}
	follower := c.members[1]
	c.stop(follower)
	c.start(follower)
	eventually(t, "the restarted follower has the earlier position", func() bool {
		c.report(moving)
		return isOnline(follower.Node, parked)
	})
}

func TestReportPositionRefusesWhatItCannotUse(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	c.addCouriers(1)
	offTheMap := atHome
	offTheMap.Lat = 91
	wantRefusal(t, "an unknown courier", c.leader().ReportPosition("pune.nobody", atHome), refusal.NotFound)
	wantRefusal(t, "an impossible point", c.leader().ReportPosition(c.couriers[0], offTheMap), refusal.InvalidRequest)
}
