package httpd

import (
	"strconv"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
)

func (c *call) groupID() (order.ID, error) {
	id, err := order.ParseID(c.param("id"))
	if err != nil || id.Seq != 0 {
		return 0, raftfsm.NoGroup(c.param("id"))
	}
	return id.Order, nil
}

// decodeForGroup reads the body of a write to the group in the path, and returns its id.
func (c *call) decodeForGroup(into any) (order.ID, error) {
	if err := c.decode(into); err != nil {
		return 0, err
	}
	return c.groupID()
}

func (c *call) submitToGroup(command raftfsm.Command) (any, error) {
	outcome, err := c.submit(command)
	if err != nil {
		return nil, err
	}
	return view.Membership(outcome.Membership), nil
}

func openGroup(c *call) (any, error) {
	var body api.GroupBody
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	address, err := body.CheckedAddress()
	if err != nil {
		return nil, err
	}
	return c.submitToGroup(&raftfsm.OpenGroup{Address: address, DeliverAt: body.DeliverAt, Name: body.Name})
}

func getGroup(c *call) (any, error) {
	id, err := c.groupID()
	if err != nil {
		return nil, err
	}
	return c.readLatest(func(v view.Viewer) (any, error) {
		group := v.State.Group(id)
		if group == nil || v.Now >= group.ExpiresAt || !v.Actor.IsStaff() && group.MemberOf(v.Actor.ID) == nil {
			return nil, raftfsm.NoGroup(id.String())
		}
		return v.Group(group), nil
	})
}

func joinGroup(c *call) (any, error) {
	var body api.JoinBody
	id, err := c.decodeForGroup(&body)
	if err != nil {
		return nil, err
	}
	return c.submitToGroup(&raftfsm.JoinGroup{ID: id, Invitation: body.Invitation, Name: body.Name})
}

func removeGroupMember(c *call) (any, error) {
	id, err := c.decodeForGroup(&struct{}{})
	if err != nil {
		return nil, err
	}
	member, _ := strconv.Atoi(c.param("member")) // nobody is member 0
	return c.submitToGroup(&raftfsm.RemoveMember{ID: id, Member: member})
}

func putGroupItems(c *call) (any, error) {
	var body api.GroupItemsBody
	id, err := c.decodeForGroup(&body)
	if err != nil {
		return nil, err
	}
	lines, err := body.Lines()
	if err != nil {
		return nil, err
	}
	command := &raftfsm.PutGroupItems{ID: id, Lines: lines, SameCard: body.PaymentMethodID == nil, SaveCard: body.SaveCard}
	if !command.SameCard {
		command.MethodID = *body.PaymentMethodID
	}
	return c.submitToGroup(command)
}

func quoteGroup(c *call) (any, error) {
	var body api.GroupQuoteBody
	id, err := c.decodeForGroup(&body)
	if err != nil {
		return nil, err
	}
	return c.submitQuote(&raftfsm.QuoteGroup{ID: id, Coupon: body.Coupon, Tip: body.Tip, AllOrNothing: body.AllOrNothing})
}
