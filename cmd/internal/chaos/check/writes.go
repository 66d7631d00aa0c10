package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tiffin/cmd/internal/chaos/history"
	"tiffin/cmd/internal/chaos/workload"
	"tiffin/httpd/api"
	"tiffin/raftfsm/audit"
	"tiffin/raftfsm/money"
)

// clockTolerance is far below any skew that is injected, and above an outage's lag.
const clockTolerance = 2 * time.Minute

func orderOf(id string) string {
	orderID, _, _ := strings.Cut(id, "-")
	return orderID
}

func (c *checker) durable(r *Result) string {
	acknowledged, mayHaveOrdered := 0, map[string]bool{}
	for i := range c.Log.Calls {
		call := &c.Log.Calls[i]
		if call.Kind == history.Place && call.Outcome != history.Failed {
			mayHaveOrdered[call.Actor] = true
		}
		if leavesTrace := eventsOf[call.Kind] != nil || call.Kind == history.Publish; leavesTrace && call.Outcome == history.Done {
			acknowledged++
			r.require(c.kept(call), "%s's %s %s was acknowledged at %s, and is lost", call.Actor, call.Kind, call.Subject, at(call.End))
		}
	}
	first := map[string]string{}
	for _, o := range c.Final.Orders {
		r.require(mayHaveOrdered["customer:"+o.CustomerID], "%s exists, though %s was told that it had failed", o.OrderID, o.CustomerID)
		r.require(first[o.CustomerID] == "", "%s ordered once, and has %s and %s", o.CustomerID, first[o.CustomerID], o.OrderID)
		first[o.CustomerID] = o.OrderID
	}
	c.audited(r, audit.Histories)
	return fmt.Sprintf("%d writes", acknowledged)
}

func (c *checker) kept(call *history.Call) bool {
	if call.Kind == history.Publish {
		return c.Final.Prices[call.Version] == call.Amount
	}
	o := c.orders[orderOf(call.Subject)]
	return o != nil && call.Version <= len(o.Events) && slices.ContainsFunc(o.Events, func(event api.AuditEvent) bool { return causes(call, event, o) })
}

func (c *checker) splits(r *Result) string {
	for _, call := range c.Log.Calls {
		if o := c.orders[call.Subject]; o != nil && call.Kind == history.Place && call.Outcome == history.Done {
			r.require(len(o.Children) == len(call.States) && o.Total == call.Amount,
				"%s was placed with %d children for %d, and has %d for %d", o.OrderID, len(call.States), call.Amount, len(o.Children), o.Total)
			r.require(len(o.Payers()) == call.Payers, "%s was placed with %d payers, and has %d", o.OrderID, call.Payers, len(o.Payers()))
		}
	}
	children := 0
	for _, o := range c.Final.Orders {
		var sums, shares money.Sums
		for _, child := range o.Children {
			children, sums = children+1, sums.Plus(child.Sums)
			r.require(len(child.Lines) > 0, "%s has no lines", child.ChildID)
		}
		r.require(sums == o.Sums, "the children of %s come to %+v, not %+v", o.OrderID, sums, o.Sums)
		for _, payer := range o.Payers() {
			shares = shares.Plus(payer.Sums)
		}
		r.require(shares == o.Sums, "the shares of %s come to %+v, not %+v", o.OrderID, shares, o.Sums)
	}
	c.audited(r, audit.Splits)
	return fmt.Sprintf("%d children", children)
}

func (c *checker) clock(r *Result) string {
	placements := 0
	for _, call := range c.Log.Calls {
		if o := c.orders[call.Subject]; o != nil && call.Kind == history.Place && call.Outcome == history.Done {
			placements++
			off := o.PlacedAt.Clock().Sub(c.Log.Began.Add(call.End.Duration()))
			r.require(off.Abs() < clockTolerance, "%s is stamped %s from when it was placed", o.OrderID, off.Round(time.Second))
		}
	}
	return fmt.Sprintf("%d placements", placements)
}

func (c *checker) ended(r *Result) string {
	for _, o := range c.Final.Orders {
		r.require(workload.HasEnded(o.Order), "%s is still %s", o.OrderID, o.Status)
		r.require(!o.Moving, "%s still waits for the provider", o.OrderID)
	}
	c.audited(r, audit.Deadlines)
	return fmt.Sprintf("%d orders", len(c.Final.Orders))
}
