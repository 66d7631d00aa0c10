package reconcile

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"tiffin/cell/payments/gateway"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

const (
	pollInterval  = 50 * time.Millisecond
	lookUpTimeout = time.Minute
)

// What may be done with the money that was captured for lost orders.
const (
	RefundLost = "refund"
	KeepLost   = "keep"
)

// errUndecided keeps payments paused until the operator has chosen RefundLost or KeepLost.
var errUndecided = errors.New("orders that the city has lost were charged for, and only you can tell whether their food came; " +
	"run this again with --lost=refund or --lost=keep. Payments are still paused")

// Lost is the payment of an order that a restore or recovery has made the city forget.
type Lost struct {
	OrderID  string `json:"orderId"`
	IntentID string `json:"intentId"`
	Held     int64  `json:"held"`
	Charged  int64  `json:"charged"` // and not refunded

	record gateway.Record
}

// noteLost records the payment of an order that the city has lost, if it still holds or has charged any money
// that is not booked.
func (r *run) noteLost(id order.ID, record gateway.Record) {
	charged := r.undecidedIn(record)
	if r.isBooked(record) && charged <= 0 {
		r.compareBooked(record)
		return
	}
	r.toBook = append(r.toBook, record)
	lost := Lost{
		OrderID:  id.String(),
		IntentID: record.Intent.ID,
		Held:     heldBy(record.Intent),
		Charged:  charged,
		record:   record,
	}
	if lost.Charged > 0 || mayYetHold(record.Intent) {
		r.report.Lost = append(r.report.Lost, lost)
	}
}

func mayYetHold(intent order.Intent) bool {
	return intent.Hold == order.HoldOpen || intent.Hold == order.HoldNeedsAction
}

// mayBeLost reports whether an order's id falls in the range that a restore or recovery lost. While payments are
// paused the range has no upper bound, since the old cell may have kept running after the state that was restored.
func (r *run) mayBeLost(id order.ID) bool {
	from, _ := order.ParseID(r.recovery.LostFrom)
	until, _ := order.ParseID(r.recovery.LostUntil)
	return from.Order != 0 && id >= from.Order && (id <= until.Order || r.recovery.PaymentsPaused)
}

// Adopt brings the city's orders up to date with the provider, frees or books the money of the orders that it has lost,
// and then resumes payments. It may be interrupted and run again. The report describes the books afterwards.
func Adopt(ctx context.Context, options Options, lostCharges string) (*Report, error) {
	r, err := newRun(options)
	if err != nil {
		return nil, err
	}
	defer r.close()
	if err := r.awaitOneCell(ctx); err != nil {
		return nil, err
	}
	r.chooseWindow()
	if err := r.compareAll(ctx); err != nil {
		return nil, err
	}
	adopted, err := r.lookUp(ctx)
	if err != nil {
		return nil, err
	}
	settled, err := r.settleLost(ctx, lostCharges)
	if err != nil {
		return nil, err
	}
	if err := r.bookLost(ctx, lostCharges); err != nil {
		return nil, err
	}
	if err := r.compareAll(ctx); err != nil {
		return nil, err
	}
	r.report.Adopted = adopted
	r.report.Released = settled
	switch {
	case !r.recovery.PaymentsPaused:
		return &r.report, nil
	case lostCharges == "" && slices.ContainsFunc(r.report.Lost, func(lost Lost) bool { return lost.Charged > 0 }):
		return &r.report, errUndecided
	case len(r.report.Lost) > 0 || slices.ContainsFunc(r.report.Differences, Difference.canBeAdopted):
		return &r.report, errors.New("the provider's books are still moving; " +
			"stop whatever is left of the old cell, and run this again. Payments are still paused")
	}
	resume := api.ResumeBody{}
	if r.highest != 0 {
		resume.LastOrderID = r.highest.String()
	}
	err = r.ask(http.MethodPost, r.recoveryPath()+"/resume-payments", resume, nil)
	r.report.PaymentsPaused = err != nil
	r.report.Resumed = err == nil
	return &r.report, err
}

// canBeAdopted reports whether the difference goes away once the city looks the payment up.
func (d Difference) canBeAdopted() bool {
	return d.Kind == "held" || d.Kind == "captured" || d.Kind == "refunded"
}

// lookUp has the city look up each order that differs at the provider, and waits for the answers.
func (r *run) lookUp(ctx context.Context) (orders int, err error) {
	ids, err := r.adoptDebtPayments()
	if err != nil {
		return 0, err
	}
	for _, difference := range r.report.Differences {
		// A look-up puts a chargeback right too, unless staff have recorded one of which the provider knows nothing.
		_, isLost := r.booked[difference.IntentID]
		if !isLost && (difference.canBeAdopted() || difference.Kind == "charged_back") {
			id, _ := order.ParseID(difference.OrderID)
			ids = append(ids, id.Order)
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	for _, id := range ids {
		if err := r.ask(http.MethodPost, "/orders/"+id.String()+"/payment/check", nil, nil); err != nil {
			return 0, err
		}
	}
	for _, id := range ids {
		if err := r.awaitLookUp(ctx, id); err != nil {
			return 0, err
		}
		r.Progress()
	}
	return len(ids), nil
}

func (r *run) awaitLookUp(ctx context.Context, id order.ID) error {
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	for {
		ours, err := r.readOrder(id)
		if err != nil || !slices.ContainsFunc(ours, func(payment api.PaymentRecord) bool { return payment.Call == order.LookUp.String() }) {
			return err
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return fmt.Errorf("the city has not heard from the provider about order %s: %w", id, ctx.Err())
		}
	}
}

// settleLost voids the holds of lost orders and, with RefundLost, refunds their charges. A hold is always
// voided, because no kitchen can be told of an order that the city does not have.
func (r *run) settleLost(ctx context.Context, lostCharges string) (payments int, err error) {
	for _, lost := range r.report.Lost {
		var calls []order.Call
		if mayYetHold(lost.record.Intent) {
			calls = append(calls, order.Call{Kind: order.Void})
		}
		if lost.Charged > 0 && lostCharges == RefundLost {
			calls = append(calls, order.Call{Kind: order.Refund, Amount: lost.Charged})
		}
		for _, call := range calls {
			// A refund that follows a failed one needs a new key, or the provider would only repeat its old answer.
			call.Key = fmt.Sprintf("lost-%s-%s-%d-%d", lost.IntentID, call.Kind, call.Amount, lost.record.Refunds)
			if err := r.callForLost(ctx, lost, call); err != nil {
				return payments, err
			}
		}
		if len(calls) > 0 {
			payments++
		}
		r.Progress()
	}
	return payments, nil
}

func (r *run) callForLost(ctx context.Context, lost Lost, call order.Call) error {
	request := gateway.Request{Call: call, OrderID: lost.OrderID, Intent: lost.record.Intent, Refunded: lost.record.Refunded}
	result, err := r.provider.Do(ctx, request)
	reason := result.Refusal
	if rejected, ok := errors.AsType[*gateway.RejectedError](err); ok {
		reason = rejected.Reason
	}
	if reason == "" {
		return err
	}
	return fmt.Errorf("the provider refused to %s %s of the lost order %s (%s); "+
		"settle it in their dashboard, and run this again, with --lost=keep if it stays charged",
		call.Kind, lost.IntentID, lost.OrderID, reason)
}
