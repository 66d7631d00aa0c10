package view

import (
	"tiffin/httpd/api"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// Membership is the reply to a write to a group.
func Membership(m *command.Membership) api.Membership {
	return api.Membership{
		GroupID:    m.GroupID.String(),
		Version:    m.Version,
		ExpiresAt:  m.ExpiresAt,
		Member:     m.Member,
		PaidBy:     m.PaidBy,
		Invitation: m.Invitation,
	}
}

// Group shows a group to one of its members or to staff.
func (v Viewer) Group(group *state.Group) api.Group {
	shown := api.Group{
		Membership: api.Membership{GroupID: group.ID.String(), Version: group.Version, ExpiresAt: group.ExpiresAt},
		Currency:   v.State.City().Currency,
		Address:    address(&group.Address),
		DeliverAt:  group.DeliverAt,
	}
	if group.OrderID != 0 {
		shown.OrderID = new(group.OrderID.String())
	}
	if v.Actor.Role == order.Customer {
		mine := group.MemberOf(v.Actor.ID)
		shown.Member = mine.Member.Number
		shown.PaidBy = mine.Member.PaidBy
		if shown.Member == order.Host {
			shown.Invitation = group.Invitation
		}
	}
	quote := v.State.Quote(group.QuoteID)
	open := group.OrderID == 0 || v.State.Order(group.OrderID).EndedUnpaid()
	for _, from := range group.Members {
		member := api.GroupMember{Member: v.member(from.Member), Subtotal: from.Subtotal}
		if quote != nil && quote.Party.Version == group.Version {
			member.Share = new(quote.Plan.ShareOf(from.Member.Number))
		}
		for _, line := range from.Lines {
			if open && line.MenuVersion != v.State.Restaurant(line.RestaurantID).MenuVersion {
				member.StaleMenu = true
			}
			member.Items = append(member.Items, api.CartItem{
				RestaurantID: line.RestaurantID,
				MenuVersion:  line.MenuVersion,
				ItemID:       line.ItemID,
				Quantity:     line.Quantity,
				Options:      options(line.Options),
				Note:         line.Note,
			})
		}
		shown.Members = append(shown.Members, member)
	}
	return shown
}

func (v Viewer) member(from order.Member) api.Member {
	shown := api.Member{Member: from.Number, Name: from.Name, PaidBy: from.PaidBy}
	if v.Actor.IsStaff() || v.Actor.ID == from.CustomerID {
		shown.CustomerID = from.CustomerID
	}
	return shown
}

func (v Viewer) quotedParty(quote *order.Quote) (shown api.Party) {
	if quote.Party == nil {
		return shown
	}
	shown.GroupID = quote.Party.GroupID.String()
	for _, member := range quote.Party.Members {
		shown.Members = append(shown.Members, api.Share{Member: v.member(member), Sums: quote.Plan.ShareOf(member.Number)})
	}
	return shown
}

func (v Viewer) party(o *order.Order) api.Party {
	shown := v.quotedParty(o.Quote)
	for i := range shown.Members {
		share := &shown.Members[i]
		number := share.Member.Member
		share.Refunded = share.Total - o.OwedBy(number)
		if v.seesMoneyOf(o, number) {
			share.Payment = v.payment(o, func(payer int) bool { return payer == number })
		}
	}
	return shown
}
