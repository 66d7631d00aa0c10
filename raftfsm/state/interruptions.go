package state

import (
	"strings"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// An outage or a revival concerns every live order and open offer, but is recorded only once, as an
// interruption. Each order and offer says how many interruptions it has caught up with. One that is behind
// catches up in the next command that edits it, or else in a Tick. Until then, reads work out the result.

const interruptionPrefix = "interruption/"

// interruptions holds every interruption that the city has had.
type interruptions struct {
	*shared
	all []*Interruption // oldest first
}

func (s *interruptions) load() {
	for key, value := range s.store.Scan(store.Meta, "") {
		if strings.HasPrefix(key, interruptionPrefix) {
			s.all = append(s.all, store.Decode[Interruption](value))
		}
	}
}

// InterruptionCount returns how many interruptions there have been.
func (s *interruptions) InterruptionCount() int { return len(s.all) }

func (s *interruptions) missedSince(caughtUp int) []*Interruption {
	return s.all[min(caughtUp, len(s.all)):]
}

// catchUp applies to a live order the interruptions that it has missed. Outages from a time on are left out.
func (s *interruptions) catchUp(change *order.Change, outagesBefore logtime.Time) {
	for _, missed := range s.missedSince(change.Before.CaughtUp) {
		if missed.IsOutage && missed.Began < outagesBefore {
			change.Extend(missed.Began, missed.Ended-missed.Began)
		}
		if missed.IsRevival {
			change.MarkUnverified(missed.FromBackup, missed.Ended)
		}
	}
}

// catchUpOffer extends an offer, in place, by the outages that it has missed.
func (s *interruptions) catchUpOffer(offer *Offer) {
	for _, missed := range s.missedSince(offer.CaughtUp) {
		if missed.IsOutage && offer.ExpiresAt > missed.Began {
			offer.ExpiresAt += missed.Ended - missed.Began
		}
	}
	offer.CaughtUp = len(s.all)
}

// asIfCaughtUp returns a live order with the deadlines and flags that it will have once it has caught up.
// Its versions stay as they are, since the events are yet to come.
func (s *interruptions) asIfCaughtUp(o *order.Order) *order.Order {
	if o.CaughtUp >= len(s.all) {
		return o
	}
	change := order.Edit(o, order.Setting{Now: s.meta.Now})
	if bug := Guard(func() { s.catchUp(change, never) }); bug != nil {
		return o // the Tick that comes to it will set it aside
	}
	shown := change.Order
	shown.Version = o.Version
	for i := range shown.Children {
		shown.Children[i].Version = o.Children[i].Version
	}
	return shown
}

func (s *interruptions) add(ended *Interruption) {
	s.store.Put(store.Meta, interruptionPrefix+numberKey(len(s.all)+1), ended)
	s.all = append(s.all, ended)
	s.meta.Revival.NeverLed = false
}

func (s *interruptions) undoAdd(number uint64) { s.all = s.all[:number-1] }

// AddInterruption records an interruption that has just ended.
func (t *Txn) AddInterruption(ended *Interruption) {
	t.OnCommit(func() { t.interruptions.add(ended) })
}
