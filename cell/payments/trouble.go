package payments

import (
	"fmt"
	"sync"
	"time"

	"tiffin/cell/payments/gateway"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// strangersForTrouble is how many customers in a row must give a payment method that the provider does not know,
// before the secret key is the likelier cause.
const strangersForTrouble = 10

// Trouble is something wrong with the provider's account or the node's config, which only the operator can put right.
type Trouble struct {
	Reason string // empty if nothing is wrong
	At     time.Time
}

// troubles remembers the last rejection of each kind of call, since one kind can fail while the others succeed.
// It is safe for concurrent use.
type troubles struct {
	mu        sync.Mutex
	byKind    map[order.CallKind]*kindTrouble
	strangers map[string]bool // the customers with unknown payment methods, since the provider last knew one
}

type kindTrouble struct {
	last     Trouble
	rejected map[state.PaymentID]bool // the calls that are still open
}

func newTroubles() *troubles {
	return &troubles{byKind: map[order.CallKind]*kindTrouble{}, strangers: map[string]bool{}}
}

func (t *troubles) latest() (latest Trouble) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, trouble := range t.byKind {
		if trouble.last.At.After(latest.At) {
			latest = trouble.last
		}
	}
	return latest
}

// note replaces the last trouble of one kind of call. The caller must hold mu.
func (t *troubles) note(kind order.CallKind, reason string) *kindTrouble {
	if t.byKind[kind] == nil {
		t.byKind[kind] = &kindTrouble{rejected: map[state.PaymentID]bool{}}
	}
	t.byKind[kind].last = Trouble{Reason: reason, At: time.Now().UTC()}
	return t.byKind[kind]
}

func (t *troubles) noteRejection(id state.PaymentID, kind order.CallKind, reason string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.note(kind, fmt.Sprintf("%s of order %s: %s", kind, id.Order, reason)).rejected[id] = true
}

// noteAnswer ends the trouble with a kind of call once one has succeeded, and none that was rejected is still open.
func (t *troubles) noteAnswer(id state.PaymentID, customer string, kind order.CallKind, result order.CallResult) {
	t.forget(id)
	t.mu.Lock()
	defer t.mu.Unlock()
	if kind == order.Authorise {
		// An authorisation that made no intent does not show that the account works.
		if result.Intent.ID == "" {
			t.noteFailedAuthorisation(customer, result.Refusal)
			return
		}
		clear(t.strangers)
	}
	if trouble := t.byKind[kind]; trouble != nil && len(trouble.rejected) == 0 {
		delete(t.byKind, kind)
	}
}

func (t *troubles) noteFailedAuthorisation(customer, refusal string) {
	if refusal != gateway.RefusedMissing {
		return
	}
	if len(t.strangers) < strangersForTrouble {
		t.strangers[customer] = true
	}
	if len(t.strangers) == strangersForTrouble {
		t.note(order.Authorise, fmt.Sprintf("the provider knows the payment method of none of the last %d customers; "+
			"check that the apps' key and payments.secret_key are of the same account and mode", strangersForTrouble))
	}
}

// forget is for a payment whose call is no longer being made.
func (t *troubles) forget(id state.PaymentID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, trouble := range t.byKind {
		delete(trouble.rejected, id)
	}
}
