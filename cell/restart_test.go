package cell

import (
	"fmt"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// sagaStage is where a fifth of the orders stand at the crash, and how they end if nobody touches them again.
type sagaStage struct {
	orders []order.ID
	reason string
	calls  int // in its whole life
}

func TestARestartRearmsEveryDeadlineAndRepeatsNoCall(t *testing.T) {
	t.Parallel()
	const perStage = 1000
	c := startCell(t, 1, withVirtualClock)
	only := c.members[0]
	c.openKitchen()
	undecided, cooking, collected := c.placeMany(perStage), c.placeMany(perStage), c.placeMany(perStage)
	capturing := c.placeMany(perStage)
	c.stepTo(noon)
	c.actOnAll(slices.Concat(cooking, collected), order.Accept, order.Cook)
	c.collectAll(collected)
	c.stepTo(noon)
	answered := c.provider.received()

	c.provider.silent.Store(true)
	c.actOnAll(capturing, order.Accept)
	authorising := c.placeMany(perStage)
	c.crash(only)
	c.provider.silent.Store(false)
	c.start(only)

	c.stepTo(noon.Plus(299))
	if counts := countsOn(only.Node); counts.Orders != 5*perStage || counts.Calls != 0 {
		t.Fatalf("before the first deadline, what is live is %+v", counts)
	}
	c.stepTo(noon.Plus(5400))
	wantCalls := 0
	for _, stage := range []sagaStage{
		{authorising, "timeout", 2},
		{undecided, "timeout", 2},
		{capturing, "no_courier", 3},
		{cooking, "no_courier", 3},
		{collected, "timeout", 3},
	} {
		wantCalls += stage.calls * perStage
		for _, id := range stage.orders {
			o := orderOn(only.Node, id)
			p := o.Payments[0]
			isRefunded := p.Intent.Captured == p.Refunded()
			if !o.Settled() || o.Child(1).Reason != stage.reason || p.Calls != stage.calls || !isRefunded {
				t.Fatalf("want the reason %q after %d calls, got %+v with %+v", stage.reason, stage.calls, o.Children, p)
			}
		}
	}

	first, sent := map[string]providerCall{}, map[string]int{}
	for _, call := range c.provider.received() {
		sent[call.key]++
		if sent[call.key] == 1 {
			first[call.key] = call
		} else if call != first[call.key] {
			t.Fatalf("%+v was repeated as %+v", first[call.key], call)
		}
	}
	if len(sent) != wantCalls {
		t.Errorf("the provider saw %d keys, want %d", len(sent), wantCalls)
	}
	for _, call := range answered {
		if sent[call.key] != 1 {
			t.Fatalf("%s had its answer before the crash, and was sent %d times", call.key, sent[call.key])
		}
	}
}

func countsOn(n *Node) (counts state.Counts) {
	n.View(func(s *state.View) { counts = s.Counts() })
	return counts
}

type submitFunc func(raftfsm.Request) (command.Outcome, error)

// together runs steps side by side, so that they share log entries.
func (c *testCell) together(count int, step func(i int, submit submitFunc) error) {
	c.t.Helper()
	leader := c.leader()
	var group errgroup.Group
	group.SetLimit(100)
	submit := func(request raftfsm.Request) (command.Outcome, error) { return leader.Submit(c.t.Context(), request) }
	for i := range count {
		group.Go(func() error { return step(i, submit) })
	}
	must(c.t, group.Wait())
}

func (c *testCell) placeMany(count int) []order.ID {
	ids := make([]order.ID, count)
	c.together(count, func(i int, submit submitFunc) error {
		outcome, err := submit(placement(atHome))
		ids[i] = outcome.PlacedID
		return err
	})
	return ids
}

func (c *testCell) actOnAll(ids []order.ID, actions ...order.Action) {
	for _, action := range actions {
		c.together(len(ids), func(i int, submit submitFunc) error {
			act := &command.Act{ID: order.ChildID{Order: ids[i]}, Action: action}
			_, err := submit(raftfsm.Request{Actor: theKitchen, Command: act})
			return err
		})
	}
}

// collectAll gives each order a courier of its own.
func (c *testCell) collectAll(ids []order.ID) {
	leader := c.leader()
	c.together(len(ids), func(i int, submit submitFunc) error {
		courier := order.Actor{Role: order.Courier, ID: fmt.Sprint("pune.courier-", i)}
		child := order.ChildID{Order: ids[i], Seq: 1}
		if _, err := submit(putCourier(courier.ID)); err != nil {
			return err
		}
		proposal := state.Proposal{CourierID: courier.ID, Drops: []state.Drop{{Child: child}}}
		if _, err := submit(raftfsm.Request{Command: &command.Round{Proposals: []state.Proposal{proposal}}}); err != nil {
			return err
		}
		accept := &command.AnswerOffer{OfferID: offerTo(leader.Node, courier.ID).ID, Accept: true}
		if _, err := submit(raftfsm.Request{Actor: courier, Command: accept}); err != nil {
			return err
		}
		_, err := submit(raftfsm.Request{Actor: courier, Command: &command.Act{ID: child, Action: order.Collect}})
		return err
	})
}
