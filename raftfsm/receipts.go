package raftfsm

import (
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

//msgp:ignore receiptIndex

// memory is how long the answer to a request is kept. The numbers are stored.
type memory uint8

const (
	forgotten memory = iota
	byKey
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

// receipt is the first success of a request.
type receipt struct {
	Fingerprint digest  `msg:"1"`
	Outcome     Outcome `msg:"2"`
}

// receiptIndex finds receipts by name. On disk they stand in order of expiry, since
// random keys would dirty a page each.
type receiptIndex struct {
	expiry map[digest]logtime.Time
	oldest logtime.Time // 0 if there are none
}

func receiptKey(expiry logtime.Time, name digest) string { return numberKey(expiry) + string(name[:]) }

func parseReceiptKey(key string) (logtime.Time, digest) {
	return logtime.Time(numberAt(key)), digest([]byte(key[8:]))
}

func (index *receiptIndex) add(expiry logtime.Time, name digest) {
	index.expiry[name] = expiry
	if index.oldest == 0 {
		index.oldest = expiry
	}
}

func (s *State) loadReceipts() {
	for kind := byKey; kind < memories; kind++ {
		s.receipts[kind].expiry = map[digest]logtime.Time{}
		for key := range s.store.Scan(retention[kind].table, "") {
			s.receipts[kind].add(parseReceiptKey(key))
		}
	}
}

// recall answers a request whose name has been seen.
func (s *State) recall(request *envelope) (Result, bool) {
	expiry, seen := s.receipts[request.Memory].expiry[request.Name]
	if !seen {
		return Result{}, false
	}
	first := store.Get[receipt](s.store, retention[request.Memory].table, receiptKey(expiry, request.Name))
	if first.Fingerprint != request.Fingerprint {
		return Result{Err: refusal.New(refusal.KeyReused, "Idempotency-Key: it was used for a different request")}, true
	}
	outcome := first.Outcome
	if outcome.PlacedID != 0 {
		outcome.Placed = s.asPlaced(outcome.PlacedID)
	}
	return Result{Outcome: outcome}, true
}

func (s *State) remember(request *envelope, outcome Outcome) {
	if request.Memory == forgotten {
		return
	}
	outcome.Placed = nil
	keep := retention[request.Memory]
	expiry := s.meta.Now.Plus(keep.seconds)
	s.store.Put(keep.table, receiptKey(expiry, request.Name), &receipt{Fingerprint: request.Fingerprint, Outcome: outcome})
	s.receipts[request.Memory].add(expiry, request.Name)
}

// sweepReceipts forgets at most limit expired receipts of each kind.
func (s *State) sweepReceipts(limit int) {
	for kind := byKey; kind < memories; kind++ {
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
			delete(index.expiry, name)
			expired = append(expired, key)
		}
		for _, key := range expired {
			s.store.Delete(table, key)
		}
	}
}
