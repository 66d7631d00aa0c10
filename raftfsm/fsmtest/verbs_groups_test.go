package fsmtest

import (
	"cmp"
	"fmt"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
)

func customer(id string) order.Actor { return order.Actor{Role: order.Customer, ID: id} }

// inviting is a survey with an invitation that has not been used before.
func (s *script) inviting() command.Survey {
	survey := nearby()
	survey.Invitation = fmt.Sprint("invitation", len(s.log)-1)
	return survey
}

var _ = declare("group", openGroup)

// group NAME [deliverIn=SECONDS] is opened by asha.
func openGroup(s *script, w words) raftfsm.Request {
	return raftfsm.Request{Actor: asha, Survey: s.inviting(), Command: &command.OpenGroup{DeliverAt: cartOf(s, w).DeliverAt}}
}

var _ = declare("join", joinGroup)

// join GROUP CUSTOMER [invitation=] has the present invitation unless another is given.
func joinGroup(s *script, w words) raftfsm.Request {
	cmd := &command.JoinGroup{ID: s.groups[w.args[0]], Invitation: "none"}
	if group := s.state().Group(cmd.ID); group != nil {
		cmd.Invitation = group.Invitation
	}
	cmd.Invitation = cmp.Or(w.take("invitation"), cmd.Invitation)
	return raftfsm.Request{Actor: customer(w.args[1]), Command: cmd}
}

var _ = declare("items", putItems)

// items GROUP CUSTOMER RESTAURANT/ITEM[*QUANTITY]… [card=] [save=true] [menu=VERSION]
func putItems(s *script, w words) raftfsm.Request {
	_, namesCard := w.options["card"]
	cmd := &command.PutGroupItems{
		ID: s.groups[w.args[0]], SameCard: !namesCard,
		Lines: cartOf(s, words{w.args[1:], w.options}).Lines, MethodID: w.take("card"), SaveCard: w.take("save") == "true",
	}
	return raftfsm.Request{Actor: customer(w.args[1]), Survey: nearby(), Command: cmd}
}

var _ = declare("remove", removeMember)

// remove GROUP MEMBER
func removeMember(s *script, w words) raftfsm.Request {
	cmd := &command.RemoveMember{ID: s.groups[w.args[0]], Member: int(s.number(w.args[1]))}
	return raftfsm.Request{Actor: asha, Survey: s.inviting(), Command: cmd}
}

var _ = declare("quote-group", quoteGroup)

// quote-group NAME GROUP [tip=] [coupon=] [allOrNothing=true]
func quoteGroup(s *script, w words) raftfsm.Request {
	extras := cartOf(s, words{w.args[1:], w.options})
	cmd := &command.QuoteGroup{ID: s.groups[w.args[1]], Coupon: extras.Coupon, Tip: extras.Tip, AllOrNothing: extras.AllOrNothing}
	if group := s.state().Group(cmd.ID); group != nil {
		extras.DeliverAt = group.DeliverAt
	}
	return raftfsm.Request{Actor: asha, Survey: surveyOf(extras), Command: cmd}
}
