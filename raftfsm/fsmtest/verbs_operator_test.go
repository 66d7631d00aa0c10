package fsmtest

import (
	"cmp"
	"strings"

	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
)

// access restaurant:NAME|courier:NAME suspend|lift|revoke
func setAccess(s *script, w words) raftfsm.Request {
	roleName, name, _ := strings.Cut(w.args[0], ":")
	role, _ := order.ParseRole(roleName)
	command := &raftfsm.SetAccess{Party: order.Actor{Role: role, ID: "blr." + name}, Suspended: w.args[1] == "suspend", Revoke: w.args[1] == "revoke"}
	return raftfsm.Request{Actor: operator, Survey: raftfsm.Survey{WallClock: s.now}, Command: command}
}

// erase CUSTOMER [from=ID]
func erase(s *script, w words) raftfsm.Request {
	return raftfsm.Request{Actor: operator, Command: &raftfsm.Erase{CustomerID: w.args[0], From: order.ID(s.number(w.take("from")))}}
}

// archive ORDER… removes them, as if they had just been copied.
func archive(s *script, w words) raftfsm.Request {
	command := &raftfsm.RemoveArchived{}
	for _, name := range w.args {
		o := cmp.Or(s.state().Order(s.id(name).Order), &order.Order{})
		command.Orders = append(command.Orders, raftfsm.Copied{ID: s.id(name).Order, Version: o.Version, Entries: len(o.Entries)})
	}
	return raftfsm.Request{Actor: operator, Command: command}
}

func secretOf(customerID string) string { return "secret of " + customerID }

func doorOf(customerID string) catalog.Location {
	return catalog.Location{Lat: 12 + float64(customerID[0])/1000, Lng: 77.5}
}

// personalise has customers, and those who deal with them, say all that can be said of a person.
func (s *script) personalise(request raftfsm.Request) {
	secret := secretOf(request.Actor.ID)
	fill := func(address *order.Address, lines []order.CartLine) {
		*address = order.Address{Location: doorOf(request.Actor.ID), Text: secret, Name: secret, Phone: secret, Instructions: secret}
		for i := range lines {
			lines[i].Note = secret
		}
	}
	ofOrder := func(id order.ChildID) string {
		if o := s.state().Order(id.Order); o != nil {
			return secretOf(o.Quote.CustomerID)
		}
		return "nothing"
	}
	switch command := request.Command.(type) {
	case *raftfsm.MakeQuote:
		fill(&command.Cart.Address, command.Cart.Lines)
	case *raftfsm.Place:
		if command.Cart != nil {
			fill(&command.Cart.Address, command.Cart.Lines)
		}
	case *raftfsm.OpenGroup:
		fill(&command.Address, nil)
		command.Name = secret
	case *raftfsm.JoinGroup:
		command.Name = secret
	case *raftfsm.PutGroupItems:
		fill(new(order.Address), command.Lines)
	case *raftfsm.Act:
		if command.Action.TakesReason() {
			command.Reason = ofOrder(command.ID)
		}
	case *raftfsm.AddNote:
		command.Text = ofOrder(command.ID)
	case *raftfsm.Refund:
		command.Reason = ofOrder(command.ID)
	case *raftfsm.Force:
		command.Reason = ofOrder(command.ID)
	}
}
