package check

import (
	"fmt"
	"slices"
	"strings"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// kitchens fails if a kitchen was sent an event of a child before every payer's card had been authorised.
func (c *checker) kitchens(r *Result) string {
	tickets := 0
	for _, stream := range c.Log.KitchenStreams {
		paid := map[string]bool{}
		for _, received := range stream.Events {
			if received.Event == "PAID" {
				tickets++
				paid[received.ChildID] = received.Holds == nil || *received.Holds >= c.expectedHolds(received.OrderID)
			}
			r.require(paid[received.ChildID],
				"%s was told %s of %s, which the provider had not authorised for every payer",
				stream.Listener, received.Event, received.ChildID)
		}
	}
	return fmt.Sprintf("%d tickets", tickets)
}

// expectedHolds is how many card holds an order needs: one for each payer, except those whose every child was
// cancelled before it was paid.
func (c *checker) expectedHolds(orderID string) int {
	o := c.orders[orderID]
	if c.mayBeCash(orderID) {
		return 0
	}
	if o == nil || o.GroupID == "" {
		return 1
	}
	paidBy := map[int]int{}
	owing := map[int]bool{}
	for _, share := range o.Members {
		paidBy[share.Member.Member] = share.PaidBy
	}
	for _, child := range o.Children {
		isPaid := func(event api.AuditEvent) bool { return keyOfEvent(event) == eventKey{"PAID", child.ChildID} }
		if !slices.ContainsFunc(o.Events, isPaid) {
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

// mayBeCash tells whether an order's customer chose cash. One that could not be read may be any whose reply was lost.
func (c *checker) mayBeCash(orderID string) bool {
	o := c.orders[orderID]
	for _, call := range c.cashPlacements {
		if o != nil && keyOfCall(call) == keyOfOrder(o) || o == nil && (call.Subject == orderID || call.Outcome == history.Unknown) {
			return true
		}
	}
	return false
}

// couriers fails if a courier was made an offer while holding another.
func (c *checker) couriers(r *Result) string {
	offers := 0
	for _, stream := range c.Log.CourierStreams {
		holding := ""
		for _, received := range stream.Events {
			switch {
			case received.Event == "OFFERED":
				r.require(holding == "",
					"%s was offered %s while holding the offer of %s", stream.Listener, received.ChildID, holding)
				offers++
				holding = received.ChildID
			case isAboutOffer(received) || received.Event == "COURIER_ASSIGNED":
				holding = ""
			}
		}
	}
	return fmt.Sprintf("%d offers", offers)
}

func isAboutOffer(received history.StreamEvent) bool {
	return strings.HasPrefix(received.Event, "OFFER")
}

// isAboutDoor tells whether an event is one of those that a courier hears of, and a kitchen does not.
func isAboutDoor(event string) bool {
	return event == "COURIER_AT_DOOR" || event == "COURIER_LEFT_DOOR"
}

// eventKey is the part of an event that both a stream and a history show.
type eventKey struct{ event, childID string }

func keyOfEvent(event api.AuditEvent) eventKey {
	if event.ChildID == nil {
		return eventKey{event: event.Event}
	}
	return eventKey{event.Event, *event.ChildID}
}

// keySeenByHost is an event as the order's customer sees it. Most events about a guest's payment reach the host
// only as PAYMENT_UPDATED.
func keySeenByHost(event api.AuditEvent) eventKey {
	key := keyOfEvent(event)
	open := []string{"PAYMENT_AUTHORISED", "PAYMENT_DECLINED", "PAYMENT_ACTION_REQUIRED", "REFUNDED"}
	if event.Details.Member > order.Host && !slices.Contains(open, key.event) {
		key.event = "PAYMENT_UPDATED"
	}
	return key
}

func (c *checker) streamsAreInOrder(r *Result) string {
	all := slices.Concat(c.Log.OrderStreams, c.Log.KitchenStreams, c.Log.CourierStreams)
	events := 0
	for _, stream := range all {
		events += len(stream.Events)
		for i, received := range stream.Events {
			if received.Seq != uint64(i+1) {
				r.Fail("on the stream of %s, event %d came in place %d", stream.Listener, received.Seq, i+1)
				break
			}
		}
	}
	return fmt.Sprintf("%d events on %d streams", events, len(all))
}

func (c *checker) streamsMatchHistories(r *Result) string {
	for _, stream := range c.Log.OrderStreams {
		if o := c.orders[stream.Listener]; o != nil {
			same := func(received history.StreamEvent, event api.AuditEvent) bool {
				return eventKey{received.Event, received.ChildID} == keySeenByHost(event)
			}
			r.require(len(stream.Events) >= stream.Owed,
				"the stream of %s stopped at event %d of %d", o.OrderID, len(stream.Events), stream.Owed)
			expected := o.Events[:min(len(stream.Events), len(o.Events))]
			r.require(slices.EqualFunc(stream.Events, expected, same),
				"the stream of %s differs from its history", o.OrderID)
		}
	}
	due := c.expectedByParty()
	for _, stream := range slices.Concat(c.Log.KitchenStreams, c.Log.CourierStreams) {
		c.compareWithHistories(r, stream, due[stream.Listener])
	}
	return ""
}

// expectedByParty returns the events that each kitchen and courier should have received, by party and then by order.
func (c *checker) expectedByParty() map[string]map[string][]eventKey {
	due := map[string]map[string][]eventKey{}
	for _, o := range c.Final.Orders {
		kitchenOf := map[string]string{}
		paid := map[string]bool{}
		for _, child := range o.Children {
			kitchenOf[child.ChildID] = child.RestaurantID
		}
		for _, event := range o.Events {
			key := keyOfEvent(event)
			paid[key.childID] = paid[key.childID] || key.event == "PAID"
			if !paid[key.childID] || key.event == "REFUNDED" {
				continue
			}
			parties := []string{event.Details.CourierID}
			if !isAboutDoor(key.event) {
				parties = append(parties, kitchenOf[key.childID])
			}
			for _, party := range parties {
				if due[party] == nil {
					due[party] = map[string][]eventKey{}
				}
				due[party][o.OrderID] = append(due[party][o.OrderID], key)
			}
		}
	}
	return due
}

func (c *checker) compareWithHistories(r *Result, stream *history.Stream, due map[string][]eventKey) {
	receivedByOrder := map[string][]eventKey{}
	for _, received := range stream.Events {
		if !isAboutOffer(received) {
			key := eventKey{received.Event, received.ChildID}
			receivedByOrder[received.OrderID] = append(receivedByOrder[received.OrderID], key)
		}
	}
	for orderID, events := range due {
		r.require(slices.Equal(receivedByOrder[orderID], events),
			"%s heard %v, and the history has %v", stream.Listener, receivedByOrder[orderID], events)
	}
	for orderID := range receivedByOrder {
		r.require(due[orderID] != nil || c.isUnread(orderID),
			"%s heard of %s, whose history has nothing for them", stream.Listener, orderID)
	}
}
