package view

import (
	"cmp"
	"strconv"
	"strings"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

func (v Viewer) messageID(position uint64) string {
	return v.State.City().ID + "-" + strconv.FormatUint(position, 10)
}

// EventType returns a message's type for a kind of event, such as "order.placed".
func EventType(kind order.EventKind) string {
	switch {
	case kind == order.EventNotification:
		return "customer.notification"
	case kind >= order.EventOffered && kind <= order.EventOfferWithdrawn:
		return "courier." + strings.ToLower(kind.String())
	default:
		return "order." + strings.ToLower(kind.String())
	}
}

func fullMessage(s *state.View, money configs.MoneyStyle, entry state.FeedEntry, restaurantID string) api.Message {
	v := Viewer{State: s, Now: s.Now(), Money: money}
	o := s.Order(entry.Subject.Order)
	data := api.MessageData{
		AuditEvent: auditEvent(o, entry.Event),
		OrderID:    o.ID().String(),
		City:       s.City().ID,
		Currency:   s.City().Currency,
		Status:     entry.Status.String(),
	}
	if data.Details.Reason != "" {
		data.Details.Reason = cmp.Or(entry.Code, data.Details.Reason)
	}
	if seq := entry.Subject.Seq; seq != 0 {
		data.RestaurantID = o.Part(seq).RestaurantID
		// A message of version 1 may be sent again after an upgrade, and must then be the same.
		if o.Child(seq).Ticket != 0 {
			data.Ticket = o.Ticket(seq)
		}
	}
	if restaurantID != "" {
		v.Actor = order.Actor{Role: order.Restaurant, ID: restaurantID}
		data.Actor = v.nameOf(entry.Actor)
		if entry.Kind == order.EventPaid {
			data.Child = new(v.Child(o, entry.Subject.Seq))
		}
	} else {
		data.CustomerID = o.Quote.CustomerID
	}
	if entry.OfferID != 0 {
		data.OfferID = strconv.FormatUint(entry.OfferID, 10)
	}
	if entry.Notification != nil {
		data.Notification = new(v.notification(o, entry))
		for _, member := range o.Quote.Members() {
			if entry.Payer == 0 || entry.Payer == member.Number {
				data.CustomerIDs = append(data.CustomerIDs, member.CustomerID)
			}
		}
	}
	return api.Message{ID: v.messageID(entry.Position), Type: EventType(entry.Kind), Timestamp: entry.At, Data: data}
}

// Consumer shows a webhook or Kafka, with how far behind it is.
func (v Viewer) Consumer(consumer *state.Consumer) api.Consumer {
	lag := v.State.Lag(consumer)
	delivered := consumer.Cursor.Position
	if held := consumer.Cursor.Held; len(held) > 0 {
		delivered = held[0] - 1
	}
	shown := api.Consumer{
		Name:         consumer.ID.Name,
		RestaurantID: consumer.ID.RestaurantID,
		URL:          consumer.Endpoint.URL,
		Disabled:     consumer.Gone,
		Cursor:       strconv.FormatUint(delivered, 10),
		LagEvents:    lag.Events,
	}
	if consumer.ID == state.Kafka {
		shown.Name = consumer.ID.String()
	}
	if lag.Since != 0 {
		shown.LagSeconds = float64(max(v.Now-lag.Since, 0)) / float64(logtime.Second)
	}
	if v.Now < consumer.OldKeyUntil {
		shown.OldSecretUntil = consumer.OldKeyUntil
	}
	for _, kind := range consumer.Endpoint.Kinds {
		shown.Events = append(shown.Events, order.EventKind(kind).String())
	}
	return shown
}

// Attempts shows entries of a consumer's log of delivery attempts.
func (v Viewer) Attempts(attempts []*state.Attempt) (shown api.Attempts) {
	for _, a := range attempts {
		shown.Attempts = append(shown.Attempts, api.Attempt{
			ID: v.messageID(a.Position), OrderID: a.Order.String(), Event: a.Kind.String(), At: a.At,
			Attempt: a.Number, Milliseconds: a.Milliseconds, Status: a.Status, Failure: a.Failure,
		})
	}
	return shown
}
