package check

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/raftfsm/refusal"
)

const searchTimeout = 10 * time.Second

// linearizable searches, for each order, for a sequence of its calls that fits both their replies and their times.
func (c *checker) linearizable(r *Result) string {
	byOrder := c.operations()
	operations := 0
	for i := range c.Final.Orders {
		o := &c.Final.Orders[i]
		model := newModel(o, c.Tag).forPorcupine()
		calls := byOrder[o.OrderID]
		operations += len(calls)
		verdict, search := porcupine.CheckOperationsVerbose(model, calls, searchTimeout)
		switch {
		case verdict == porcupine.Ok:
		case verdict == porcupine.Unknown:
			r.Fail("the search for an order of the calls on %s ran out of time", o.OrderID)
		case r.Violations > 0:
			r.Fail("no order of the calls on %s fits their replies", o.OrderID)
		default:
			page := filepath.Join(c.drawingDir, "order-"+o.OrderID+".html")
			if err := porcupine.VisualizePath(model, search, page); err != nil {
				page = err.Error()
			}
			r.Fail("no order of the calls on %s fits their replies; see %s", o.OrderID, page)
		}
	}
	return fmt.Sprintf("%d operations", operations)
}

// operations returns, by order, the operations that say anything about that order.
func (c *checker) operations() map[string][]porcupine.Operation {
	orderBy := map[purchaseKey]string{}
	for i := range c.Final.Orders {
		orderBy[keyOfOrder(&c.Final.Orders[i])] = c.Final.Orders[i].OrderID
	}
	var end history.Moment
	for _, call := range c.Log.Calls {
		end = max(end, call.End+1)
	}
	byOrder := map[string][]porcupine.Operation{}
	for _, op := range mergeAttempts(c.Log.Calls) {
		if op.Kind == history.Place && op.Subject == "" {
			op.Subject = orderBy[keyOfCall(op)]
		}
		if op.Outcome == history.Unknown {
			op.End = end
		}
		ids := []string{orderOf(op.Subject)}
		for _, child := range op.Bundle {
			ids = append(ids, orderOf(child))
		}
		if !constrainsOrder(op) {
			continue
		}
		slices.Sort(ids)
		for _, id := range slices.Compact(ids) {
			byOrder[id] = append(byOrder[id], porcupine.Operation{
				ClientId: len(byOrder[id]),
				Input:    op,
				Call:     int64(op.Start),
				Return:   int64(op.End),
			})
		}
	}
	return byOrder
}

// mergeAttempts makes one operation of all the calls under one idempotency key. calls must be sorted by start.
func mergeAttempts(calls []history.Call) (ops []*history.Call) {
	byOp := map[int64]*history.Call{}
	for _, attempt := range calls {
		switch op := byOp[attempt.Op]; {
		case op == nil:
			byOp[attempt.Op] = &attempt
			ops = append(ops, &attempt)
		case op.Outcome == history.Failed:
			*op = attempt
		// A refusal says nothing of an earlier attempt, which may still be on its way.
		case attempt.Outcome == history.Done:
			attempt.Start = op.Start
			*op = attempt
		}
	}
	return ops
}

// constrainsOrder tells whether a call says anything about its order's state. A call that failed for another reason
// does not. If such a call had an effect anyway, no operation would explain that, and the check would fail.
func constrainsOrder(op *history.Call) bool {
	switch {
	case op.Kind == history.Read:
		return op.Outcome == history.Done || op.Code == refusal.NotFound
	case op.Outcome != history.Failed:
		return eventsOf[op.Kind] != nil
	case len(op.MissingLines) > 0 && op.Code == refusal.WrongState:
		return false // an all-or-nothing order refuses this in any state
	case op.WrongCodesBefore >= history.MaxWrongCodes:
		return false // the courier may have no try left
	case op.Cause != "" && op.Code == refusal.WrongState:
		return false // a cause is refused before collection too
	default:
		refusedForState := []refusal.Code{refusal.WrongState, refusal.AlreadyDecided, refusal.WindowClosed}
		return op.Kind != history.Refund && op.Kind != history.PayDebt && slices.Contains(refusedForState, op.Code)
	}
}
