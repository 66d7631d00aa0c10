package cell

import (
	"encoding/binary"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"tiffin/cell/datadir"
	"tiffin/configs"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

var noon = logtime.Of(time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC))

func withVirtualClock(config *configs.Node) { config.Testing.VirtualClock = noon.Clock() }

func (c *testCell) stepTo(to logtime.Time) (now logtime.Time) {
	c.t.Helper()
	c.onLeader(func(n *Node) (err error) {
		step, err := n.StepClock(c.t.Context(), to, true)
		now = step.Now
		return err
	})
	return now
}

func TestAnAcceptWindowRunsOutOnTheRealClock(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1, withRule("accept_window_seconds", 1))
	only := c.members[0]
	c.openKitchen()
	ended := c.awaitOrder(only, c.place(), (*order.Order).Settled)
	at := map[order.EventKind]logtime.Time{}
	only.View(func(s *state.View) {
		for _, event := range s.History(ended, 0) {
			at[event.Kind] = event.At
		}
	})
	if ended.Child(1).Reason != "timeout" || at[order.EventRejected] < at[order.EventPaid].Plus(1) || at[order.EventPaymentVoided] == 0 {
		t.Errorf("the order ended for the reason %q, with the events %v", ended.Child(1).Reason, at)
	}
	_, err := only.StepClock(t.Context(), noon, true)
	wantRefusal(t, "StepClock", err, refusal.NotFound)
}

func TestTheLogKeepsMovingWhileAWindowIsOpen(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	c.openKitchen()
	only := c.members[0]
	c.awaitOrder(only, c.place(), awaitsKitchen)
	quietFrom := only.Status().Applied
	eventually(t, "a tick is logged", func() bool { return only.Status().Applied > quietFrom })
}

func TestALeaderThatWasFrozenExtendsOpenWindows(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	c.openKitchen()
	only := c.members[0]
	waiting := c.awaitOrder(only, c.place(), awaitsKitchen)
	only.leadership.Load().logClock.AdvanceTo(waiting.NextAlarm().Plus(60))
	c.accept(waiting.ID())
	if got := orderOn(only.Node, waiting.ID()).Child(1).State; got != order.Accepted {
		t.Errorf("the child is %s", got)
	}
}

func TestStepClockDoesAllThatIsDueBeforeItReturns(t *testing.T) {
	t.Parallel()
	c := newCell(t, 1, withVirtualClock)
	only := c.members[0]
	options := c.options(only.config)
	options.InMemory = true
	var err error
	only.Node, err = Start(options)
	must(t, err)
	c.openKitchen()
	c.addCouriers(1)
	ignored, accepted := c.place(), c.place()

	c.stepTo(noon.Plus(299))
	child := orderOn(only.Node, ignored).Child(1)
	if child.State != order.PendingAccept || child.Alarms.Deadline != noon.Plus(300) {
		t.Fatalf("a second early, the child is %s until %s", child.State, child.Alarms.Deadline)
	}
	c.accept(accepted)
	c.report(c.couriers[0])
	if now := c.stepTo(noon.Plus(300)); now != noon.Plus(300) {
		t.Errorf("the clock stands at %s", now)
	}
	if o := orderOn(only.Node, ignored); o.Child(1).State != order.Rejected || !o.Settled() {
		t.Errorf("at its deadline the child is %s, with the payments %+v", o.Child(1).State, o.Payments)
	}
	if offerTo(only.Node, c.couriers[0]) == nil {
		t.Error("the courier has no offer")
	}
	c.stepTo(noon.Plus(400))
	if isOnline(only.Node, c.couriers[0]) || offerTo(only.Node, c.couriers[0]) != nil {
		t.Error("a silent courier is still online, or still has an offer")
	}
}

func TestAVirtualClockNeverGoesBack(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withVirtualClock)
	later := noon.Plus(3600)
	c.stepTo(later)
	c.crash(c.leader())
	if now := c.stepTo(noon); now != later {
		t.Errorf("under a new leader, a step back gave %s, want %s", now, later)
	}
	for _, m := range c.running() {
		c.catchUp(m)
		if m.Now() != later {
			t.Errorf("on %s it is %s, want %s", m.config.ID, m.Now(), later)
		}
	}
}

func TestALeaderWorksOffAnOutageByItself(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	c.openKitchen()
	only := c.members[0]
	waiting := c.awaitOrder(only, c.place(), awaitsKitchen)
	only.leadership.Load().logClock.AdvanceTo(waiting.NextAlarm().Plus(60))
	extended := c.awaitOrder(only, waiting.ID(), func(o *order.Order) bool { return o.Version > waiting.Version })
	if !awaitsKitchen(extended) || extended.NextAlarm() <= waiting.NextAlarm().Plus(60) {
		t.Errorf("the child is %s until %s", extended.Child(1).State, extended.NextAlarm())
	}
}

func TestALeaderSetsAsideAnOrderThatItCouldNotIndex(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	c.openKitchen()
	only := c.members[0]
	broken := c.awaitOrder(only, c.place(), awaitsKitchen).ID()
	c.stop(only)
	records, err := store.Open(filepath.Join(only.config.DataDir, datadir.StateFile))
	must(t, err)
	key := string(binary.BigEndian.AppendUint64(nil, uint64(broken)))
	o := store.Get[order.Order](records, store.LiveOrders, key)
	o.Quote.Plan.Parts = nil
	records.Put(store.LiveOrders, key, o)
	records.Freeze()
	must(t, errors.Join(records.Flush(), records.Close()))

	c.start(only)
	c.awaitOrder(only, c.place(), awaitsKitchen)
	eventually(t, "the order is set aside in the log", func() (logged bool) {
		only.View(func(s *state.View) { logged = s.SetAsideInLog(broken) })
		return logged
	})
}
