package view

import (
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// An export is built up from what is the customer's own, and not cut down from what staff see,
// so that a new field of an order cannot bring another member's data into it. The viewer is the customer.

// ExportedAccount shows what the city holds about the viewer besides their orders and their uses of coupons.
func (v Viewer) ExportedAccount() *api.ExportedAccount {
	customerID := v.Actor.ID
	shown := &api.ExportedAccount{
		Suspended: v.State.IsCustomerSuspended(customerID),
		ErasedAt:  v.State.ErasedAt(v.Actor),
		Cards:     v.Cards().Cards,
	}
	for _, id := range v.State.QuotesWith(customerID) {
		quote := v.State.Quote(id)
		shown.Quotes = append(shown.Quotes, api.ExportedQuote{QuoteID: id.String(), ExpiresAt: quote.ExpiresAt, ExportedCart: v.ownPart(quote)})
	}
	for _, id := range v.State.GroupsWith(customerID) {
		shown.Groups = append(shown.Groups, v.exportedGroup(v.State.Group(id)))
	}
	return shown
}

func (v Viewer) exportedGroup(group *state.Group) api.ExportedGroup {
	mine := group.MemberOf(v.Actor.ID)
	shown := api.ExportedGroup{GroupID: group.ID.String(), ExpiresAt: group.ExpiresAt, Name: mine.Member.Name, PaymentMethodID: mine.MethodID}
	if mine.Member.Number == order.Host {
		shown.Address = address(&group.Address)
	}
	for _, line := range mine.Lines {
		shown.Items = append(shown.Items, api.CartItem{
			RestaurantID: line.RestaurantID,
			MenuVersion:  line.MenuVersion,
			ItemID:       line.ItemID,
			Quantity:     line.Quantity,
			Options:      options(line.Options),
			Note:         line.Note,
		})
	}
	return shown
}

func (v Viewer) ownPart(quote *order.Quote) api.ExportedCart {
	me, _ := quote.MemberOf(v.Actor.ID)
	shown := api.ExportedCart{Name: me.Name, DeliverAt: quote.DeliverAt, Pays: quote.Plan.ShareOf(me.Number)}
	if quote.Party != nil {
		shown.GroupID = quote.Party.GroupID.String()
	}
	if quote.CustomerID == v.Actor.ID {
		shown.Address = address(&quote.Address)
		shown.Coupon = quote.Plan.Coupon
	}
	for i := range quote.Plan.Parts {
		whole := v.part(&quote.Plan.Parts[i], i+1)
		for _, line := range whole.Lines {
			if line.Member == me.Number {
				shown.Items = append(shown.Items, api.ExportedItem{RestaurantID: whole.RestaurantID, Line: line})
			}
		}
	}
	return shown
}

// ExportedOrder shows the viewer's own part of an order. Of a faulty order it shows as much as can be read.
func (v Viewer) ExportedOrder(o *order.Order) api.ExportedOrder {
	shown := api.ExportedOrder{OrderID: o.ID().String(), PlacedAt: o.PlacedAt}
	bug := state.Guard(func() { v.fillExportedOrder(&shown, o) })
	shown.Incomplete = bug != nil
	return shown
}

func (v Viewer) fillExportedOrder(shown *api.ExportedOrder, o *order.Order) {
	me, _ := o.Quote.MemberOf(v.Actor.ID)
	shown.ExportedCart = v.ownPart(o.Quote)
	if o.AddressErased {
		shown.Address = nil
	}
	shown.Status = o.Status().String()
	// This is the view of staff, which has what was written off, and no secret that could complete a payment.
	asStaff := v
	asStaff.Actor = order.Actor{Role: order.Operator}
	shown.Payment = asStaff.payment(o, func(payer int) bool { return payer == me.Number })
	for i := range o.Payments {
		p := &o.Payments[i]
		for _, id := range []string{p.Card.MethodID, p.Card.OwnerID, p.Intent.ID} {
			if id != "" && p.Payer == me.Number {
				shown.ProviderIDs = append(shown.ProviderIDs, id)
			}
		}
	}
	shown.Events = v.exportedEvents(o, me)
	for _, number := range o.Entries {
		if reason := v.State.Entry(number).Reason; reason != "" && o.Quote.CustomerID == v.Actor.ID {
			shown.Adjustments = append(shown.Adjustments, reason)
		}
	}
}

// exportedEvents leaves out what other members did and paid. What was written on a group's order as a whole counts as the host's.
func (v Viewer) exportedEvents(o *order.Order, me order.Member) (events []api.AuditEvent) {
	notes := map[int]string{}
	for _, note := range o.Notes {
		notes[note.EventSeq] = note.Text
	}
	isHost := o.Quote.CustomerID == v.Actor.ID
	for _, event := range v.State.History(o, 0) {
		isOthersMoney := event.Payer != 0 && event.Payer != me.Number
		isOthersAct := event.Actor.Role == order.Customer && event.Actor != v.Actor
		if isOthersMoney || isOthersAct {
			continue
		}
		shown := auditEvent(o, event)
		shown.Actor = v.nameOf(event.Actor)
		if isHost || event.Payer == me.Number || event.Actor == v.Actor {
			shown.Details.Note = notes[event.Seq]
		} else {
			shown.Details.Reason = ""
			shown.Details.Amount = 0
		}
		events = append(events, shown)
	}
	return events
}
