package raftfsm

import (
	"cmp"
	"slices"
	"strings"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

//msgp:ignore Topic

// maxResume is how many events a restaurant's or courier's stream may have missed.
const maxResume = 2000

// Topic is one stream of events: an order's, or else a restaurant's or a courier's.
type Topic struct {
	Order order.ID
	Party order.Actor
}

// streamHead is the last event of a restaurant's or courier's stream.
type streamHead struct {
	Seq      uint64 `msg:"1"`
	Position uint64 `msg:"2"`
}

func (s *State) link(party order.Actor) *order.Link {
	head := s.head(party)
	s.putHead(party, streamHead{Seq: head.Seq + 1, Position: s.meta.LastEvent})
	s.changes.Topics = append(s.changes.Topics, Topic{Party: party})
	return &order.Link{Seq: head.Seq + 1, Previous: head.Position}
}

func (s *State) head(party order.Actor) streamHead { return s.heads[party] }

func (s *State) putHead(party order.Actor, head streamHead) {
	s.heads[party] = head
	s.store.Put(store.Streams, party.String(), &head)
}

func partyNamed(key string) order.Actor {
	name, id, _ := strings.Cut(key, ":")
	role, _ := order.ParseRole(name)
	return order.Actor{Role: role, ID: id}
}

// History returns an order's events after a seq.
func (s *State) History(o *order.Order, after uint64) []*order.Event {
	positions := o.Events[min(after, uint64(len(o.Events))):]
	events := make([]*order.Event, len(positions))
	for i, position := range positions {
		events[i] = s.Event(position)
	}
	return events
}

// Notifications returns an order's notifications, but for the first few.
func (s *State) Notifications(o *order.Order, skip int) (entries []FeedEntry) {
	for _, position := range o.Notified[min(skip, len(o.Notified)):] {
		entries = append(entries, FeedEntry{position, s.Event(position)})
	}
	return entries
}

// LastSeq is the seq of the last event in a restaurant's or courier's stream.
func (s *State) LastSeq(party order.Actor) uint64 { return s.head(party).Seq }

// EventsAfter returns what a restaurant's or courier's stream has after a seq, unless that is too much.
func (s *State) EventsAfter(party order.Actor, after uint64) (events []*order.Event, complete bool) {
	head := s.head(party)
	if head.Seq <= after {
		return nil, true
	} else if head.Seq-after > maxResume {
		return nil, false
	}
	events = make([]*order.Event, head.Seq-after)
	position := head.Position
	for i := range slices.Backward(events) {
		if events[i] = s.Event(position); events[i] == nil || events[i].LinkFor(party.Role).Seq != after+1+uint64(i) {
			return nil, false // archived, or from before a revival
		}
		position = events[i].LinkFor(party.Role).Previous
	}
	return events, true
}

// LiveEvents returns the events of a restaurant's or courier's stream that concern what
// they have in hand: live children, and an open offer.
func (s *State) LiveEvents(party order.Actor) []*order.Event {
	var events []*order.Event
	collect := func(o *order.Order, seq int) {
		for _, event := range s.History(o, 0) {
			theirs := party.Role == order.Restaurant || event.CourierID == party.ID
			if event.Subject.Seq == seq && event.LinkFor(party.Role) != nil && theirs {
				events = append(events, event)
			}
		}
	}
	if party.Role == order.Restaurant {
		for o, seq := range s.Kitchen(party.ID) {
			collect(o, seq)
		}
	} else if courier := s.Courier(party.ID); courier != nil {
		for _, job := range courier.Jobs {
			collect(s.Order(job.Order), job.Seq)
		}
		if courier.Offer != nil {
			events = append(events, s.offeredEvent(courier.Offer))
		}
	}
	slices.SortFunc(events, func(a, b *order.Event) int {
		return cmp.Compare(a.LinkFor(party.Role).Seq, b.LinkFor(party.Role).Seq)
	})
	return events
}

// offeredEvent is the event that made an open offer. It goes by the order, as archiving may have cut the courier's chain.
func (s *State) offeredEvent(offer *Offer) *order.Event {
	positions := s.Order(offer.Children[0].Order).Offers
	for last := len(positions) - 1; ; last-- {
		if event := s.Event(positions[last]); event.OfferID == offer.ID {
			return event
		}
	}
}
