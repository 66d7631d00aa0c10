package raftfsm

import (
	"fmt"
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// A state that is restored or recovered is older than the world's memory of the city. Whatever
// is numbered therefore leaps ahead, and no money moves until the provider has been heard.

const (
	idLeapSeconds = 60
	// countLeap is more offers, entries of the ledger, or events of one stream, than a lost stretch of history is likely to have had.
	countLeap = 10_000_000
	// The feed leaps to the time in microseconds, so that two restores of one backup do not share message ids either.
	positionsPerMillisecond = 1000
)

// Revival is the last time that the city was restored or recovered.
type Revival struct {
	At             logtime.Time `msg:"1,omitempty"`
	StateOf        logtime.Time `msg:"2,omitempty"` // the last moment that the state knew of
	LostFrom       order.ID     `msg:"3,omitempty"` // an order from here on that the state lacks was lost
	LostUntil      order.ID     `msg:"7,omitempty"` // up to here
	PaymentsPaused bool         `msg:"4,omitempty"`
	FromBackup     bool         `msg:"5,omitempty"`
	Fresh          bool         `msg:"6,omitempty"` // no node has led it yet
}

// leap is two positions between which a revival left the feed without events.
type leap struct {
	Before uint64 `msg:"1"`
	After  uint64 `msg:"2"`
}

// Revival is zero for a city that has had none.
func (s *State) Revival() Revival { return s.meta.Revival }

// Revive makes the state that of a new cell. It is no command: Raft must not be running.
func (f *FSM) Revive(origin string, now logtime.Time, fromBackup bool) (err error) {
	func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		defer func() { err = errorOf(recover()) }()
		f.state.revive(origin, now, fromBackup)
	}()
	if err != nil {
		return fmt.Errorf("reviving the state: %w", err)
	}
	return f.Flush()
}

func (s *State) revive(origin string, now logtime.Time, fromBackup bool) {
	m, earlier, lastEvent := &s.meta, s.meta.Revival, s.meta.LastEvent
	now = max(now, m.Now+1, earlier.At+1)
	m.Origin, m.Revival = origin, Revival{At: now, StateOf: m.Now, LostFrom: m.LastID + 1, PaymentsPaused: true, FromBackup: fromBackup, Fresh: true}
	if earlier.PaymentsPaused {
		m.Revival.LostFrom = earlier.LostFrom
	}
	// An open quote may since have become an order, whose id it would take again.
	for _, open := range s.sweeps.Items() {
		if s.Quote(open.order) != nil {
			m.Revival.LostFrom = min(m.Revival.LostFrom, open.order)
			s.sweepQuote(open)
		}
	}
	m.LastID = max(m.LastID, order.FirstIDAt(now.Plus(idLeapSeconds)))
	m.LastEvent, m.LastOffer = max(m.LastEvent, uint64(now)*positionsPerMillisecond), m.LastOffer+countLeap
	m.LastEntry, m.Revival.LostUntil = m.LastEntry+countLeap, m.LastID
	m.Leaps = append(slices.Clip(m.Leaps), leap{Before: lastEvent, After: m.LastEvent})
	// A tablet that resumes is then told to reload, where it would have passed over new events as ones that it had.
	for id := range s.restaurants {
		s.leapStream(kitchenOf(id))
	}
	for id := range s.couriers {
		s.leapStream(order.Actor{Role: order.Courier, ID: id})
	}
	s.store.Put(store.Meta, metaKey, new(s.meta))
}

func (s *State) leapStream(party order.Actor) {
	head := s.head(party)
	head.Seq += countLeap
	s.putHead(party, head)
}

// doubtLiveOrders is the part of a revival that takes events, and so the log.
func (t *txn) doubtLiveOrders() {
	if revival := t.meta.Revival; revival.Fresh {
		for id := range t.liveIDs.Scan {
			t.edit(id).Doubt(revival.FromBackup)
		}
		t.later(func() { t.meta.Revival.Fresh = false })
	}
}

// ResumePayments ends the pause after a revival.
type ResumePayments struct {
	LastID order.ID `msg:"1,omitempty"` // the highest that the provider has seen
}

func (*ResumePayments) check() error { return nil }

func (c *ResumePayments) apply(t *txn) error {
	t.later(func() {
		revival := &t.meta.Revival
		if !revival.PaymentsPaused {
			return
		}
		revival.PaymentsPaused, revival.LostUntil, t.meta.LastID = false, max(revival.LostUntil, c.LastID), max(t.meta.LastID, c.LastID)
		for o := range t.Outbox {
			t.changes.Outbox = append(t.changes.Outbox, CallsOf(o)...)
		}
	})
	return nil
}
