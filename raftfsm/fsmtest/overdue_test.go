package fsmtest

import (
	"testing"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// In each of these a deadline has come, and no Tick has fired it yet.

func (s *script) alarmsOf(name string) order.Alarms {
	return s.state().Order(s.ids[name]).Child(1).Alarms
}

func TestAnOfferCannotBringAnOverdueOrderBack(t *testing.T) {
	s := newScript(t, "")
	s.runAll("place A cafe/chai", "provider A", "accept A", "provider A")
	s.now = s.alarmsOf("A").Deadline - logtime.Second
	s.runAll("offer kiran:A-1")
	s.now += logtime.Second
	s.run("answer kiran yes")
	s.run("tick")
	s.wantState(order.Cancelled, "A")
	s.mustPassAudit()
}

func TestArrivingTooLateKeepsNoJob(t *testing.T) {
	s := newScript(t, "")
	s.runAll("place A cafe/chai", "provider A", "accept A", "provider A", "offer kiran:A-1", "answer kiran yes")
	child := s.state().Order(s.ids["A"]).ChildID(1)
	courier := s.state().Order(child.Order).Child(1).CourierID
	s.now = s.alarmsOf("A").CourierLate
	s.mustSubmit(&command.Arrive{CourierID: courier, Children: []order.ChildID{child}})
	s.run("tick")
	if holder := s.state().Order(child.Order).Child(1).Holder(); holder != "" {
		t.Errorf("%s still has the job", holder)
	}
	s.mustPassAudit()
}
