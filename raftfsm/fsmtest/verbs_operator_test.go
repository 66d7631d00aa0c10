package fsmtest

import (
	"cmp"
	"strings"

	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
)

// partyNamed reads restaurant:NAME or courier:NAME.
func partyNamed(text string) order.Actor {
	roleName, name, _ := strings.Cut(text, ":")
	role, _ := order.ParseRole(roleName)
	return order.Actor{Role: role, ID: "blr." + name}
}

var _ = declare("access", setAccess)

// access restaurant:NAME|courier:NAME suspend|lift|revoke
func setAccess(s *script, w words) raftfsm.Request {
	cmd := &command.SetAccess{Party: partyNamed(w.args[0]), Suspended: w.args[1] == "suspend", Revoke: w.args[1] == "revoke"}
	return raftfsm.Request{Actor: operator, Survey: command.Survey{WallClock: s.now}, Command: cmd}
}

var _ = declare("erase", erase)

// erase CUSTOMER [from=ID]
func erase(s *script, w words) raftfsm.Request {
	cmd := &command.Erase{CustomerID: w.args[0], From: order.ID(s.number(w.take("from")))}
	return raftfsm.Request{Actor: operator, Command: cmd}
}

var _ = declare("archive", archive)

// archive ORDER… removes them, as if they had just been copied.
func archive(s *script, w words) raftfsm.Request {
	cmd := &command.RemoveArchived{}
	for _, name := range w.args {
		o := cmp.Or(s.state().Order(s.id(name).Order), &order.Order{})
		cmd.Orders = append(cmd.Orders, command.ArchivedOrder{ID: s.id(name).Order, Version: o.Version, Entries: len(o.Entries)})
	}
	return raftfsm.Request{Actor: operator, Survey: command.Survey{Feed: command.SurveyFeed(s.View)}, Command: cmd}
}

func secretOf(customerID string) string { return "secret of " + customerID }

func doorOf(customerID string) catalog.Location {
	return catalog.Location{Lat: 12 + float64(customerID[0])/1000, Lng: 77.5}
}

// personalise fills every field of a request that may hold personal data with text that can be traced to the customer.
func (s *script) personalise(request raftfsm.Request) {
	secret := secretOf(request.Actor.ID)
	fill := func(address *order.Address, lines []order.CartLine) {
		*address = order.Address{
			Location:     doorOf(request.Actor.ID),
			Text:         secret,
			Name:         secret,
			Phone:        secret,
			Instructions: secret,
		}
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
	switch cmd := request.Command.(type) {
	case *command.MakeQuote:
		fill(&cmd.Cart.Address, cmd.Cart.Lines)
	case *command.Place:
		if cmd.Cart != nil {
			fill(&cmd.Cart.Address, cmd.Cart.Lines)
		}
	case *command.OpenGroup:
		fill(&cmd.Address, nil)
		cmd.Name = secret
	case *command.JoinGroup:
		cmd.Name = secret
	case *command.PutGroupItems:
		fill(new(order.Address), cmd.Lines)
	case *command.Act:
		if cmd.Action.TakesReason() {
			cmd.Reason = ofOrder(cmd.ID)
		}
	case *command.AddNote:
		cmd.Text = ofOrder(cmd.ID)
	case *command.Refund:
		cmd.Reason = ofOrder(cmd.ID)
	case *command.Force:
		cmd.Reason = ofOrder(cmd.ID)
	}
}
