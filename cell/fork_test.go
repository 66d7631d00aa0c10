package cell

import (
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/datadir"
	"tiffin/cell/faults"
	"tiffin/cell/peer"
	"tiffin/cell/repair"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

// restartAsAsked waits until a node stops in order to take a peer's state, and starts it as its process would.
func (c *testCell) restartAsAsked(m *member) {
	c.t.Helper()
	receive(c.t, m.config.ID+" to stop", m.Failed())
	m.port.forwardTo("")
	err := m.Close()
	m.Node = nil
	if !errors.Is(err, datadir.ErrRestart) {
		c.t.Fatalf("it stopped with %v", err)
	}
	c.start(m)
}

// diverge returns once the node has written a record that no other has.
func (c *testCell) diverge(m *member) {
	c.t.Helper()
	m.setFaults(c.t, faults.Settings{Diverge: 1})
	eventually(c.t, m.config.ID+" has diverged", func() bool {
		c.addCouriers(1)
		return m.Fork() != peer.NoFork
	})
}

// editState changes a stopped node's state without its digest noticing, and leaves every checksum valid.
func (m *member) editState(t *testing.T, edit func(*store.Store)) {
	t.Helper()
	records, err := store.Open(m.file(datadir.StateFile))
	must(t, err)
	edit(records)
	records.Freeze()
	must(t, errors.Join(records.Flush(), records.Close()))
}

func overcharge(by int64) func(*store.Store) {
	return func(records *store.Store) {
		var key string
		var o *order.Order
		for at, value := range records.Scan(store.LiveOrders, "") {
			key, o = at, store.Decode[order.Order](value)
		}
		o.Quote.Plan.Parts[0].Sums.Total += by
		records.Put(store.LiveOrders, key, o)
	}
}

func totalOn(m *member, id order.ID) int64 { return orderOn(m.Node, id).Quote.Plan.Sums().Total }

func TestAnOutvotedReplicaStopsAndIsRefilled(t *testing.T) {
	t.Parallel()
	for _, role := range []string{"leader", "follower"} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			c := startCell(t, 3, withFaults)
			c.awaitComparedStates()
			outlier := c.leader()
			if role == "follower" {
				outlier = c.otherRunning(outlier)
			}
			c.diverge(outlier)
			forkedAt := outlier.Status().Applied
			c.restartAsAsked(outlier)
			c.addCouriers(1)
			c.checkReplicas()

			kept, err := repair.AuditFile(outlier.file(datadir.ForkedFile))
			if err != nil || kept.AppliedIndex < outlier.forks.LastIndex() {
				t.Errorf("the state that it kept ends at entry %d, and the fork is at %d: %v",
					kept.AppliedIndex, outlier.forks.LastIndex(), err)
			}
			eventually(t, "the entries before the fork are gone from its log", func() bool {
				c.addCouriers(1)
				first, _ := outlier.raft.Logs.FirstIndex()
				return first > outlier.forks.LastIndex()
			})
			for _, m := range c.members {
				eventually(t, "no fork is left", func() bool { return m.Fork() == peer.NoFork })
				if hadFork := !m.Status().LastForkAt.IsZero(); hadFork != (m == outlier) {
					t.Errorf("%s says %+v, and %s diverged by entry %d", m.config.ID, m.Status(), outlier.config.ID, forkedAt)
				}
			}
		})
	}
}

// The digests agree here, as those of a cell that forked before it kept any would.
func TestAStateThatDiffersAtAStartIsReplaced(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	c.openKitchen()
	id := c.awaitOrder(c.leader(), c.place(), awaitsKitchen).ID()
	c.checkReplicas()
	outlier := c.members[0]
	total := totalOn(outlier, id)
	c.stop(outlier)
	outlier.editState(t, overcharge(1))
	c.start(outlier)
	c.restartAsAsked(outlier)
	c.checkReplicas()
	if got := totalOn(outlier, id); got != total {
		t.Errorf("its order's total is %d, want %d", got, total)
	}
}

// foundVersion1Cell gives three nodes a state of version 1 with one order, whose authorisation has yet to be asked for.
func foundVersion1Cell(t *testing.T) (c *testCell, id order.ID) {
	t.Helper()
	c = newCell(t, 3)
	path := t.TempDir() + "/" + datadir.StateFile
	fsm, err := raftfsm.Open(raftfsm.Options{Path: path, Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	pune, err := newCity(c.options(c.members[0].config))
	must(t, err)
	pune.gateway.Close()
	ordering := placement(atHome)
	ordering.Survey = command.Survey{InCity: true, Reaches: []command.Reach{{RestaurantID: kitchenID, Delivers: true, Meters: 1000}}}
	for i, request := range []raftfsm.Request{
		{Command: &pune.lead},
		{Command: &command.PutRestaurant{ID: kitchenID, Profile: kitchenProfile()}},
		{Command: &command.PutMenu{RestaurantID: kitchenID, Items: menuOf("Dosa")}},
		ordering,
	} {
		encoded, err := raftfsm.Encode(request)
		must(t, err)
		entry := &raft.Log{Index: uint64(i + 1), Data: raftfsm.Pack(logtime.Of(time.Now()), [][]byte{encoded})}
		result := fsm.Apply(entry).([]command.Result)[0]
		must(t, result.Err)
		id = result.Outcome.PlacedID
	}
	must(t, errors.Join(fsm.Flush(), fsm.Close()))
	for _, m := range c.members {
		must(t, repair.Seed(m.config, path))
	}
	return c, id
}

func TestACellThatForkedInVersion1IsRepairedBeforeItsVersionRises(t *testing.T) {
	t.Parallel()
	c, id := foundVersion1Cell(t)
	outlier := c.members[2]
	outlier.editState(t, overcharge(1))
	c.start(c.members...)
	receive(t, "the outlier node to stop", outlier.Failed())
	if version := c.members[0].replica.CellVersion(); version != state.Version1 {
		t.Errorf("the cell is at version %d with a fork in it", version)
	}
	c.restartAsAsked(outlier)
	c.awaitComparedStates()
	c.awaitOrder(outlier, id, awaitsKitchen)
	c.checkReplicas()
}

func TestTheVersionWaitsForAMemberThatIsDown(t *testing.T) {
	t.Parallel()
	c, _ := foundVersion1Cell(t)
	c.start(c.members[:2]...)
	leader := c.leader()
	eventually(t, "the two have compared their states", func() bool {
		return c.members[0].replica.IsCompared() && c.members[1].replica.IsCompared()
	})
	must(t, leader.leadership.Load().comparison.RaiseVersionUncompared(t.Context()))
	if version := leader.replica.CellVersion(); version != state.Version1 {
		t.Fatalf("the cell is at version %d, and one member may run the first release", version)
	}
	c.start(c.members[2])
	c.awaitComparedStates()
}

func TestWithoutAMajorityNoMoneyMoves(t *testing.T) {
	t.Parallel()
	c, id := foundVersion1Cell(t)
	for i, m := range c.members {
		m.editState(t, overcharge(int64(i)))
	}
	c.start(c.members...)
	for _, m := range c.members {
		eventually(t, m.config.ID+" says so", func() bool { return m.Fork() == peer.NoMajority })
	}
	c.stop(c.members...)
	c.start(c.members...)
	leader := c.leader()
	_, err := leader.Submit(t.Context(), placement(atHome))
	wantRefusal(t, "an order", err, refusal.Unavailable)
	eventually(t, "the leader has compared again", func() bool { return c.leader().leadership.Load().comparison.FirstComparisonIsOver() })
	c.addCouriers(3)
	o := orderOn(leader.Node, id)
	if len(c.provider.received()) > 0 || !o.HasCall() || leader.replica.CellVersion() != state.Version1 {
		t.Errorf("the provider has had %v, and the cell is at version %d", c.provider.received(), leader.replica.CellVersion())
	}
}

func TestNoProviderCallRestsOnTheLeadersWordAlone(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withFaults)
	c.openKitchen()
	c.awaitComparedStates()
	absent := c.otherRunning(c.leader())
	c.stop(absent)
	outlier := c.leader()
	const ampleDisk = 1 << 40
	outlier.setFaults(t, faults.Settings{Diverge: 1, DiskBytes: ampleDisk})
	eventually(t, "the leader has read its faults", func() bool { return outlier.dir.Faults.DiskBytes() == ampleDisk })
	id := c.place() // the very entry in which it diverges, so no comparison can have come before
	eventually(t, "it finds that the two differ", func() bool { return outlier.Fork() == peer.NoMajority })
	c.addCouriers(3)
	if calls := c.provider.received(); len(calls) > 0 {
		t.Fatalf("the provider has had %v", calls)
	}

	c.start(absent)
	c.restartAsAsked(outlier)
	c.awaitOrder(outlier, id, awaitsKitchen)
	c.checkReplicas()
}

func TestADisputeOutlastsSilenceAndRestartsAndRefillsNobody(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withFaults, withEagerSnapshots)
	c.awaitComparedStates()
	straggler := c.leaveBehind()
	outlier := c.leader()
	intact := c.otherRunning(outlier)
	c.diverge(outlier)
	eventually(t, "both know", func() bool { return intact.Fork() == peer.NoMajority })
	c.crash(intact, outlier)

	c.start(outlier, straggler)
	behind := straggler.Status().Applied
	c.awaitLogged("no peer could give its state")
	if outlier.Fork() != peer.NoMajority || straggler.Status().Restores > 0 {
		t.Errorf("the outlier node says %q, and the third has gone from entry %d to %+v", outlier.Fork(), behind, straggler.Status())
	}
}

func TestAThirdMemberSettlesADisputeOverWholeStates(t *testing.T) {
	t.Parallel()
	c, id := foundVersion1Cell(t)
	outlier, third := c.members[0], c.members[2]
	outlier.editState(t, overcharge(1))
	c.start(c.members[:2]...)
	for _, m := range c.running() {
		eventually(t, m.config.ID+" knows of the dispute", func() bool { return m.Fork() == peer.NoMajority })
	}
	c.start(third)
	c.restartAsAsked(outlier)
	if outlier.Fork() != peer.NoFork {
		t.Errorf("with the majority's state it still says %q", outlier.Fork())
	}
	c.awaitComparedStates()
	c.awaitOrder(outlier, id, awaitsKitchen)
}

// Its own file names no other member.
func TestTheFounderOfACellThatHasGrownIsRefilled(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1, withFaults)
	founder := c.leader()
	for range 2 {
		added := c.newMember(withFaults)
		c.start(added)
		c.onLeader(func(n *Node) error { return n.AddMember(t.Context(), added.config.Self()) })
	}
	for _, m := range c.members {
		eventually(t, "all three vote", func() bool { return len(m.raft.Peers.Voters()) == 3 })
	}
	c.diverge(founder)
	c.restartAsAsked(founder)
	c.checkReplicas()
}
