package command

import (
	"cmp"
	"math"
	"slices"

	"tiffin/raftfsm/activity"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// EraseAgain repeats those of some erasures that a revived state has not seen, and returns how many that was.
// It is not a command, and Raft must not be running.
func EraseAgain(s *state.State, erasures []state.Erasure) (repeated int) {
	commit := func(work func(*txn)) {
		t := &txn{Txn: s.Begin()}
		work(t)
		t.Commit()
	}
	oldestFirst := func(a, b state.Erasure) int { return cmp.Compare(a.At, b.At) }
	for _, erasure := range slices.SortedStableFunc(slices.Values(erasures), oldestFirst) {
		if s.HasSeenErasure(&erasure) {
			continue
		}
		repeated++
		if erasure.Party.Role == order.Customer {
			commit(func(t *txn) { t.stripVersion1Receipts(math.MaxInt) })
			for _, id := range ordersCoveredBy(s.View(), &erasure) {
				commit(func(t *txn) { t.eraseAgainFrom(id, erasure.Party.ID) })
			}
			commit(func(t *txn) { t.eraseOutsideOrders(&erasure) })
		} else {
			commit(func(t *txn) { t.eraseBankAccountsAgain(&erasure) })
		}
		commit(func(t *txn) {
			t.AddErasure(&erasure)
			t.recordRepeatOf(&erasure)
		})
	}
	s.FinishErasingAgain()
	return repeated
}

// recordRepeatOf stands in for the entry that the trail has lost. Who asked for the erasure is not known.
func (t *txn) recordRepeatOf(erasure *state.Erasure) {
	entry := &activity.Entry{
		At:      max(erasure.At, t.Now()),
		Action:  "customer.erase",
		Subject: erasure.Party.ID,
		After:   activity.Of(activity.Bool("repeatedByRestore", true)),
	}
	if erasure.Party.Role != order.Customer {
		entry.Action = "bank_account.erase"
	}
	t.AddActivityImmediately(entry, "")
}

func ordersCoveredBy(v *state.View, erasure *state.Erasure) (ids []order.ID) {
	search := state.Search{Lists: []state.List{state.OrdersOf(erasure.Party)}}
	for from := erasure.Through; from > erasure.After; {
		var found []*order.Order
		found, from = v.Find(search, from, OrdersPerBatch)
		for _, o := range found {
			if erasure.Covers(o.ID()) {
				ids = append(ids, o.ID())
			}
		}
	}
	return ids
}

// eraseAgainFrom does not spare an order that is under way. It had ended by the erasure, in history that has been lost.
func (t *txn) eraseAgainFrom(id order.ID, customerID string) {
	t.NoteFormerCustomer(customerID)
	o := t.StoredOrder(id)
	erase := func() {
		bare, _ := o.WithoutPersonalData(customerID)
		bare.EndedInLostHistory = !bare.Ended()
		t.ReplaceOrder(id, bare)
		t.EraseReasonsOfEntries(o)
		t.eraseAddressFromCouriers(o, customerID)
	}
	if !t.IsSetAside(id) {
		erase()
		return
	}
	// An order that is known to be faulty must not keep a city from being restored.
	state.Guard(erase)
}

func (t *txn) eraseBankAccountsAgain(erasure *state.Erasure) {
	if t.Now() <= erasure.At {
		t.EraseBankAccounts(erasure.Party)
		return
	}
	// The state is of a history that missed the erasure and went on, in which the payee may have given a new account.
	t.EraseBankAccountsThrough(erasure.Party, erasure.Accounts)
}
