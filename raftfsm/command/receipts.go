package command

import (
	"cmp"
	"errors"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// Receipt is the first answer to a request, kept so that a repeat gets the same and changes nothing.
type Receipt struct {
	Fingerprint Hash           `msg:"1"`
	Outcome     Outcome        `msg:"2"`
	Refusal     *refusal.Error `msg:"3,omitempty"`
	// QuoteID stands in for the outcome's quote, unless the receipt keeps that whole. Beside
	// it there may be a copy without notes and names, to answer with once the quote has gone.
	QuoteID order.ID `msg:"4,omitempty"`
}

// maxKeptQuoteBytes bounds the lines of a quote that a receipt keeps whole.
const maxKeptQuoteBytes = 4 << 10

// receiptOf keeps a quote of ordinary size that has a key, since the key outlasts the quote. It only names any other.
func receiptOf(result Result, hasKey bool, version int) *Receipt {
	receipt := &Receipt{Outcome: result.Outcome}
	receipt.Outcome.Placed = nil
	receipt.Refusal, _ = errors.AsType[*refusal.Error](result.Err)
	quote := result.Outcome.Quote
	if quote == nil || version == state.Version1 {
		return receipt
	}
	if !hasKey || quote.Plan.LineBytes() > maxKeptQuoteBytes {
		receipt.QuoteID = quote.ID
		receipt.Outcome.Quote = nil
	}
	receipt.dropPersonalWords()
	return receipt
}

// dropPersonalWords leaves a quote's notes and names to the quote itself, since an erasure cannot find a customer's receipts.
func (r *Receipt) dropPersonalWords() (changed bool) {
	if r.Outcome.Quote == nil {
		return false
	}
	bare, changed := r.Outcome.Quote.WithoutNotesAndNames()
	if changed {
		r.QuoteID = bare.ID
		r.Outcome.Quote = bare
	}
	return changed
}

// ReceiptBytes is how much room the receipt of an answer takes.
func ReceiptBytes(outcome Outcome, err error, hasKey bool) int {
	encoded, _ := receiptOf(Result{Outcome: outcome, Err: err}, hasKey, state.LatestVersion).MarshalMsg(nil)
	return state.ReceiptKeyBytes + len(encoded)
}

// keepReceipt files a success under the request's key, if it has one, and anything else under the request's id.
// After a refusal the caller may thus try their key again, while an earlier attempt
// of the router's that arrives late still cannot take effect.
func (t *txn) keepReceipt(result Result) {
	if errors.Is(result.Err, ErrStalePricing) { // this is no answer yet: the leader will propose the request again
		return
	}
	receipt := receiptOf(result, t.Key != Hash{}, t.Version())
	receipt.Fingerprint = t.Fingerprint
	switch {
	case t.Key != (Hash{}) && result.Err == nil:
		t.PutReceiptImmediately(state.ByKey, t.Key, receipt)
	case t.RequestID != (Hash{}):
		t.PutReceiptImmediately(state.ByRequestID, t.RequestID, receipt)
	}
}

// answerFromReceipt answers a request whose id or key has been seen before.
func (t *txn) answerFromReceipt() (result Result, repeated bool) {
	first := state.FindReceipt[Receipt](&t.Txn, state.ByRequestID, t.RequestID)
	if first == nil {
		first = state.FindReceipt[Receipt](&t.Txn, state.ByKey, t.Key)
	}
	switch {
	case first == nil:
		return Result{}, false
	case first.Fingerprint != t.Fingerprint:
		return Result{Err: refusal.New(refusal.KeyReused, "Idempotency-Key: it was used for a different request")}, true
	case first.Refusal != nil:
		return Result{Err: first.Refusal}, true
	case first.QuoteID != 0:
		return t.answerQuoteAgain(first.QuoteID, first.Outcome.Quote), true
	case first.Outcome.PlacedID != 0:
		return t.answerPlacementAgain(first.Outcome), true
	default:
		return Result{Outcome: first.Outcome}, true
	}
}

// answerQuoteAgain finds a quote where it is now: among the open ones, or in the order that it has become.
// Failing that it answers with the receipt's own copy, which may be nil.
func (t *txn) answerQuoteAgain(id order.ID, kept *order.Quote) Result {
	quote := cmp.Or(t.Quote(id), kept)
	if o := t.StoredOrder(id); o != nil && !t.IsSetAside(id) {
		quote = o.Quote
	}
	if quote == nil {
		return Result{Err: refusal.New(refusal.QuoteExpired, "Idempotency-Key: it made a quote that has since expired; ask with a new key")}
	}
	return Result{Outcome: Outcome{Quote: withoutAddress(quote)}}
}

// answerPlacementAgain fills in the placed order, which a receipt does not store.
func (t *txn) answerPlacementAgain(outcome Outcome) Result {
	id := outcome.PlacedID
	refuse := func(since string) Result {
		detail := "Idempotency-Key: it made an order that has since been " + since
		return Result{Err: &refusal.Error{Code: refusal.QuoteUsed, Detail: detail, OrderID: id.String()}}
	}
	o := t.StoredOrder(id)
	if o == nil {
		return refuse("archived")
	}
	if t.IsSetAside(id) {
		return refuse("set aside")
	}
	t.NoteWorkingOn(id)
	outcome.Placed = t.asPlaced(o)
	return Result{Outcome: outcome}
}

// asPlaced returns an order as its placement left it, but without the cards, which no reply shows.
func (t *txn) asPlaced(o *order.Order) *order.Order {
	forecast := func(seq int) order.Forecast { return o.Child(seq).Forecast }
	noCard := func(string) order.Payment {
		if o.IsCash() {
			return order.CashPayment()
		}
		return order.Payment{}
	}
	change := order.Place(o.Quote, forecast, noCard, o.RulesVersion, t.SettingOf(o.RulesVersion, o.PlacedAt))
	for id, child := range change.Order.All {
		child.Ticket = o.Child(id.Seq).Ticket
	}
	change.Finish()
	return change.Order
}
