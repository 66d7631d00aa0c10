package cell

import (
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
)

func TestAWaitAtTheDoorOutlivesTheLeaderThatKnewThePosition(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1, withVirtualClock, withRule("door_wait_seconds", 60))
	only := c.members[0]
	ravi := order.Actor{Role: order.Courier, ID: "pune.ravi"}
	c.openKitchen()
	c.submit(putCourier(ravi.ID))
	id := order.ChildID{Order: c.place(), Seq: 1}
	c.stepTo(noon)
	c.accept(id.Order)
	c.submit(raftfsm.Request{Actor: order.Actor{Role: order.Support, ID: "sam"}, Command: &command.Reassign{ID: id, CourierID: ravi.ID}})
	c.submit(raftfsm.Request{Actor: ravi, Command: &command.Act{ID: id, Action: order.Collect}})
	reportFromDoor := func(n *Node) error { return n.ReportPosition(ravi.ID, atHome) }
	c.onLeader(reportFromDoor)

	c.stop(only)
	c.start(only)
	c.stepTo(noon.Plus(60))
	c.onLeader(reportFromDoor)
	c.submit(raftfsm.Request{Actor: ravi, Command: &command.Act{ID: id, Action: order.Undeliverable}})
	if child := orderOn(only.Node, id.Order).Child(1); child.Ending.String() != "customer" || child.DoorVisits != 1 {
		t.Errorf("the child ended as %s, after %d waits, with the flags %v", child.Ending, child.DoorVisits, child.Flags)
	}
}
