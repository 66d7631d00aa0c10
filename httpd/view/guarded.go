package view

import (
	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// An order that makes the code panic must not break a list, a stream or the relay. Whatever cannot be
// shown in full is shown in a bare form, made only of stored fields that need no computing.

// Order shows an order with the children that the viewer may see.
func (v Viewer) Order(o *order.Order) (shown api.Order) {
	bug := state.Guard(func() { shown = v.fullOrder(o) })
	if bug != nil {
		return v.bareOrder(o)
	}
	return shown
}

// Child shows one child of an order.
func (v Viewer) Child(o *order.Order, seq int) (shown api.Child) {
	bug := state.Guard(func() { shown = v.fullChild(o, seq) })
	if bug != nil {
		return bareChild(o, seq)
	}
	return shown
}

// Message shows an event to another system: a restaurant's or, if restaurantID is empty, the city's own.
// The only free text that it includes is a kitchen's reasons.
func Message(s *state.View, money configs.MoneyStyle, entry state.FeedEntry, restaurantID string) (message api.Message) {
	bug := state.Guard(func() { message = fullMessage(s, money, entry, restaurantID) })
	if bug != nil {
		return bareMessage(s, entry, restaurantID)
	}
	return message
}

// bareOrder includes children only for staff, because a broken order may not tell who else may see them.
func (v Viewer) bareOrder(o *order.Order) api.Order {
	id := o.ID().String()
	shown := api.Order{OrderID: id, QuoteID: id, Version: o.Version, PlacedAt: o.PlacedAt, Currency: v.State.City().Currency}
	state.Guard(func() { shown.Status = o.Status().String() })
	if v.Actor.IsStaff() {
		for seq := 1; seq <= len(o.Children); seq++ {
			shown.Children = append(shown.Children, v.Child(o, seq))
		}
	}
	return shown
}

func bareChild(o *order.Order, seq int) api.Child {
	shown := api.Child{ChildID: o.ChildID(seq).String(), OrderID: o.ID().String(), Part: api.Part{Seq: seq}}
	state.Guard(func() {
		child := o.Child(seq)
		shown.Version = child.Version
		shown.Flags = child.Flags
		shown.State = child.State.String()
	})
	return shown
}

// bareMessage builds a message from the event alone, without reading its order.
func bareMessage(s *state.View, entry state.FeedEntry, restaurantID string) api.Message {
	v := Viewer{State: s}
	event := api.AuditEvent{
		Seq:     entry.Seq,
		Event:   entry.Kind.String(),
		ChildID: childID(entry.Event),
		Actor:   v.nameOf(entry.Actor),
		At:      entry.At,
		Details: api.Details{State: entry.State.String(), CourierID: entry.CourierID, Amount: entry.Amount},
	}
	data := api.MessageData{
		AuditEvent:   event,
		OrderID:      entry.Subject.Order.String(),
		City:         s.City().ID,
		Currency:     s.City().Currency,
		Status:       entry.Status.String(),
		RestaurantID: restaurantID,
	}
	return api.Message{ID: v.messageID(entry.Position), Type: EventType(entry.Kind), Timestamp: entry.At, Data: data}
}
