package state

import (
	"slices"
	"sort"
	"strings"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

// The feed is every event of the city in one append-only table, with positions counted from 1. An order
// lists the positions of its events. A restaurant's or courier's events form a chain, in which each
// points to the one before.

// A chain runs backwards, so a restaurant's gets a milestone this often, from which it can be read forwards in pieces.
const eventsPerMilestone = 128

// FeedEntry is an event with its position.
type FeedEntry struct {
	Position uint64
	*order.Event
}

// feed holds the events, and the head of each restaurant's and courier's chain.
type feed struct {
	*shared
	heads map[order.Actor]streamHead
}

func newFeed(common *shared) feed {
	return feed{shared: common, heads: map[order.Actor]streamHead{}}
}

func (f *feed) load() {
	for key, value := range f.store.Scan(store.Streams, "") {
		f.heads[partyNamed(key)] = *store.Decode[streamHead](value)
	}
}

func milestoneKey(restaurantID string, position uint64) string {
	return restaurantID + "\x00" + numberKey(position)
}

// add appends an event of an order, and returns its position. o is nil for an event about an offer.
func (f *feed) add(event *order.Event, o *order.Order) uint64 {
	f.meta.LastEvent++
	position := f.meta.LastEvent
	if o != nil {
		f.wake(Topic{Order: o.ID()})
	}
	// A kitchen's stream gets a child's events only once the child is paid for.
	if seq := event.Subject.Seq; seq != 0 && event.Kind.ConcernsKitchen() && o.Child(seq).Paid {
		restaurantID := o.Part(seq).RestaurantID
		event.Kitchen = f.link(restaurantActor(restaurantID), position)
		if event.Kitchen.Seq%eventsPerMilestone == 0 {
			f.store.Put(store.Milestones, milestoneKey(restaurantID, position), new(indexEntry))
		}
	}
	if event.CourierID != "" && (o == nil || event.Kind.ConcernsCourier()) {
		event.Courier = f.link(courierActor(event.CourierID), position)
	}
	f.store.Put(store.Events, numberKey(position), event)
	return position
}

// remove deletes an event of an order that has been archived.
func (f *feed) remove(position uint64, event *order.Event, o *order.Order) {
	if event.Kitchen != nil && event.Kitchen.Seq%eventsPerMilestone == 0 {
		f.store.Delete(store.Milestones, milestoneKey(o.Part(event.Subject.Seq).RestaurantID, position))
	}
	f.store.Delete(store.Events, numberKey(position))
	f.meta.Archived.FeedFloor = max(f.meta.Archived.FeedFloor, position)
}

// LastPosition returns the position at which the feed ends.
func (f *feed) LastPosition() uint64 { return f.meta.LastEvent }

// Event returns the event at a position of the feed, or nil.
func (f *feed) Event(position uint64) *order.Event {
	return store.Get[order.Event](f.store, store.Events, numberKey(position))
}

// Events yields every event that has not been archived. The loop's body must not read the state.
func (f *feed) Events(yield func(*order.Event) bool) {
	for _, value := range f.store.Scan(store.Events, "") {
		if !yield(store.Decode[order.Event](value)) {
			return
		}
	}
}

// CheckPosition refuses a cursor that the feed has yet to reach, since it would pass over events unseen.
func (f *feed) CheckPosition(position uint64) error {
	if position > f.meta.LastEvent {
		return refusal.New(refusal.InvalidRequest, "cursor: %d is beyond the end of this city's feed, which is at %d",
			position, f.meta.LastEvent)
	}
	return nil
}

// Feed returns up to limit events after a position: a restaurant's or, given "", all. It returns none only at the end.
// It starts after the last event that has been archived, since before that the feed has holes.
func (f *feed) Feed(restaurantID string, after uint64, limit int) (entries []FeedEntry) {
	after = max(after, f.meta.Archived.FeedFloor)
	if restaurantID != "" {
		entries = f.upToNextMilestone(restaurantID, after)
		return entries[:min(len(entries), limit)]
	}
	for key, value := range f.store.Scan(store.Events, numberKey(after+1)) {
		entries = append(entries, FeedEntry{Position: numberAt(key), Event: store.Decode[order.Event](value)})
		if len(entries) == limit {
			break
		}
	}
	return entries
}

// upToNextMilestone returns a restaurant's events after a position, as far as its next milestone or its last event.
func (f *feed) upToNextMilestone(restaurantID string, after uint64) (entries []FeedEntry) {
	position := f.heads[restaurantActor(restaurantID)].Position
	if position <= after {
		return nil
	}
	for key := range f.store.Scan(store.Milestones, milestoneKey(restaurantID, after+1)) {
		if milestone, isTheirs := strings.CutPrefix(key, restaurantID+"\x00"); isTheirs {
			position = numberAt(milestone)
		}
		break
	}
	for position > after {
		event := f.Event(position)
		entries = append(entries, FeedEntry{Position: position, Event: event})
		position = event.Kitchen.Previous
	}
	slices.Reverse(entries)
	return entries
}

// PositionBefore returns the cursor from which the feed gives the events since a time.
func (f *feed) PositionBefore(since logtime.Time) uint64 {
	return uint64(sort.Search(int(f.meta.LastEvent), func(after int) bool {
		next := f.Feed("", uint64(after), 1)
		return len(next) == 0 || next[0].At >= since
	}))
}

// countFrom counts a restaurant's events or, given "", all events, from one of them on.
func (f *feed) countFrom(restaurantID string, first FeedEntry) uint64 {
	events := f.meta.LastEvent - first.Position + 1
	if restaurantID != "" {
		events = f.LastSeq(restaurantActor(restaurantID)) - first.Kitchen.Seq + 1
	}
	for _, gap := range f.meta.FeedGaps {
		if gap.Before < first.Position {
			continue
		}
		if restaurantID != "" {
			events -= countJump
		} else {
			events -= gap.After - gap.Before
		}
	}
	return events
}
