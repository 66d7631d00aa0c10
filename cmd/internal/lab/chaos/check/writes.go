package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/cmd/internal/lab/chaos/workload"
	"tiffin/httpd/api"
	"tiffin/raftfsm/money"
)

// clockTolerance is far below any skew that is injected, and above an outage's lag.
const clockTolerance = 2 * time.Minute

func orderOf(id string) string {
	orderID, _, _ := strings.Cut(id, "-")
	return orderID
}

// purchaseKey identifies a purchase, which may make one order at most.
type purchaseKey struct{ customer, reference string }

func keyOfCall(call *history.Call) purchaseKey { return purchaseKey{call.Actor, call.Reference()} }

func keyOfOrder(o *workload.FinalOrder) purchaseKey {
	return purchaseKey{"customer:" + o.CustomerID, o.Reference()}
}

// durable fails if an acknowledged write is missing from its order, or if a purchase made an order that it should not.
func (c *checker) durable(r *Result) string {
	acknowledged := 0
	mayHaveOrdered := map[purchaseKey]bool{}
	for i := range c.Log.Calls {
		call := &c.Log.Calls[i]
		if call.Kind == history.Place && call.Outcome != history.Failed {
			mayHaveOrdered[keyOfCall(call)] = true
		}
		if eventsOf[call.Kind] != nil && call.Outcome == history.Done && !c.isUnread(orderOf(call.Subject)) {
			acknowledged++
			r.require(c.kept(call),
				"%s's %s %s was acknowledged at %s, and is lost", call.Actor, call.Kind, call.Subject, at(call.End))
		}
	}
	first := map[purchaseKey]string{}
	for i := range c.Final.Orders {
		o := &c.Final.Orders[i]
		key := keyOfOrder(o)
		r.require(mayHaveOrdered[key], "%s exists, though %s was told that it had failed", o.OrderID, o.CustomerID)
		r.require(first[key] == "", "one purchase of %s made both %s and %s", o.CustomerID, first[key], o.OrderID)
		first[key] = o.OrderID
	}
	return fmt.Sprintf("%d writes", acknowledged)
}

// kept tells whether the order's final history has the effect of a call.
func (c *checker) kept(call *history.Call) bool {
	o := c.orders[orderOf(call.Subject)]
	if o == nil || call.Version > len(o.Events) {
		return false
	}
	return slices.ContainsFunc(o.Events, func(event api.AuditEvent) bool { return causes(call, event, o) })
}

func (c *checker) durableMenus(r *Result) string {
	acknowledged := 0
	for i := range c.Log.Calls {
		call := &c.Log.Calls[i]
		if call.Kind == history.Publish && call.Outcome == history.Done {
			acknowledged++
			r.require(c.Final.Prices[call.Version] == call.Amount,
				"%s's menu was acknowledged at %s, and is lost", call.Actor, at(call.End))
		}
	}
	return fmt.Sprintf("%d menus", acknowledged)
}

// splits checks that each order still has the children and payers that it was placed with, and that their sums add up.
func (c *checker) splits(r *Result) string {
	for _, call := range c.Log.Calls {
		if o := c.orders[call.Subject]; o != nil && call.Kind == history.Place && call.Outcome == history.Done {
			r.require(len(o.Children) == len(call.States) && o.Total == call.Amount,
				"%s was placed with %d children for %d, and has %d for %d",
				o.OrderID, len(call.States), call.Amount, len(o.Children), o.Total)
			r.require(len(o.Payers()) == call.Payers,
				"%s was placed with %d payers, and has %d", o.OrderID, call.Payers, len(o.Payers()))
		}
	}
	children := 0
	for _, o := range c.Final.Orders {
		var sums, shares money.Sums
		for _, child := range o.Children {
			children++
			sums = sums.Plus(child.Sums)
			r.require(len(child.Lines) > 0, "%s has no lines", child.ChildID)
		}
		r.require(sums == o.Sums, "the children of %s come to %+v, not %+v", o.OrderID, sums, o.Sums)
		for _, payer := range o.Payers() {
			shares = shares.Plus(payer.Sums)
		}
		r.require(shares == o.Sums, "the shares of %s come to %+v, not %+v", o.OrderID, shares, o.Sums)
	}
	return fmt.Sprintf("%d children", children)
}

// clock compares the time at which each order says that it was placed with the run's own clock.
func (c *checker) clock(r *Result) string {
	placements := 0
	for _, call := range c.Log.Calls {
		if o := c.orders[call.Subject]; o != nil && call.Kind == history.Place && call.Outcome == history.Done {
			placements++
			off := o.PlacedAt.Clock().Sub(c.Log.Began.Add(call.End.Duration()))
			r.require(off.Abs() < clockTolerance,
				"%s is stamped %s from when it was placed", o.OrderID, off.Round(time.Second))
		}
	}
	return fmt.Sprintf("%d placements", placements)
}

func (c *checker) ended(r *Result) string {
	for _, o := range c.Final.Orders {
		r.require(workload.HasEnded(o.Order), "%s is still %s", o.OrderID, o.Status)
		r.require(!o.AwaitsProvider, "%s still waits for the provider", o.OrderID)
	}
	return fmt.Sprintf("%d orders", len(c.Final.Orders))
}
