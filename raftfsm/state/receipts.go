package state

import (
	"github.com/tinylib/msgp/msgp"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/store"
)

// A receipt is the first answer to a request, which is given again to a repeat. This package keeps
// receipts, finds them and sweeps them. What a receipt holds is up to the caller.

// ReceiptKind is what a receipt is filed under, which also decides how long it is kept.
type ReceiptKind uint8

// The kinds of receipt.
const (
	ByKey       ReceiptKind = iota // the caller's Idempotency-Key
	ByRequestID                    // the id that a router repeats when it retries
	receiptKinds
)

var retention = [receiptKinds]struct {
	table   store.Table
	seconds int64
}{
	ByKey:       {store.Keys, 24 * 3600},
	ByRequestID: {store.Requests, 300}, // far longer than any router retries
}

// KeptSeconds is how long a receipt of this kind is kept.
func (kind ReceiptKind) KeptSeconds() int64 { return retention[kind].seconds }

// ReceiptKeyBytes is the size of the key that a receipt is stored under.
const ReceiptKeyBytes = numberKeyBytes + len(ReceiptName{})

// ReceiptName is a hash of a caller together with their key or request id.
type ReceiptName = [16]byte

func receiptKey(expiry logtime.Time, name ReceiptName) string {
	return numberKey(expiry) + string(name[:])
}

func parseReceiptKey(key string) (expiry logtime.Time, name ReceiptName) {
	return logtime.Time(numberAt(key)), ReceiptName([]byte(key[numberKeyBytes:]))
}

// receipts holds the receipts, with an index for each kind.
type receipts struct {
	*shared
	indexes [receiptKinds]receiptIndex
}

func (r *receipts) load() {
	for kind := range receiptKinds {
		for key := range r.store.Scan(retention[kind].table, "") {
			r.indexes[kind].add(parseReceiptKey(key))
		}
	}
}

// sweep removes up to limit expired receipts of one kind.
func (r *receipts) sweep(kind ReceiptKind, limit int) {
	index := &r.indexes[kind]
	if index.oldest == 0 || index.oldest >= r.meta.Now {
		return
	}
	table := retention[kind].table
	var expired []string
	var oldestLeft logtime.Time
	for key := range r.store.Scan(table, numberKey(index.oldest)) {
		expiry, _ := parseReceiptKey(key)
		if expiry >= r.meta.Now || len(expired) == limit {
			oldestLeft = expiry
			break
		}
		expired = append(expired, key)
	}
	for _, key := range expired {
		r.store.Delete(table, key)
		index.remove(parseReceiptKey(key))
	}
	index.oldest = oldestLeft
}

// recordPointer is a pointer to a type that can be stored.
type recordPointer[R any] interface {
	*R
	store.Record
	msgp.Unmarshaler
}

// FindReceipt returns the receipt that has a name, or nil. R is the type that was given to PutReceiptNow.
func FindReceipt[R any, P recordPointer[R]](t *Txn, kind ReceiptKind, name ReceiptName) *R {
	for expiry := range t.receipts.indexes[kind].expiries(name) {
		if receipt := store.Get[R, P](t.store, retention[kind].table, receiptKey(expiry, name)); receipt != nil {
			return receipt
		}
	}
	return nil
}

// HasReceipt tells a reader whether FindReceipt would find a receipt.
func HasReceipt[R any, P recordPointer[R]](v *View, kind ReceiptKind, name ReceiptName) bool {
	return FindReceipt[R, P](&Txn{view: v}, kind, name) != nil
}

// PutReceiptImmediately stores a receipt at once.
func (t *Txn) PutReceiptImmediately(kind ReceiptKind, name ReceiptName, receipt store.Record) {
	expiry := t.meta.Now.Plus(retention[kind].seconds)
	t.store.Put(retention[kind].table, receiptKey(expiry, name), receipt)
	t.receipts.indexes[kind].add(expiry, name)
}

// SweepReceipts removes up to limit expired receipts of each kind.
func (t *Txn) SweepReceipts(limit int) {
	t.OnCommit(func() {
		for kind := range receiptKinds {
			t.receipts.sweep(kind, limit)
		}
	})
}
