package view

import (
	"strconv"

	"tiffin/httpd/api"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
)

// History is an order's audit trail. A customer is told neither which member of staff or
// of their group acted, nor what they wrote.
func (v Viewer) History(o *order.Order) api.History {
	var history api.History
	for _, event := range v.State.History(o, 0) {
		name, event := v.censor(o, event)
		shown := audited(o, event)
		shown.Event, shown.Actor = name, v.nameOf(event.Actor)
		history.Events = append(history.Events, shown)
	}
	if v.Actor.IsStaff() {
		for _, note := range o.Notes {
			history.Events[note.EventSeq-1].Details.Note = note.Text
		}
	}
	return history
}

func audited(o *order.Order, event *order.Event) api.AuditEvent {
	return api.AuditEvent{Seq: event.Seq, Event: event.Kind.String(), ChildID: childID(event), Actor: event.Actor.String(), At: event.At, Details: details(o, event)}
}

// nameOf gives only the role of staff and of other customers, but to staff.
func (v Viewer) nameOf(actor order.Actor) string {
	if private := actor.IsStaff() || actor.Role == order.Customer; private && !v.Actor.IsStaff() && actor != v.Actor {
		return actor.Role.String()
	}
	return actor.String()
}

// censor keeps a write-off from all but staff, as the order does, and from a group all about a
// member's money but whether it holds them up. The event itself stays, since a stream's seq has no gaps.
func (v Viewer) censor(o *order.Order, event *order.Event) (name string, told *order.Event) {
	name, cut := event.Kind.String(), *event
	switch kind := event.Kind; {
	case kind == order.EventForced && !v.Actor.IsStaff():
		cut.Forcing = &order.Forcing{To: event.Forcing.To}
	case v.Actor.IsStaff() || kind != order.EventDebtWrittenOff && (event.Payer == 0 || kind == order.EventRefunded || v.seesMoneyOf(o, event.Payer)):
		return name, event
	case kind != order.EventPaymentAuthorised && kind != order.EventPaymentDeclined && kind != order.EventPaymentActionRequired:
		name, cut.Payer = "PAYMENT_UPDATED", 0
	}
	cut.Amount, cut.Code = 0, ""
	return name, &cut
}

func details(o *order.Order, event *order.Event) api.Details {
	shown := api.Details{State: event.State.String(), CourierID: event.CourierID, Amount: event.Amount, Member: event.Payer, ReadyAt: event.ReadyAt}
	switch event.Kind {
	case order.EventRejected, order.EventCancelled, order.EventFailedDelivery:
		// Free text is kept beside the events, so that it can be erased.
		shown.Reason = o.Child(event.Subject.Seq).Reason
	case order.EventFlagged, order.EventFlagCleared:
		shown.Flag = event.Code
	case order.EventForced:
		shown.To, shown.Fault = event.Forcing.To.String(), event.Forcing.Fault
	default:
		shown.Reason = event.Code
	}
	return shown
}

// Position is how far a stream has come.
type Position struct {
	After    uint64
	Notified int  // of an order's notifications; any that stand before the event After count as had
	Resumed  bool // false until the stream has a position
}

// News is what a stream has yet to send.
type News struct {
	Events        []api.Event
	Notifications []Placed
	Skipped       bool // it was too far behind to be given all that it missed
	Next          Position
}

// Placed is a notification with its place in a stream.
type Placed struct {
	api.Notification
	Position Position
}

// News returns a topic's events from a position. A restaurant's or courier's stream that
// is new, or far behind, gets only the events of what they have in hand.
func (v Viewer) News(topic raftfsm.Topic, from Position) News {
	if topic.Order != 0 {
		o := v.State.Order(topic.Order)
		if o == nil { // it has been archived
			return News{Next: from}
		}
		news := News{Next: Position{After: max(from.After, uint64(len(o.Events))), Notified: max(from.Notified, len(o.Notified)), Resumed: true}}
		for _, event := range v.State.History(o, from.After) {
			name, event := v.censor(o, event)
			news.Events = append(news.Events, streamed(name, event, uint64(event.Seq)))
		}
		for _, entry := range v.State.Notifications(o, from.Notified) {
			if at := (Position{After: uint64(entry.Notification.After), Notified: entry.Notification.Number}); at.After >= from.After && v.seesMoneyOf(o, entry.Payer) {
				news.Notifications = append(news.Notifications, Placed{v.notification(o, entry), at})
			}
		}
		return news
	}
	party := topic.Party
	news := News{Next: Position{After: max(from.After, v.State.LastSeq(party)), Resumed: true}}
	var events []*order.Event
	complete := false
	if from.Resumed {
		events, complete = v.State.EventsAfter(party, from.After)
	}
	if !complete {
		events, news.Skipped = v.State.LiveEvents(party), from.Resumed
	}
	for _, event := range events {
		news.Events = append(news.Events, v.streamedTo(party, event, event.LinkFor(party.Role).Seq))
	}
	return news
}

func streamed(name string, event *order.Event, seq uint64) api.Event {
	shown := api.Event{
		Seq: seq, Event: name, Amount: event.Amount, Member: event.Payer, OrderID: event.Subject.Order.String(), ChildID: childID(event),
		State: orNull(event.State.String()), Status: event.Status.String(), At: event.At, ETA: ETA(event.Arrival), CourierID: event.CourierID,
	}
	if event.Kind == order.EventFlagged || event.Kind == order.EventFlagCleared {
		shown.Flag = event.Code
	}
	return shown
}

// streamedTo adds what a tablet or a courier's app would otherwise have to ask for.
func (v Viewer) streamedTo(party order.Actor, event *order.Event, seq uint64) api.Event {
	shown := streamed(event.Kind.String(), event, seq)
	if event.OfferID != 0 {
		shown.OfferID = strconv.FormatUint(event.OfferID, 10)
	}
	switch event.Kind {
	case order.EventPaid:
		shown.Child = new(v.Child(v.State.Order(event.Subject.Order), event.Subject.Seq))
	case order.EventOffered:
		if open := v.State.Courier(party.ID).Offer; open != nil && open.ID == event.OfferID {
			shown.Offer = v.offer(open)
		}
	}
	return shown
}

func childID(event *order.Event) *string {
	if event.Subject.Seq == 0 {
		return nil
	}
	return new(event.Subject.String())
}
