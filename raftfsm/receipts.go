package raftfsm

import (
	"errors"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

//msgp:ignore memory

// memory is how long the answer to a request is kept.
type memory uint8

const (
	byKey memory = iota
	byRequestID
	memories
)

var retention = [memories]struct {
	table   store.Table
	seconds int64
}{
	byKey:       {store.Keys, 24 * 3600},
	byRequestID: {store.Requests, 300}, // far longer than any router retries
}

// receipt is the first answer to a request.
type receipt struct {
	Fingerprint digest         `msg:"1"`
	Outcome     Outcome        `msg:"2"`
	Refusal     *refusal.Error `msg:"3,omitempty"`
}

func receiptKey(expiry logtime.Time, name digest) string { return numberKey(expiry) + string(name[:]) }

func parseReceiptKey(key string) (logtime.Time, digest) {
	return logtime.Time(numberAt(key)), digest([]byte(key[8:]))
}

func (s *State) loadReceipts() {
	for kind := range memories {
		for key := range s.store.Scan(retention[kind].table, "") {
			s.receipts[kind].add(parseReceiptKey(key))
		}
	}
}

func (s *State) receiptOf(kind memory, name digest) *receipt {
	for expiry := range s.receipts[kind].expiries(name) {
		if first := store.Get[receipt](s.store, retention[kind].table, receiptKey(expiry, name)); first != nil {
			return first
		}
	}
	return nil
}

// recall answers a request whose key or id has been seen.
func (s *State) recall(request *envelope) (Result, bool) {
	first := s.receiptOf(byRequestID, request.RequestID)
	if first == nil {
		first = s.receiptOf(byKey, request.Key)
	}
	switch {
	case first == nil:
		return Result{}, false
	case first.Fingerprint != request.Fingerprint:
		return Result{Err: refusal.New(refusal.KeyReused, "Idempotency-Key: it was used for a different request")}, true
	case first.Refusal != nil:
		return Result{Err: first.Refusal}, true
	}
	outcome := first.Outcome
	if id := outcome.PlacedID; id != 0 && s.Order(id) == nil {
		return Result{Err: &refusal.Error{Code: refusal.QuoteUsed, Detail: "Idempotency-Key: it made an order that has since been archived", OrderID: id.String()}}, true
	} else if id != 0 {
		outcome.Placed = s.asPlaced(outcome.PlacedID)
	}
	return Result{Outcome: outcome}, true
}

// remember keeps a refusal under the request's id alone. The caller may then try their key
// again, while an earlier attempt of the router's that arrives late cannot take effect.
func (s *State) remember(request *envelope, result Result) {
	first := &receipt{Fingerprint: request.Fingerprint, Outcome: result.Outcome}
	first.Outcome.Placed = nil
	first.Refusal, _ = errors.AsType[*refusal.Error](result.Err)
	kind, name := byKey, request.Key
	if name == (digest{}) || result.Err != nil {
		kind, name = byRequestID, request.RequestID
	}
	if name != (digest{}) {
		expiry := s.meta.Now.Plus(retention[kind].seconds)
		s.store.Put(retention[kind].table, receiptKey(expiry, name), first)
		s.receipts[kind].add(expiry, name)
	}
}

// sweepReceipts forgets at most limit expired receipts of each kind.
func (s *State) sweepReceipts(limit int) {
	for kind := range memories {
		index, table := &s.receipts[kind], retention[kind].table
		if index.oldest == 0 || index.oldest >= s.meta.Now {
			continue
		}
		var expired []string
		from := numberKey(index.oldest)
		index.oldest = 0
		for key := range s.store.Scan(table, from) {
			expiry, name := parseReceiptKey(key)
			if expiry >= s.meta.Now || len(expired) == limit {
				index.oldest = expiry
				break
			}
			index.remove(expiry, name)
			expired = append(expired, key)
		}
		for _, key := range expired {
			s.store.Delete(table, key)
		}
	}
}
