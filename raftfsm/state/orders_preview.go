package state

import (
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// TryCancel returns what an actor's cancel would do at a time, and to which children. It changes nothing.
func (v *View) TryCancel(id order.ChildID, actor order.Actor, now logtime.Time) (*Acted, []order.ChildID, error) {
	o := v.Order(id.Order)
	if o == nil {
		return nil, nil, order.NotFound(id)
	}
	if o.SetAside {
		return nil, nil, v.RefuseSetAside(id, actor)
	}
	change := order.Edit(o, v.SettingOf(o.RulesVersion, now))
	moved, err := change.Act(id, order.Step{Actor: actor, Action: order.Cancel})
	if err != nil {
		return nil, nil, err
	}
	var children []order.ChildID
	for _, seq := range moved {
		children = append(children, o.ChildID(seq))
	}
	return ActedOn(change, moved), children, nil
}

// ActedOn sums up a change that has moved the children with these seqs.
func ActedOn(change *order.Change, moved []int) *Acted {
	before, after := change.Before, change.Order
	acted := &Acted{ID: order.ChildID{Order: after.ID()}, Status: after.Status(), Version: after.Version}
	if len(moved) == 1 {
		acted.ID.Seq = moved[0]
		acted.State = after.Child(moved[0]).State
	}
	for _, seq := range moved {
		acted.Waived += after.Child(seq).Refunded - before.Child(seq).Refunded
		acted.Owed += after.OwedFor(seq)
	}
	return acted
}
