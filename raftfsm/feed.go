package raftfsm

import (
	"slices"
	"sort"
	"strings"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

// The feed is every event of the city in one append-only table, numbered from 1. An
// order lists its events' positions; a restaurant's and a courier's are chained.

//msgp:ignore FeedEntry

// A chain runs backwards, so a restaurant's gets a milestone this often, from which it can be read forwards in pieces.
const eventsPerMilestone = 128

// FeedEntry is an event with its position.
type FeedEntry struct {
	Position uint64
	*order.Event
}

func kitchenOf(restaurantID string) order.Actor {
	return order.Actor{Role: order.Restaurant, ID: restaurantID}
}

// appendEvent returns the event's position. o is nil for an offer.
func (s *State) appendEvent(event *order.Event, o *order.Order) uint64 {
	s.meta.LastEvent++
	if o != nil {
		s.changes.Topics = append(s.changes.Topics, Topic{Order: o.ID()})
	}
	// Being paid is a child's first event of its own, so no kitchen hears of an unpaid one.
	if seq := event.Subject.Seq; seq != 0 && event.Kind.ConcernsKitchen() && o.Child(seq).Paid {
		restaurantID := o.Part(seq).RestaurantID
		if event.Kitchen = s.link(kitchenOf(restaurantID)); event.Kitchen.Seq%eventsPerMilestone == 0 {
			s.store.Put(store.Milestones, milestoneKey(restaurantID, s.meta.LastEvent), new(listing))
		}
	}
	if event.CourierID != "" && (o == nil || event.Kind.ConcernsKitchen()) {
		event.Courier = s.link(order.Actor{Role: order.Courier, ID: event.CourierID})
	}
	s.store.Put(store.Events, numberKey(s.meta.LastEvent), event)
	return s.meta.LastEvent
}

func milestoneKey(restaurantID string, position uint64) string {
	return restaurantID + "\x00" + numberKey(position)
}

// Event returns the event at a position of the feed, or nil.
func (s *State) Event(position uint64) *order.Event {
	return store.Get[order.Event](s.store, store.Events, numberKey(position))
}

// Events yields every event that has not been archived. The loop's body must not read the state.
func (s *State) Events(yield func(*order.Event) bool) {
	for _, value := range s.store.Scan(store.Events, "") {
		if !yield(store.Decode[order.Event](value)) {
			return
		}
	}
}

// CheckPosition refuses a cursor that the feed has yet to reach, since it would pass over events unseen.
func (s *State) CheckPosition(position uint64) error {
	if position > s.meta.LastEvent {
		return refusal.New(refusal.InvalidRequest, "cursor: %d is beyond the end of this city's feed, which is at %d", position, s.meta.LastEvent)
	}
	return nil
}

// Feed returns up to limit events after a position: a restaurant's or, with "", all. It returns none only at the end.
// It starts after the last event that has been archived, since before that it has holes.
func (s *State) Feed(restaurantID string, after uint64, limit int) (entries []FeedEntry) {
	if after = max(after, s.meta.Archived.FeedFloor); restaurantID != "" {
		entries = s.kitchenFeed(restaurantID, after)
		return entries[:min(len(entries), limit)]
	}
	for key, value := range s.store.Scan(store.Events, numberKey(after+1)) {
		if entries = append(entries, FeedEntry{numberAt(key), store.Decode[order.Event](value)}); len(entries) == limit {
			break
		}
	}
	return entries
}

// kitchenFeed goes as far as the next milestone.
func (s *State) kitchenFeed(restaurantID string, after uint64) (entries []FeedEntry) {
	position := s.head(kitchenOf(restaurantID)).Position
	if position <= after {
		return nil
	}
	for key := range s.store.Scan(store.Milestones, milestoneKey(restaurantID, after+1)) {
		if milestone, theirs := strings.CutPrefix(key, restaurantID+"\x00"); theirs {
			position = numberAt(milestone)
		}
		break
	}
	for position > after {
		event := s.Event(position)
		entries, position = append(entries, FeedEntry{position, event}), event.Kitchen.Previous
	}
	slices.Reverse(entries)
	return entries
}

// PositionBefore is the cursor after which the events from a time on stand.
func (s *State) PositionBefore(since logtime.Time) uint64 {
	return uint64(sort.Search(int(s.meta.LastEvent), func(after int) bool {
		next := s.Feed("", uint64(after), 1)
		return len(next) == 0 || next[0].At >= since
	}))
}
