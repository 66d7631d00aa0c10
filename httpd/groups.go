package httpd

import (
	"strconv"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

func init() {
	handle(api.OpenGroup, openGroup)
	handle(api.GetGroup, getGroup)
	handle(api.JoinGroup, joinGroup)
	handle(api.RemoveGroupMember, removeGroupMember)
	handle(api.PutGroupItems, putGroupItems)
	handle(api.QuoteGroup, quoteGroup)
}

// groupID returns the group that the path names.
func (c *call) groupID() (order.ID, error) {
	id, err := order.ParseID(c.param("id"))
	if err != nil || id.Seq != 0 {
		return 0, state.NoGroup(c.param("id"))
	}
	return id.Order, nil
}

func (c *call) submitToGroup(cmd command.Command) (api.Membership, error) {
	outcome, err := c.submit(cmd)
	if err != nil {
		return api.Membership{}, err
	}
	return view.Membership(outcome.Membership), nil
}

func openGroup(c *call, body api.GroupBody) (api.Membership, error) {
	address, err := body.CheckedAddress()
	if err != nil {
		return api.Membership{}, err
	}
	return c.submitToGroup(&command.OpenGroup{Address: address, DeliverAt: body.DeliverAt, Name: body.Name})
}

func getGroup(c *call, _ api.None) (api.Group, error) {
	id, err := c.groupID()
	if err != nil {
		return api.Group{}, err
	}
	return readLatest(c, func(v view.Viewer) (api.Group, error) {
		group := v.State.Group(id)
		exists := group != nil && v.Now < group.ExpiresAt
		mayRead := exists && (v.Actor.IsStaff() || group.MemberOf(v.Actor.ID) != nil)
		if !mayRead {
			return api.Group{}, state.NoGroup(id.String())
		}
		return v.Group(group), nil
	})
}

func joinGroup(c *call, body api.JoinBody) (api.Membership, error) {
	id, err := c.groupID()
	if err != nil {
		return api.Membership{}, err
	}
	return c.submitToGroup(&command.JoinGroup{ID: id, Invitation: body.Invitation, Name: body.Name})
}

func removeGroupMember(c *call, _ api.None) (api.Membership, error) {
	id, err := c.groupID()
	if err != nil {
		return api.Membership{}, err
	}
	member, _ := strconv.Atoi(c.param("member")) // A malformed number becomes 0, which no member has.
	return c.submitToGroup(&command.RemoveMember{ID: id, Member: member})
}

func putGroupItems(c *call, body api.GroupItemsBody) (api.Membership, error) {
	id, err := c.groupID()
	if err != nil {
		return api.Membership{}, err
	}
	lines, err := body.Lines()
	if err != nil {
		return api.Membership{}, err
	}
	cmd := &command.PutGroupItems{ID: id, Lines: lines, SameCard: body.PaymentMethodID == nil, SaveCard: body.SaveCard}
	if !cmd.SameCard {
		cmd.MethodID = *body.PaymentMethodID
	}
	return c.submitToGroup(cmd)
}

func quoteGroup(c *call, body api.GroupQuoteBody) (api.Quote, error) {
	id, err := c.groupID()
	if err != nil {
		return api.Quote{}, err
	}
	return c.submitQuote(&command.QuoteGroup{ID: id, Coupon: api.FoldCouponCode(body.Coupon), Tip: body.Tip, AllOrNothing: body.AllOrNothing})
}
