package raftfsm

import (
	"strings"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// AttemptsKept is how many of a consumer's latest attempts are kept, and how many of its latest failures besides.
const AttemptsKept = 200

// Attempt is one try at sending a message or, to Kafka, a batch that starts with it.
type Attempt struct {
	Position     uint64          `msg:"1"`
	Order        order.ID        `msg:"2"`
	Kind         order.EventKind `msg:"3"`
	At           logtime.Time    `msg:"4"`
	Number       int             `msg:"5"` // among one leader's tries at the message
	Milliseconds int64           `msg:"6,omitempty"`
	Status       int             `msg:"7,omitempty"`
	Failure      string          `msg:"8,omitempty"`
}

//msgp:replace order.EventKind with:uint8

// Progress is what the relay has done for a consumer since it last said.
type Progress struct {
	ID     ConsumerID `msg:"1"`
	Epoch  uint64     `msg:"2,omitempty"`
	Cursor Cursor     `msg:"3"`
	GoneAt uint64     `msg:"4,omitempty"` // the version of its endpoint that answered 410

	Attempts []Attempt `msg:"5"`
	Failures []Attempt `msg:"6"`
}

// RecordProgress moves cursors on, once what they pass has been acknowledged.
type RecordProgress struct {
	Consumers []Progress `msg:"1"`
}

func (*RecordProgress) check() error { return nil }

func (c *RecordProgress) apply(t *txn) error {
	t.later(func() {
		for i := range c.Consumers {
			t.recordProgress(&c.Consumers[i])
		}
	})
	return nil
}

func (s *State) recordProgress(progress *Progress) {
	var next Consumer
	if current := s.Consumer(progress.ID); current != nil {
		next = *current
	} else if progress.ID != Kafka {
		return
	}
	if progress.Epoch != next.Epoch || progress.Cursor.Position < next.Cursor.Position {
		return
	}
	next.Cursor, next.Gone = progress.Cursor, next.Gone || progress.GoneAt != 0 && progress.GoneAt == next.Version
	s.logAttempts(attemptsPrefix(next.ID, false), &next.Attempts, progress.Attempts)
	s.logAttempts(attemptsPrefix(next.ID, true), &next.Failures, progress.Failures)
	s.putConsumer(&next)
}

func attemptsPrefix(id ConsumerID, failed bool) string {
	if failed {
		return id.key() + "\x00f"
	}
	return id.key() + "\x00a"
}

// logAttempts inverts their numbers, so that the newest comes first.
func (s *State) logAttempts(prefix string, count *uint64, attempts []Attempt) {
	for i := range attempts {
		*count++
		if s.store.Put(store.Attempts, prefix+numberKey(^*count), &attempts[i]); *count > AttemptsKept {
			s.store.Delete(store.Attempts, prefix+numberKey(^(*count-AttemptsKept)))
		}
	}
}

func (s *State) forgetAttempts(consumer *Consumer) {
	for age := range uint64(AttemptsKept) {
		s.store.Delete(store.Attempts, attemptsPrefix(consumer.ID, false)+numberKey(^(consumer.Attempts-age)))
		s.store.Delete(store.Attempts, attemptsPrefix(consumer.ID, true)+numberKey(^(consumer.Failures-age)))
	}
}

// Attempts returns up to limit of a consumer's attempts, or of those that failed, newest first.
func (s *State) Attempts(id ConsumerID, failed bool, limit int) (attempts []*Attempt) {
	prefix := attemptsPrefix(id, failed)
	for key, value := range s.store.Scan(store.Attempts, prefix) {
		if len(attempts) == limit || !strings.HasPrefix(key, prefix) {
			break
		}
		attempts = append(attempts, store.Decode[Attempt](value))
	}
	return attempts
}
