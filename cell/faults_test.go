package cell

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/renameio/v2"

	"tiffin/cell/datadir"
	"tiffin/cell/faults"
	"tiffin/cell/peer"
	"tiffin/cell/repair"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

func withFaults(config *configs.Node) {
	config.Testing.FaultsFile = filepath.Join(config.DataDir, "faults.json")
}

func (m *member) setFaults(t *testing.T, settings faults.Settings) {
	t.Helper()
	text, err := json.Marshal(settings)
	must(t, err)
	must(t, renameio.WriteFile(m.config.Testing.FaultsFile, text, 0o600))
}

// With elections an hour away, only the dead leader's closed port can bring one on.
func TestFollowersElectAtOnceWhenTheLeadersProcessIsGone(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	for range 3 {
		c.addCouriers(1)
		c.checkReplicas()
		dead := c.leader()
		c.crash(dead)
		c.addCouriers(1)
		c.start(dead)
	}
	c.checkReplicas()
}

func TestAFollowerThatAloneLosesTheLeaderStartsNoElection(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	leader, cutOff := c.members[0], c.members[1]
	term := leader.Status().Term
	mine := peer.LeaderCheck{LeaderGone: true, LastIndex: 1 << 60}
	if cutOff.elector.IsBestCandidate(t.Context(), term, mine) {
		t.Error("its word alone was enough")
	}
	c.crash(c.members[2])
	c.addCouriers(2)
	if leader.Status().Term != term || cutOff.elector.CheckLeader(t.Context(), term).LeaderGone {
		t.Error("a follower's death unseated the leader")
	}
}

func TestAFullDiskStopsTheNodeAndNotTheCell(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withFaults)
	c.addCouriers(1)
	c.checkReplicas()
	victim := c.leader()
	victim.setFaults(t, faults.Settings{Disk: faults.DiskFull})
	eventually(t, "the write fails", func() bool {
		c.addCouriers(1)
		return victim.lifetime.failure() != nil
	})
	c.awaitFailure(victim, victim.config.DataDir, "no space left")
	c.wantStartRefused(victim.config, "no space left")

	victim.setFaults(t, faults.Settings{})
	c.start(victim)
	c.checkReplicas()
}

func TestALeaderWithAStuckDiskLeavesItsCellAndRejoins(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withFaults, func(config *configs.Node) { config.Raft.DiskTimeout = configs.Duration(time.Second) })
	c.addCouriers(1)
	c.checkReplicas()
	stuck := c.leader()
	stuck.setFaults(t, faults.Settings{Disk: faults.DiskStuck})
	eventually(t, "another node takes writes", func() bool {
		c.addCouriers(1)
		return stuck.Status().DiskStuck
	})
	if status := stuck.Status(); status.Role == "leader" || status.Leader.ID != "" || stuck.Leads() {
		t.Errorf("it says %+v", status)
	}
	stuck.setFaults(t, faults.Settings{})
	c.checkReplicas()
	c.makeLeader(stuck)
	c.addCouriers(1)
}

func TestADiskThatStaysStuckStopsTheNode(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1, withFaults, func(config *configs.Node) { config.Raft.DiskTimeout = configs.Duration(100 * time.Millisecond) })
	only := c.leader()
	only.setFaults(t, faults.Settings{Disk: faults.DiskStuck})
	eventually(t, "it fails", func() bool {
		_, err := only.Submit(t.Context(), putCourier("pune.ravi"))
		return err != nil
	})
	receive(t, "the node to fail", only.Failed())
	only.setFaults(t, faults.Settings{})
	c.awaitFailure(only, only.config.DataDir, "has not answered")
}

func TestALeaderWithAWrongClockGoesByItsPeers(t *testing.T) {
	t.Parallel()
	const year = 365 * 24 * 3600
	for _, skew := range []int64{year, -year} {
		c := startCell(t, 3, withFaults)
		c.openKitchen()
		request := placement(atHome)
		request.Key = "lunch"
		placed := c.submit(request).PlacedID
		wrong := c.others(c.leader())[0]
		c.stop(wrong)
		wrong.setFaults(t, faults.Settings{ClockSkewSeconds: skew})
		c.start(wrong)
		c.catchUp(wrong)
		eventually(t, "it knows its skew", func() bool {
			return wrong.Status().ClockSkew.Round(time.Hour) == time.Duration(skew)*time.Second
		})
		c.makeLeader(wrong)
		c.submit(raftfsm.Request{Command: &command.Tick{}})

		o := c.awaitOrder(wrong, placed, awaitsKitchen)
		later := orderOn(wrong.Node, c.place())
		off := later.PlacedAt - logtime.Of(time.Now())
		if max(off, -off) > 600*logtime.Second || time.Until(wrong.Clock.Now()).Abs() > time.Hour {
			t.Errorf("with a skew of %d s, an order was placed at %s", skew, later.PlacedAt)
		}
		if again := c.submit(request).PlacedID; again != placed || o.Child(1).State != order.PendingAccept {
			t.Errorf("with a skew of %d s, the key gives %s, and its order %s is %s", skew, again, placed, o.Child(1).State)
		}
	}
}

func TestCloseDoesNotWaitForAStuckDisk(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3, withFaults, func(config *configs.Node) { config.Raft.DiskTimeout = configs.Duration(time.Second) })
	stuck := c.leader()
	stuck.setFaults(t, faults.Settings{Disk: faults.DiskStuck})
	eventually(t, "a write waits for the disk", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		_, err := stuck.Submit(ctx, putCourier("pune.ravi"))
		return err != nil
	})
	err := stuck.Close()
	stuck.setFaults(t, faults.Settings{})
	eventually(t, "its files are closed after all", func() bool {
		_, err := repair.AuditFile(stuck.file(datadir.StateFile))
		return err == nil
	})
	stuck.Node = nil
	if err == nil || !strings.Contains(err.Error(), "does not answer") {
		t.Errorf("Close gave %v", err)
	}
}
