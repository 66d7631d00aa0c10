package fsmtest

import (
	"cmp"
	"fmt"

	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
)

func customer(id string) order.Actor { return order.Actor{Role: order.Customer, ID: id} }

// inviting is a survey with an invitation that has not been used before.
func (s *script) inviting() raftfsm.Survey {
	survey := nearby()
	survey.Invitation = fmt.Sprint("invitation", len(s.log))
	return survey
}

// group NAME [deliverIn=SECONDS] is opened by asha.
func openGroup(s *script, w words) raftfsm.Request {
	return raftfsm.Request{Actor: asha, Survey: s.inviting(), Command: &raftfsm.OpenGroup{DeliverAt: cartOf(s, w).DeliverAt}}
}

// join GROUP CUSTOMER [invitation=] has the present invitation unless another is given.
func joinGroup(s *script, w words) raftfsm.Request {
	command := &raftfsm.JoinGroup{ID: s.groups[w.args[0]], Invitation: "none"}
	if group := s.state().Group(command.ID); group != nil {
		command.Invitation = group.Invitation
	}
	command.Invitation = cmp.Or(w.take("invitation"), command.Invitation)
	return raftfsm.Request{Actor: customer(w.args[1]), Command: command}
}

// items GROUP CUSTOMER RESTAURANT/ITEM[*QUANTITY]… [card=] [save=true] [menu=VERSION]
func putItems(s *script, w words) raftfsm.Request {
	_, namesCard := w.options["card"]
	command := &raftfsm.PutGroupItems{
		ID: s.groups[w.args[0]], SameCard: !namesCard,
		Lines: cartOf(s, words{w.args[1:], w.options}).Lines, MethodID: w.take("card"), SaveCard: w.take("save") == "true",
	}
	return raftfsm.Request{Actor: customer(w.args[1]), Survey: nearby(), Command: command}
}

// remove GROUP MEMBER
func removeMember(s *script, w words) raftfsm.Request {
	command := &raftfsm.RemoveMember{ID: s.groups[w.args[0]], Member: int(s.number(w.args[1]))}
	return raftfsm.Request{Actor: asha, Survey: s.inviting(), Command: command}
}

// quote-group NAME GROUP [tip=] [coupon=] [allOrNothing=true]
func quoteGroup(s *script, w words) raftfsm.Request {
	extras := cartOf(s, words{w.args[1:], w.options})
	command := &raftfsm.QuoteGroup{ID: s.groups[w.args[1]], Coupon: extras.Coupon, Tip: extras.Tip, AllOrNothing: extras.AllOrNothing}
	if group := s.state().Group(command.ID); group != nil {
		extras.DeliverAt = group.DeliverAt
	}
	return raftfsm.Request{Actor: asha, Survey: surveyOf(extras), Command: command}
}
