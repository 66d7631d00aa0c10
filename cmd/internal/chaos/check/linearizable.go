package check

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"tiffin/cmd/internal/chaos/history"
	"tiffin/raftfsm/refusal"
)

const searchTimeout = 10 * time.Second

func (c *checker) linearizable(r *Result) string {
	byOrder, operations := c.operations(), 0
	for i := range c.Final.Orders {
		o := &c.Final.Orders[i]
		model, calls := newModel(o, c.Tag).forPorcupine(), byOrder[o.OrderID]
		operations += len(calls)
		switch verdict, search := porcupine.CheckOperationsVerbose(model, calls, searchTimeout); {
		case verdict == porcupine.Ok:
		case verdict == porcupine.Unknown:
			r.Fail("the search for an order of the calls on %s ran out of time", o.OrderID)
		case r.Violations > 0:
			r.Fail("no order of the calls on %s fits their replies", o.OrderID)
		default:
			page := filepath.Join(c.drawIn, "order-"+o.OrderID+".html")
			if err := porcupine.VisualizePath(model, search, page); err != nil {
				page = err.Error()
			}
			r.Fail("no order of the calls on %s fits their replies; see %s", o.OrderID, page)
		}
	}
	return fmt.Sprintf("%d operations", operations)
}

// operations gives each order the operations that say anything about it.
func (c *checker) operations() map[string][]porcupine.Operation {
	orderBy := map[string]string{}
	for _, o := range c.Final.Orders {
		orderBy["customer:"+o.CustomerID] = o.OrderID
	}
	var end history.Moment
	for _, call := range c.Log.Calls {
		end = max(end, call.End+1)
	}
	byOrder := map[string][]porcupine.Operation{}
	for _, op := range mergeAttempts(c.Log.Calls) {
		if op.Kind == history.Place && op.Subject == "" {
			op.Subject = orderBy[op.Actor]
		}
		if op.Outcome == history.Unknown {
			op.End = end
		}
		ids := []string{orderOf(op.Subject)}
		for _, child := range op.Bundle {
			ids = append(ids, orderOf(child))
		}
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			if isTelling(op) {
				byOrder[id] = append(byOrder[id], porcupine.Operation{ClientId: len(byOrder[id]), Input: op, Call: int64(op.Start), Return: int64(op.End)})
			}
		}
	}
	return byOrder
}

// mergeAttempts makes one operation of the calls under one key. calls is in order of start.
func mergeAttempts(calls []history.Call) (ops []*history.Call) {
	byOp := map[int64]*history.Call{}
	for _, attempt := range calls {
		switch op := byOp[attempt.Op]; {
		case op == nil:
			byOp[attempt.Op], ops = &attempt, append(ops, &attempt)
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

// isTelling leaves out calls that failed for a reason which is not the order's state. Had one an effect, nothing would explain it.
func isTelling(op *history.Call) bool {
	switch {
	case op.Kind == history.Read:
		return op.Outcome == history.Done || op.Code == refusal.NotFound
	case op.Outcome != history.Failed:
		return eventsOf[op.Kind] != nil
	default:
		return op.Kind != history.Refund && slices.Contains([]refusal.Code{refusal.WrongState, refusal.AlreadyDecided, refusal.WindowClosed}, op.Code)
	}
}
