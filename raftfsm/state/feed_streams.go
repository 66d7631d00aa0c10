package state

import (
	"cmp"
	"slices"
	"strings"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// maxResume is how many events a restaurant's or courier's stream may have missed, and still be resumed.
const maxResume = 2000

// Topic names one stream of events: an order's, or else a restaurant's or a courier's.
type Topic struct {
	Order order.ID
	Party order.Actor
}

func (f *feed) wake(topic Topic) { f.changes.Topics = append(f.changes.Topics, topic) }

// Wake tells a stream's readers of a change that has no event.
func (t *Txn) Wake(topic Topic) {
	t.OnCommit(func() { t.feed.wake(topic) })
}

// link makes the event at a position the head of a party's chain, and returns that event's link.
func (f *feed) link(party order.Actor, position uint64) *order.Link {
	head := f.heads[party]
	f.putHead(party, streamHead{Seq: head.Seq + 1, Position: position})
	f.wake(Topic{Party: party})
	return &order.Link{Seq: head.Seq + 1, Previous: head.Position}
}

func (f *feed) skipSeqs(party order.Actor, count uint64) {
	head := f.heads[party]
	head.Seq += count
	f.putHead(party, head)
}

func (f *feed) putHead(party order.Actor, head streamHead) {
	f.heads[party] = head
	f.store.Put(store.Streams, party.String(), &head)
}

func (f *feed) reloadHead(key string) {
	party := partyNamed(key)
	delete(f.heads, party)
	if head := store.Get[streamHead](f.store, store.Streams, key); head != nil {
		f.heads[party] = *head
	}
}

// partyNamed reads a key of the form role:id.
func partyNamed(key string) order.Actor {
	name, id, _ := strings.Cut(key, ":")
	role, _ := order.ParseRole(name)
	return order.Actor{Role: role, ID: id}
}

// History returns an order's events after a seq.
func (f *feed) History(o *order.Order, after uint64) []*order.Event {
	positions := o.Events[min(after, uint64(len(o.Events))):]
	events := make([]*order.Event, len(positions))
	for i, position := range positions {
		events[i] = f.Event(position)
	}
	return events
}

// Notifications returns an order's notifications, without the first few.
func (f *feed) Notifications(o *order.Order, skip int) (entries []FeedEntry) {
	for _, position := range o.Notified[min(skip, len(o.Notified)):] {
		entries = append(entries, FeedEntry{Position: position, Event: f.Event(position)})
	}
	return entries
}

// LastSeq returns the seq of the last event in a restaurant's or courier's stream.
func (f *feed) LastSeq(party order.Actor) uint64 { return f.heads[party].Seq }

// EventsAfter returns the events of a restaurant's or courier's stream after a seq.
// If there are too many, or some are gone, it returns none, and complete is false.
func (f *feed) EventsAfter(party order.Actor, after uint64) (events []*order.Event, complete bool) {
	head := f.heads[party]
	if head.Seq <= after {
		return nil, true
	}
	if head.Seq-after > maxResume {
		return nil, false
	}
	events = make([]*order.Event, head.Seq-after)
	position := head.Position
	for i := range slices.Backward(events) {
		event := f.Event(position)
		if event == nil {
			return nil, false // it has been archived
		}
		link := event.LinkFor(party.Role)
		if link.Seq != after+1+uint64(i) {
			return nil, false // it is from before a revival
		}
		events[i] = event
		position = link.Previous
	}
	return events, true
}

// LiveEvents returns the events of a restaurant's or courier's stream that concern what
// they have in hand: live children, and an open offer.
func (v *View) LiveEvents(party order.Actor) []*order.Event {
	var events []*order.Event
	collect := func(o *order.Order, seq int) {
		for _, event := range v.History(o, 0) {
			isTheirs := party.Role == order.Restaurant || event.CourierID == party.ID
			if event.Subject.Seq == seq && event.LinkFor(party.Role) != nil && isTheirs {
				events = append(events, event)
			}
		}
	}
	if party.Role == order.Restaurant {
		for o, seq := range v.Kitchen(party.ID) {
			collect(o, seq)
		}
	} else if courier := v.Courier(party.ID); courier != nil {
		for _, job := range courier.Jobs {
			collect(v.Order(job.Order), job.Seq)
		}
		if courier.Offer != nil {
			events = append(events, v.offeredEvent(courier.Offer))
		}
	}
	slices.SortFunc(events, func(a, b *order.Event) int {
		return cmp.Compare(a.LinkFor(party.Role).Seq, b.LinkFor(party.Role).Seq)
	})
	return events
}

// offeredEvent returns the event that made an open offer. It looks among the
// order's events, since archiving may have cut the courier's chain.
func (v *View) offeredEvent(offer *Offer) *order.Event {
	positions := v.Order(offer.Children[0].Order).Offers
	for last := len(positions) - 1; ; last-- {
		if event := v.Event(positions[last]); event.OfferID == offer.ID {
			return event
		}
	}
}
