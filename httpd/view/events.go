package view

import (
	"cmp"
	"strconv"

	"tiffin/httpd/api"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
)

// History is an order's audit trail. A customer is not told which member of staff acted.
func (v Viewer) History(o *order.Order) api.History {
	var history api.History
	for _, event := range v.State.History(o, 0) {
		shown := api.AuditEvent{
			Seq: event.Seq, Event: event.Kind.String(), ChildID: childID(event), Actor: event.Actor.String(), At: event.At,
			Details: api.Details{State: event.State.String(), Reason: event.Code, Amount: event.Amount, CourierID: event.CourierID},
		}
		if event.Actor.IsStaff() && !v.Actor.IsStaff() {
			shown.Actor = event.Actor.Role.String()
		}
		// Free text is kept beside the events, so that it can be erased.
		if kind := event.Kind; kind == order.EventRejected || kind == order.EventCancelled || kind == order.EventFailedDelivery {
			shown.Details.Reason = cmp.Or(event.Code, o.Child(event.Subject.Seq).Reason)
		}
		history.Events = append(history.Events, shown)
	}
	return history
}

// Position is how far a stream has come.
type Position struct {
	After   uint64
	Resumed bool // false until the stream has a position
}

// News is what a stream has yet to send.
type News struct {
	Events  []api.Event
	Skipped bool // it was too far behind to be given all that it missed
	Next    Position
}

// News returns a topic's events from a position. A restaurant's or courier's stream that
// is new, or far behind, gets only the events of what they have in hand.
func (v Viewer) News(topic raftfsm.Topic, from Position) News {
	if topic.Order != 0 {
		o := v.State.Order(topic.Order)
		news := News{Next: Position{After: max(from.After, uint64(len(o.Events))), Resumed: true}}
		for _, event := range v.State.History(o, from.After) {
			news.Events = append(news.Events, streamed(event, uint64(event.Seq)))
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
		if seq := event.LinkFor(party.Role).Seq; seq > from.After {
			news.Events = append(news.Events, v.streamedTo(party, event, seq))
		}
	}
	return news
}

func streamed(event *order.Event, seq uint64) api.Event {
	return api.Event{
		Seq: seq, Event: event.Kind.String(), OrderID: event.Subject.Order.String(), ChildID: childID(event),
		State: orNull(event.State.String()), Status: event.Status.String(), At: event.At, ETA: eta(event.Arrival), CourierID: event.CourierID,
	}
}

// streamedTo adds what a tablet or a courier's app would otherwise have to ask for.
func (v Viewer) streamedTo(party order.Actor, event *order.Event, seq uint64) api.Event {
	shown := streamed(event, seq)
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
