package view

import (
	"tiffin/httpd/api"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
)

// Membership is the reply to a write to a group.
func Membership(m *raftfsm.Membership) api.Membership {
	return api.Membership{GroupID: m.GroupID.String(), Version: m.Version, ExpiresAt: m.ExpiresAt, Member: m.Member, PaidBy: m.PaidBy, Invitation: m.Invitation}
}

// Group is a group, for one of its members or for staff.
func (v Viewer) Group(group *raftfsm.Group) api.Group {
	shown := api.Group{
		Membership: api.Membership{GroupID: group.ID.String(), Version: group.Version, ExpiresAt: group.ExpiresAt},
		Currency:   v.State.City().Currency, Address: address(&group.Address), DeliverAt: group.DeliverAt,
	}
	if group.OrderID != 0 {
		shown.OrderID = new(group.OrderID.String())
	}
	if mine := group.MemberOf(v.Actor.ID); v.Actor.Role == order.Customer {
		if shown.Member, shown.PaidBy = mine.Member.Number, mine.Member.PaidBy; shown.Member == order.Host {
			shown.Invitation = group.Invitation
		}
	}
	quote, open := v.State.Quote(group.QuoteID), group.OrderID == 0 || v.State.Order(group.OrderID).EndedUnpaid()
	for _, from := range group.Members {
		member := api.GroupMember{Member: v.member(from.Member), Subtotal: from.Subtotal}
		if quote != nil && quote.Party.Version == group.Version {
			member.Share = new(quote.Plan.ShareOf(from.Member.Number))
		}
		for _, line := range from.Lines {
			member.StaleMenu = member.StaleMenu || open && line.MenuVersion != v.State.Restaurant(line.RestaurantID).MenuVersion
			member.Items = append(member.Items, api.CartItem{
				RestaurantID: line.RestaurantID, MenuVersion: line.MenuVersion, ItemID: line.ItemID, Quantity: line.Quantity, Options: options(line.Options), Note: line.Note,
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
		if share.Refunded = share.Total - o.OwedBy(number); v.seesMoneyOf(o, number) {
			share.Payment = v.payment(o, func(payer int) bool { return payer == number })
		}
	}
	return shown
}
