package httpd

import (
	"fmt"
	"strconv"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// appendNews appends the events and notifications after the stream's position, and moves the position past them.
func (s *stream) appendNews(text []byte) []byte {
	var news view.News
	now := s.node.Now()
	s.node.View(func(city *state.View) {
		viewer := view.Viewer{State: city, Actor: s.caller.Actor, Now: now, Money: s.config.City.MoneyStyle()}
		news = viewer.News(s.topic, s.Position)
	})
	if news.Skipped {
		text = append(text, "event: reload\ndata: {}\n\n"...)
	}
	notifications := news.Notifications
	for i := range news.Events {
		event := &news.Events[i]
		for len(notifications) > 0 && notifications[0].Position.After < event.Seq {
			text = appendNotification(text, notifications[0])
			notifications = notifications[1:]
		}
		// After a reload some events are repeats. They get no id, so that the caller's position does not move back.
		if event.Seq > s.After {
			text = fmt.Appendf(text, "id: %d\n", event.Seq)
		}
		text = append(text, "data: "...)
		text = api.AppendJSON(text, event)
		text = append(text, "\n\n"...)
	}
	for _, notification := range notifications {
		text = appendNotification(text, notification)
	}
	s.Position = news.Next
	return text
}

// appendNotification puts the mark inside the message, so that a router which resumes from that mark neither loses nor
// repeats the notification.
func appendNotification(text []byte, streamed view.StreamedNotification) []byte {
	text = fmt.Appendf(text, "event: notification\ndata: %s\n", serve.Encode(streamed.Notification))
	return appendMark(text, streamed.Position)
}

// appendMark appends the comment line that says where to resume, and ends the message.
func appendMark(text []byte, at view.Position) []byte {
	text = append(text, api.StreamMark...)
	text = strconv.AppendUint(text, at.After, 10)
	if at.Notified > 0 {
		text = append(text, '+')
		text = strconv.AppendInt(text, int64(at.Notified), 10)
	}
	return append(text, "\n\n"...)
}

// liveState is what a stream last sent of estimates, positions and suggestions. These are not events: they have no id
// and no history, and a stream that starts or resumes is sent their current values.
type liveState struct {
	children            []liveChild
	suggestedRestaurant string
	followsCourier      bool
}

type liveChild struct {
	arrival    order.Arrival
	positionAt logtime.Time
}

func appendNamed(text []byte, name string, data any) []byte {
	return fmt.Appendf(text, "event: %s\ndata: %s\n\n", name, serve.Encode(data))
}

// appendLive appends the estimates, positions or suggestion that have changed since they were last sent.
func (s *stream) appendLive(text []byte) []byte {
	now := s.node.Now()
	s.lastSent.followsCourier = false
	s.node.View(func(city *state.View) {
		if o := city.LiveOrder(s.topic.Order); o != nil {
			text = s.appendProgress(text, city, o, now)
		} else if s.topic.Party.Role == order.Courier {
			viewer := view.Viewer{State: city, Now: now}
			text = s.appendSuggestion(text, viewer.Suggestion(city.Courier(s.topic.Party.ID)))
		}
	})
	return text
}

// appendProgress appends each child's estimate, and its courier's position for as long as the child is their job.
func (s *stream) appendProgress(text []byte, city *state.View, o *order.Order, now logtime.Time) []byte {
	if s.lastSent.children == nil {
		s.lastSent.children = make([]liveChild, len(o.Children))
	}
	for id, child := range o.All {
		sent := &s.lastSent.children[id.Seq-1]
		arrival := o.Arrival(id.Seq, city.RulesOf(o), now)
		if child.State.Live() && arrival != sent.arrival {
			sent.arrival = arrival
			text = appendNamed(text, "estimate", api.Estimate{ChildID: id.String(), ETA: view.ETA(arrival)})
		}
		if child.Holder() == "" {
			continue
		}
		s.lastSent.followsCourier = true
		position, online := s.node.Positions.Find(child.Holder(), now)
		if online && logtime.Of(position.At) != sent.positionAt {
			sent.positionAt = logtime.Of(position.At)
			text = appendNamed(text, "position", api.CourierPosition{
				ChildID:   id.String(),
				CourierID: position.ID,
				Location:  catalog.Location(position.Point),
				At:        sent.positionAt,
			})
		}
	}
	return text
}

func (s *stream) appendSuggestion(text []byte, suggestion *api.Suggestion) []byte {
	var restaurantID string
	if suggestion != nil {
		restaurantID = suggestion.RestaurantID
	}
	if restaurantID == s.lastSent.suggestedRestaurant {
		return text
	}
	s.lastSent.suggestedRestaurant = restaurantID
	return appendNamed(text, "suggestion", api.Suggested{Suggestion: suggestion})
}
