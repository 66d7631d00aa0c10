package fsmtest

import (
	"cmp"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
)

// rightCode is the hand-over code that the leader of these tests always makes.
const rightCode = "408152"

var whereabouts = map[string]order.Whereabouts{"door": order.AtDoor, "elsewhere": order.Elsewhere, "unknown": order.Unlocated}

// withDoor gives a courier's verb the options [at=door|elsewhere|unknown] [cause=] [code=]. By default they are at the door.
func withDoor(plain verb) verb {
	return func(s *script, w words) raftfsm.Request {
		request := plain(s, w)
		at, known := whereabouts[cmp.Or(w.take("at"), "door")]
		if !known {
			s.t.Fatal("at: unknown place")
		}
		cause, err := order.ParseCause(w.take("cause"))
		must(s.t, err)
		cmd := request.Command.(*command.Act)
		cmd.Cause = cause
		cmd.Code = w.take("code")
		request.Survey = command.Survey{Whereabouts: at, HandoverCode: rightCode}
		return request
	}
}

var _ = declare("reach-door", reachDoor)

// reach-door COURIER CHILD… is their position reaching the address.
func reachDoor(s *script, w words) raftfsm.Request {
	return raftfsm.Request{Command: &command.VisitDoor{CourierID: "blr." + w.args[0], Reached: s.childIDs(w.args[1:])}}
}

var _ = declare("leave-door", leaveDoor)

// leave-door COURIER CHILD…
func leaveDoor(s *script, w words) raftfsm.Request {
	return raftfsm.Request{Command: &command.VisitDoor{CourierID: "blr." + w.args[0], Left: s.childIDs(w.args[1:])}}
}

func (s *script) childIDs(names []string) (ids []order.ChildID) {
	for _, name := range names {
		ids = append(ids, s.id(name))
	}
	return ids
}
