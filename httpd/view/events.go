package view

import (
	"strconv"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// History is an order's audit trail. A customer is told neither which member of staff or
// of their group acted, nor what they wrote.
func (v Viewer) History(o *order.Order) api.History {
	var history api.History
	events := v.State.History(o, 0)
	for _, event := range events {
		name, event := v.redact(o, event)
		shown := auditEvent(o, event)
		shown.Event = name
		shown.Actor = v.nameOf(event.Actor)
		history.Events = append(history.Events, shown)
	}
	if v.Actor.IsStaff() {
		for _, note := range o.Notes {
			history.Events[note.EventSeq-1].Details.Note = note.Text
		}
		history.Offers = v.pastOffers(o, events)
	}
	return history
}

func auditEvent(o *order.Order, event *order.Event) api.AuditEvent {
	return api.AuditEvent{
		Seq:     event.Seq,
		Event:   event.Kind.String(),
		ChildID: childID(event),
		Actor:   event.Actor.String(),
		At:      event.At,
		Details: details(o, event),
	}
}

// nameOf names an actor for the viewer. Staff and other customers appear only as their role, unless the viewer is staff.
func (v Viewer) nameOf(actor order.Actor) string {
	private := actor.IsStaff() || actor.Role == order.Customer
	if private && !v.Actor.IsStaff() && actor != v.Actor {
		return actor.Role.String()
	}
	return actor.String()
}

// redact returns an event, and its name, as the viewer may see them. Only staff see a write-off, or the
// details of a forced change. Of another member's payment, a member of a group sees only whether it holds
// the order up. A hidden event is renamed and not dropped, because a stream's seq has no gaps.
func (v Viewer) redact(o *order.Order, event *order.Event) (name string, shown *order.Event) {
	kind := event.Kind
	name = kind.String()
	if v.Actor.IsStaff() {
		return name, event
	}
	redacted := *event
	switch {
	case kind == order.EventForced:
		redacted.Forcing = &order.Forcing{To: event.Forcing.To}
	case event.Code == order.ChargedToRestaurant && v.Actor.Role != order.Restaurant:
		redacted.Code = ""
		return name, &redacted
	case kind != order.EventDebtWrittenOff && (kind == order.EventRefunded || v.seesMoneyOf(o, event.Payer)):
		return name, event
	case kind != order.EventPaymentAuthorised && kind != order.EventPaymentDeclined && kind != order.EventPaymentActionRequired:
		name = "PAYMENT_UPDATED"
		redacted.Payer = 0
	}
	redacted.Amount = 0
	redacted.Code = ""
	return name, &redacted
}

func details(o *order.Order, event *order.Event) api.Details {
	shown := api.Details{
		State:     event.State.String(),
		CourierID: event.CourierID,
		Amount:    event.Amount,
		Member:    event.Payer,
		ReadyAt:   event.ReadyAt,
		WaitUntil: event.WaitUntil,
	}
	switch event.Kind {
	case order.EventRejected, order.EventCancelled, order.EventFailedDelivery:
		// Free text is kept beside the events, so that it can be erased.
		shown.Reason = o.Child(event.Subject.Seq).Reason
	case order.EventFlagged, order.EventFlagCleared:
		shown.Flag = event.Code
	case order.EventForced:
		shown.To = event.Forcing.To.String()
		shown.Fault = event.Forcing.Fault
	default:
		shown.Reason = event.Code
	}
	return shown
}

// Position is how far a stream has come.
type Position struct {
	After    uint64 // the seq of the last event sent
	Notified int    // how many of an order's notifications were sent; any before the event After count as sent
	Resumed  bool   // false until the stream has a position
}

// News is what a stream has yet to send.
type News struct {
	Events        []api.Event
	Notifications []StreamedNotification
	Skipped       bool // the stream was too far behind to be given everything that it missed
	Next          Position
}

// StreamedNotification is a notification with its position in a stream.
type StreamedNotification struct {
	api.Notification
	Position Position
}

// News returns what a topic's stream has yet to send from a position.
func (v Viewer) News(topic state.Topic, from Position) News {
	if topic.Order != 0 {
		return v.orderNews(topic.Order, from)
	}
	return v.partyNews(topic.Party, from)
}

// orderNews returns an order's events and notifications from a position.
func (v Viewer) orderNews(id order.ID, from Position) News {
	o := v.State.Order(id)
	if o == nil { // it has been archived
		return News{Next: from}
	}
	news := News{Next: Position{
		After:    max(from.After, uint64(len(o.Events))),
		Notified: max(from.Notified, len(o.Notified)),
		Resumed:  true,
	}}
	for _, event := range v.State.History(o, from.After) {
		name, event := v.redact(o, event)
		news.Events = append(news.Events, streamEvent(name, event, uint64(event.Seq)))
	}
	for _, entry := range v.State.Notifications(o, from.Notified) {
		at := Position{After: uint64(entry.Notification.After), Notified: entry.Notification.Number}
		if at.After >= from.After && v.seesMoneyOf(o, entry.Payer) {
			news.Notifications = append(news.Notifications, StreamedNotification{v.notification(o, entry), at})
		}
	}
	return news
}

// partyNews returns a restaurant's or courier's events from a position. A stream that is new, or far
// behind, gets only the events of the party's live orders.
func (v Viewer) partyNews(party order.Actor, from Position) News {
	news := News{Next: Position{After: max(from.After, v.State.LastSeq(party)), Resumed: true}}
	var events []*order.Event
	complete := false
	if from.Resumed {
		events, complete = v.State.EventsAfter(party, from.After)
	}
	if !complete {
		events = v.State.LiveEvents(party)
		news.Skipped = from.Resumed
	}
	for _, event := range events {
		seq := event.LinkFor(party.Role).Seq
		var shown api.Event
		bug := state.Guard(func() { shown = v.streamEventFor(party, event, seq) })
		if bug != nil {
			shown = streamEvent(event.Kind.String(), event, seq) // the stream goes on past a broken order
		}
		news.Events = append(news.Events, shown)
	}
	return news
}

func streamEvent(name string, event *order.Event, seq uint64) api.Event {
	shown := api.Event{
		Seq:       seq,
		Event:     name,
		Amount:    event.Amount,
		Member:    event.Payer,
		OrderID:   event.Subject.Order.String(),
		ChildID:   childID(event),
		State:     orNull(event.State.String()),
		Status:    event.Status.String(),
		At:        event.At,
		ETA:       ETA(event.Arrival),
		CourierID: event.CourierID,
	}
	if event.Kind == order.EventFlagged || event.Kind == order.EventFlagCleared {
		shown.Flag = event.Code
	}
	return shown
}

// streamEventFor shows an event to a restaurant or courier, with the details that their app would otherwise have to fetch.
func (v Viewer) streamEventFor(party order.Actor, event *order.Event, seq uint64) api.Event {
	shown := streamEvent(event.Kind.String(), event, seq)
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
