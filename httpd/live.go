package httpd

import (
	"fmt"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// live is what a stream last said of the things that are no events. They have no id and no
// history: a stream that starts or resumes is told how they stand.
type live struct {
	children []liveChild
	waitAt   string
	follows  bool // a courier
}

type liveChild struct {
	arrival    order.Arrival
	positionAt logtime.Time
}

func appendNamed(text []byte, name string, data any) []byte {
	return fmt.Appendf(text, "event: %s\ndata: %s\n\n", name, serve.Encode(data))
}

func (s *stream) appendLive(text []byte) []byte {
	now := s.node.Now()
	s.told.follows = false
	s.node.View(func(state *raftfsm.State) {
		if o := state.LiveOrder(s.topic.Order); o != nil {
			text = s.appendProgress(text, state, o, now)
		} else if s.topic.Party.Role == order.Courier {
			text = s.appendSuggestion(text, view.Viewer{State: state, Now: now}.Suggestion(state.Courier(s.topic.Party.ID)))
		}
	})
	return text
}

// appendProgress shows a courier only while the child is their job.
func (s *stream) appendProgress(text []byte, state *raftfsm.State, o *order.Order, now logtime.Time) []byte {
	if s.told.children == nil {
		s.told.children = make([]liveChild, len(o.Children))
	}
	for id, child := range o.All {
		told := &s.told.children[id.Seq-1]
		if arrival := o.Arrival(id.Seq, state.RulesOf(o), now); child.State.Live() && arrival != told.arrival {
			told.arrival, text = arrival, appendNamed(text, "estimate", api.Estimate{ChildID: id.String(), ETA: view.ETA(arrival)})
		}
		if child.Holder() == "" {
			continue
		}
		s.told.follows = true
		if position, online := s.node.Position(child.Holder(), now); online && logtime.Of(position.At) != told.positionAt {
			told.positionAt = logtime.Of(position.At)
			text = appendNamed(text, "position", api.CourierPosition{ChildID: id.String(), CourierID: position.ID, Location: catalog.Location(position.Point), At: told.positionAt})
		}
	}
	return text
}

func (s *stream) appendSuggestion(text []byte, suggestion *api.Suggestion) []byte {
	var waitAt string
	if suggestion != nil {
		waitAt = suggestion.RestaurantID
	}
	if waitAt == s.told.waitAt {
		return text
	}
	s.told.waitAt = waitAt
	return appendNamed(text, "suggestion", api.Suggested{Suggestion: suggestion})
}
