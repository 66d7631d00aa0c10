package state

import "tiffin/raftfsm/store"

// A cell of version 1 keeps whole quotes in its receipts, with their notes and names, and nothing leads from a customer
// to their receipts. The first erasure after the cell has left that version therefore goes through all that it left.

// noteVersion1Receipts notes which receipts there are, as the cell leaves version 1.
func (s *shared) noteVersion1Receipts() {
	if s.meta.LastID != 0 {
		s.meta.Version1Receipts = &version1Receipts{MadeBy: s.meta.Now}
	}
}

// RewriteVersion1Receipts passes up to limit more of the receipts of version 1 to rewrite, and stores what it returns
// unless that is nil. It tells whether none is left. R is the type that was given to PutReceiptImmediately.
func RewriteVersion1Receipts[R any, P recordPointer[R]](t *Txn, limit int, rewrite func(*R) *R) (done bool) {
	if t.meta.Version1Receipts == nil {
		return true
	}
	next := *t.meta.Version1Receipts
	for next.Kind < uint8(receiptKinds) && limit > 0 {
		kept := retention[next.Kind]
		from := string(next.From)
		next.From = nil
		for key, value := range t.store.Scan(kept.table, from) {
			if expiry, _ := parseReceiptKey(key); expiry > next.MadeBy.Plus(kept.seconds) {
				break
			}
			if limit == 0 {
				next.From = []byte(key)
				break
			}
			limit--
			if changed := rewrite(store.Decode[R, P](value)); changed != nil {
				t.OnCommit(func() {
					t.store.Delete(kept.table, key) // A rollback takes each Put for a receipt that was not there before.
					t.store.Put(kept.table, key, P(changed))
				})
			}
		}
		if next.From == nil {
			next.Kind++
		}
	}
	done = next.Kind == uint8(receiptKinds)
	t.OnCommit(func() {
		t.meta.Version1Receipts = &next
		if done {
			t.meta.Version1Receipts = nil
		}
	})
	return done
}
