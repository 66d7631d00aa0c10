package check

import (
	"fmt"
	"slices"
	"strings"

	"tiffin/cmd/internal/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/audit"
	"tiffin/raftfsm/order"
)

func (c *checker) kitchens(r *Result) string {
	tickets := 0
	for _, stream := range c.Log.KitchenStreams {
		paid := map[string]bool{}
		for _, heard := range stream.Events {
			if heard.Event == "PAID" {
				tickets, paid[heard.ChildID] = tickets+1, heard.Holds == nil || *heard.Holds >= c.holdsDue(heard.OrderID)
			}
			r.require(paid[heard.ChildID], "%s was told %s of %s, which the provider had not authorised for every payer", stream.Listener, heard.Event, heard.ChildID)
		}
	}
	c.audited(r, audit.Kitchens)
	return fmt.Sprintf("%d tickets", tickets)
}

// holdsDue is one for each payer, but for those whose every child was cancelled before it was paid.
func (c *checker) holdsDue(orderID string) int {
	o := c.orders[orderID]
	if o == nil || o.GroupID == "" {
		return 1
	}
	paidBy, owing := map[int]int{}, map[int]bool{}
	for _, share := range o.Members {
		paidBy[share.Member.Member] = share.PaidBy
	}
	for _, child := range o.Children {
		if !slices.ContainsFunc(o.Events, func(event api.AuditEvent) bool { return toldOf(event) == told{"PAID", child.ChildID} }) {
			continue
		}
		for _, line := range child.Lines {
			owing[paidBy[line.Member]] = true
		}
		if child.Tip > 0 {
			owing[order.Host] = true
		}
	}
	return max(len(owing), 1)
}

func (c *checker) couriers(r *Result) string {
	offers := 0
	for _, stream := range c.Log.CourierStreams {
		holding := ""
		for _, heard := range stream.Events {
			switch {
			case heard.Event == "OFFERED":
				r.require(holding == "", "%s was offered %s while holding the offer of %s", stream.Listener, heard.ChildID, holding)
				offers, holding = offers+1, heard.ChildID
			case isAboutOffer(heard) || heard.Event == "COURIER_ASSIGNED":
				holding = ""
			}
		}
	}
	c.audited(r, audit.Couriers)
	return fmt.Sprintf("%d offers", offers)
}

func isAboutOffer(heard history.Heard) bool { return strings.HasPrefix(heard.Event, "OFFER") }

// told is an event as both a stream and a history show it.
type told struct{ event, childID string }

func toldOf(event api.AuditEvent) told {
	if event.ChildID == nil {
		return told{event: event.Event}
	}
	return told{event.Event, *event.ChildID}
}

// toldToHost is what an order's customer hears, who is told little of what becomes of a guest's money.
func toldToHost(event api.AuditEvent) told {
	said, open := toldOf(event), []string{"PAYMENT_AUTHORISED", "PAYMENT_DECLINED", "PAYMENT_ACTION_REQUIRED", "REFUNDED"}
	if event.Details.Member > order.Host && !slices.Contains(open, said.event) {
		said.event = "PAYMENT_UPDATED"
	}
	return said
}

func (c *checker) streams(r *Result) string {
	parties := slices.Concat(c.Log.KitchenStreams, c.Log.CourierStreams)
	all, events := slices.Concat(c.Log.OrderStreams, parties), 0
	for _, stream := range all {
		events += len(stream.Events)
		for i, heard := range stream.Events {
			if !r.require(heard.Seq == uint64(i+1), "on the stream of %s, event %d came in place %d", stream.Listener, heard.Seq, i+1) {
				break
			}
		}
	}
	for _, stream := range c.Log.OrderStreams {
		if o := c.orders[stream.Listener]; o != nil {
			same := func(heard history.Heard, event api.AuditEvent) bool {
				return told{heard.Event, heard.ChildID} == toldToHost(event)
			}
			r.require(len(stream.Events) >= stream.Owed, "the stream of %s stopped at event %d of %d", o.OrderID, len(stream.Events), stream.Owed)
			r.require(slices.EqualFunc(stream.Events, o.Events[:min(len(stream.Events), len(o.Events))], same), "the stream of %s differs from its history", o.OrderID)
		}
	}
	due := c.dueToParties()
	for _, stream := range parties {
		c.compareWithHistories(r, stream, due[stream.Listener])
	}
	return fmt.Sprintf("%d events on %d streams", events, len(all))
}

// dueToParties is what each kitchen and courier should have heard of each order.
func (c *checker) dueToParties() map[string]map[string][]told {
	due := map[string]map[string][]told{}
	for _, o := range c.Final.Orders {
		kitchenOf, paid := map[string]string{}, map[string]bool{}
		for _, child := range o.Children {
			kitchenOf[child.ChildID] = child.RestaurantID
		}
		for _, event := range o.Events {
			said := toldOf(event)
			if paid[said.childID] = paid[said.childID] || said.event == "PAID"; !paid[said.childID] || said.event == "REFUNDED" {
				continue
			}
			for _, party := range []string{kitchenOf[said.childID], event.Details.CourierID} {
				if due[party] == nil {
					due[party] = map[string][]told{}
				}
				due[party][o.OrderID] = append(due[party][o.OrderID], said)
			}
		}
	}
	return due
}

func (c *checker) compareWithHistories(r *Result, stream *history.Stream, due map[string][]told) {
	heardOf := map[string][]told{}
	for _, heard := range stream.Events {
		if !isAboutOffer(heard) {
			heardOf[heard.OrderID] = append(heardOf[heard.OrderID], told{heard.Event, heard.ChildID})
		}
	}
	for orderID, events := range due {
		r.require(slices.Equal(heardOf[orderID], events), "%s heard %v, and the history has %v", stream.Listener, heardOf[orderID], events)
	}
	for orderID := range heardOf {
		r.require(due[orderID] != nil, "%s heard of %s, whose history has nothing for them", stream.Listener, orderID)
	}
}
