package cell

import (
	"fmt"
	"slices"
	"testing"

	"tiffin/cell/peer"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

func TestChangesOfMembersAndLeaderAreInTheTrail(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	ctx := OnBehalfOf(t.Context(), order.Actor{Role: order.Operator, ID: "olu"})
	second := c.newMember()
	c.start(second)
	twice := func(change func(*Node) error) {
		c.onLeader(change)
		c.onLeader(change)
	}

	twice(func(n *Node) error { return n.AddMember(ctx, second.config.Self()) })
	eventually(t, "it has its vote, and has caught up", func() bool {
		return len(peer.VoterIDs(c.leader().raft.Peers.Refresh())) == 2 && !second.Report().Catching
	})
	wantFailure(t, "a transfer to a stranger", c.leader().TransferLeader(ctx, "n9"), "there is no member")
	twice(func(n *Node) error { return n.TransferLeader(ctx, "n2") })
	twice(func(n *Node) error { return n.RemoveMember(ctx, "n1") })

	var got []string
	second.View(func(s *state.View) {
		for _, entry := range slices.Backward(s.Activity(0, 10)) {
			before, after := entry.Before.Fields, entry.After.Fields
			got = append(got, fmt.Sprintf("%s %s %s: %v led by %v, then %v led by %v",
				entry.Actor, entry.Action, entry.Subject, before[0].Value(), before[1].Value(), after[0].Value(), after[1].Value()))
		}
	})
	want := []string{
		"operator:olu member.add n2: [n1] led by n1, then [n1 n2] led by n1",
		"operator:olu leader.transfer n2: [n1 n2] led by n1, then [n1 n2] led by n2",
		"operator:olu member.remove n1: [n1 n2] led by n2, then [n2] led by n2",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the trail has %q, want %q", got, want)
	}
}
