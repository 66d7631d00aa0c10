package payments

import (
	"context"
	"errors"
	"time"

	"tiffin/cell/faults"
	"tiffin/cell/payments/gateway"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

const (
	callTimeout   = 30 * time.Second
	recordTimeout = 30 * time.Second
)

// attempt makes a payment's frozen call once, and records its answer.
func (w *Worker) attempt(ctx context.Context, t *task) error {
	var o *order.Order
	var revivedAt logtime.Time
	var applied uint64
	var inVersion1 bool
	w.cell.View(func(s *state.View) {
		o = dueCall(s, t.id)
		revivedAt = s.Revival().At
		applied = s.Applied()
		inVersion1 = s.Version() == state.Version1
	})
	if o == nil {
		return nil
	}
	// A leader whose state has diverged would charge an amount that no other replica has.
	if err := w.cell.AwaitAgreement(ctx, applied); err != nil {
		return err
	}
	var isStillDue bool
	w.cell.View(func(s *state.View) { isStillDue = dueCall(s, t.id) != nil })
	if !isStillDue {
		return nil
	}
	request := w.requestFor(o, &o.Payments[t.id.Index], revivedAt)
	request.RecordsDisputes = !inVersion1
	request.Turn = t.turn
	result, err := w.call(ctx, request)
	if rejected, ok := errors.AsType[*gateway.RejectedError](err); ok {
		w.troubles.noteRejection(t.id, request.Kind, rejected.Reason)
		// A member that runs the first release would go on using the old key.
		if rejected.KeySpent && !inVersion1 {
			return w.renewKey(ctx, t.id.Order, request.IdempotencyKey())
		}
	}
	if err != nil {
		return err
	}
	w.troubles.noteAnswer(t.id, t.customer, request.Kind, result)
	w.faults.Reach(faults.AfterProviderCall)
	return w.record(ctx, &command.ConfirmCall{OrderID: t.id.Order, Result: result})
}

func (w *Worker) requestFor(o *order.Order, p *order.Payment, revivedAt logtime.Time) gateway.Request {
	request := gateway.Request{
		Call:     *p.Call,
		OrderID:  o.ID().String(),
		Age:      w.since(p.Call.FrozenAt),
		Card:     p.Card,
		SaveCard: p.SaveCard,
		Intent:   p.Intent,
		Refunded: p.Refunded(),
		Disputes: p.Disputes,
		// Only a saved card may be charged with nobody present. Any other may still ask for 3-D Secure.
		// A customer who pays a debt is always present.
		OffSession: o.Quote.DeliverAt != 0 && p.Card.OwnerID != "" && !p.IsForDebt(),
	}
	// The key may have been used as early as the placement, in history that a restore has lost.
	if p.Call.Kind == order.Authorise && o.PlacedAt < revivedAt && !p.IsForDebt() {
		request.Age = w.since(o.PlacedAt)
	}
	if at := o.AbandonedAt(p); at != 0 {
		request.AbandonedFor = w.since(at)
	}
	return request
}

func (w *Worker) call(ctx context.Context, request gateway.Request) (order.CallResult, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return w.provider.Do(ctx, request)
}

// renewKey returns errKeyRenewed once the log has the new key, so that every later leader uses the same one.
func (w *Worker) renewKey(ctx context.Context, id order.ID, spent string) error {
	if err := w.record(ctx, &command.RenewCallKey{OrderID: id, SpentKey: spent}); err != nil {
		return err
	}
	return errKeyRenewed
}

// record proposes an answer. It has a deadline of its own, so that an answer which came late is not thrown away.
func (w *Worker) record(ctx context.Context, answer command.Command) error {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	_, err := w.cell.Propose(ctx, answer)
	return err
}

func (w *Worker) since(at logtime.Time) time.Duration {
	return w.cell.Now().Clock().Sub(at.Clock())
}
