package state

import (
	"crypto/sha256"
	"slices"
	"strings"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// Each erasure is recorded for good, so that every node can clear its files of what was erased, and so that a restore
// can tell which erasures its state has not seen. The table has three kinds of key.
const (
	erasureByNumber = "n"
	erasureByParty  = "p"
	formerCustomer  = "f" // and a hash of their id
)

// ErasedReason takes the place of the reason of an adjustment, whose payee should see that it had one.
const ErasedReason = "(erased)"

// Covers tells whether a customer's erasure took their data out of an order, if they had a part in it.
func (e *Erasure) Covers(id order.ID) bool {
	return id > e.After && id <= e.Through && !slices.Contains(e.Left, id)
}

func erasuresOfKey(party order.Actor) string { return erasureByParty + party.String() + "\x00" }

// key names an erasure in any history of its city, as its number does not.
func (e *Erasure) key() string {
	return erasuresOfKey(e.Party) + numberKey(e.At) + numberKey(e.Through) + numberKey(e.Accounts)
}

func formerCustomerKey(customerID string) string {
	const keptBytes = 16
	hash := sha256.Sum256([]byte(customerID))
	return formerCustomer + string(hash[:keptBytes])
}

// LastErasure returns the number of the latest erasure, or 0. They are numbered from 1.
func (s *shared) LastErasure() uint64 { return s.meta.LastErasure }

// LastErasureEntry returns the index of the log entry that had the latest erasure.
func (s *shared) LastErasureEntry() uint64 { return s.meta.LastErasureEntry }

// LastOrderID returns the highest id that a quote, a group or an order may have so far.
func (s *shared) LastOrderID() order.ID { return s.meta.LastID }

// Erasures returns up to limit of the erasures that follow a number.
func (s *shared) Erasures(after uint64, limit int) (found []Erasure) {
	for key, value := range s.store.Scan(store.Erasures, erasureByNumber+numberKey(after+1)) {
		if !strings.HasPrefix(key, erasureByNumber) || len(found) == limit {
			break
		}
		found = append(found, *store.Decode[Erasure](value))
	}
	return found
}

// HasSeenErasure tells whether an erasure was made in this state's own history, or has been repeated in it.
func (s *shared) HasSeenErasure(e *Erasure) bool {
	return store.Get[indexEntry](s.store, store.Erasures, e.key()) != nil
}

// ErasedAt returns when a party was last erased, or 0.
func (s *shared) ErasedAt(party order.Actor) (at logtime.Time) {
	prefix := erasuresOfKey(party)
	for key := range s.store.Scan(store.Erasures, prefix) {
		rest, isTheirs := strings.CutPrefix(key, prefix)
		if !isTheirs {
			break
		}
		at = logtime.Time(numberAt(rest))
	}
	return at
}

// KnowsCustomer tells whether the city has anything of a customer's but orders, or had something that was erased or archived.
func (v *View) KnowsCustomer(customerID string) bool {
	return v.isFormerCustomer(customerID) ||
		v.IsCustomerSuspended(customerID) ||
		len(v.Cards(customerID)) > 0 ||
		len(v.QuotesWith(customerID)) > 0 ||
		len(v.GroupsWith(customerID)) > 0
}

func (s *shared) isFormerCustomer(customerID string) bool {
	return store.Get[indexEntry](s.store, store.Erasures, formerCustomerKey(customerID)) != nil
}

func (s *shared) noteFormerCustomer(customerID string) {
	if s.Version() != Version1 && !s.isFormerCustomer(customerID) {
		s.store.Put(store.Erasures, formerCustomerKey(customerID), new(indexEntry))
	}
}

// NoteFormerCustomer remembers that an id was a customer's, so that it is not later taken for a mistyped one.
func (t *Txn) NoteFormerCustomer(customerID string) {
	t.OnCommit(func() { t.noteFormerCustomer(customerID) })
}

// AddErasure records an erasure.
func (t *Txn) AddErasure(e *Erasure) {
	t.OnCommit(func() {
		t.meta.LastErasure++
		t.meta.LastErasureEntry = 0 // The entry's index is known only when it is finished.
		t.store.Put(store.Erasures, erasureByNumber+numberKey(t.meta.LastErasure), e)
		t.store.Put(store.Erasures, e.key(), new(indexEntry))
	})
}

// noteEntryOfErasure follows each entry.
func (s *shared) noteEntryOfErasure() {
	if s.meta.LastErasure != 0 && s.meta.LastErasureEntry == 0 {
		s.meta.LastErasureEntry = s.meta.Applied
	}
}

// FinishErasingAgain saves what has been committed outside any log entry.
func (s *State) FinishErasingAgain() {
	s.noteEntryOfErasure()
	s.putMeta()
}

// EraseReasonsOfEntries removes what staff wrote in the ledger about an order, and tells whether there was anything.
func (t *Txn) EraseReasonsOfEntries(o *order.Order) (changed bool) {
	for _, number := range o.Entries {
		stored := t.Entry(number)
		if stored.Reason == "" || stored.Reason == ErasedReason {
			continue
		}
		changed = true
		bare := *stored
		bare.Reason = ErasedReason
		t.OnCommit(func() { t.store.Put(store.Ledger, numberKey(number), &bare) })
	}
	return changed
}

// ReplaceOrder stores an order that has lost its personal data and is otherwise the same. It makes no event.
func (t *Txn) ReplaceOrder(id order.ID, bare *order.Order) {
	t.OnCommit(func() {
		if t.orders.live[id] == nil {
			t.store.Put(store.EndedOrders, numberKey(id), bare)
			return
		}
		t.store.Put(store.LiveOrders, numberKey(id), bare)
		t.orders.reload(id)
	})
}
