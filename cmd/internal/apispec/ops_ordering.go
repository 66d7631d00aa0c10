package main

import (
	"slices"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

var notification = api.Notification{
	ID: "blr-1044", OrderID: orderID, At: minute(1).Plus(3),
	News: api.News{Kind: "accepted", Params: api.NewsParams{ChildIDs: []string{childID}, Restaurants: []string{restaurantName}, ETAMinutes: 24}},
	Text: "Dosa Corner accepted your order. It should arrive in about 24 minutes.",
}

var ordering = section{tag{"Ordering", "Pricing, placing, following and cancelling an order."}, map[string]operation{
	"quote": {
		summary:  "Price a cart",
		about:    "The cart is split into children, and its price holds until `expiresAt`. Nothing is reserved.",
		body:     api.Cart{Items: []api.CartItem{cartItem}, Address: address, Coupon: couponCode, Tip: sums.Tip},
		reply:    quote,
		refusals: ofPricing,
	},
	"place": {
		summary: "Place an order",
		about: "The order starts as PENDING_PAYMENT, or PLACED if it costs nothing, or SCHEDULED. The card is asked afterwards, so follow the order's stream: " +
			"a declined card cancels it, and `payment.action` appears if the bank wants 3-D Secure. A quote makes at most one order, which has the quote's id.",
		body:     api.Checkout{QuoteID: orderID, PaymentMethodID: cardID},
		reply:    orderWith("PENDING_PAYMENT", 1, unpaidChild, api.Payment{}),
		gives:    "The order, as it stood when it was placed.",
		headers:  map[string]header{"Location": {Description: "The order's path.", Required: true, Schema: aString}},
		refusals: slices.Concat(ofPricing, codes(refusal.QuoteUsed, refusal.WrongState, refusal.QuoteExpired)),
	},
	"listOrders": {
		summary:    "List the caller's orders in a city",
		parameters: with(cursor, limit(api.UsualOrders, api.MostOrders), stale),
		reply:      api.Orders{Orders: []api.Order{acceptedOrder}},
	},
	"getOrder": {
		summary: "Read an order",
		about: "A restaurant sees only its own children, once they are paid, and no address or payment. " +
			"A courier sees only their own, and the address while the job is theirs.",
		parameters: with(stale),
		reply:      acceptedOrder,
	},
	"getHistory": {
		summary:    "Read an order's audit trail",
		about:      "A customer is told neither which member of staff acted, nor what they wrote.",
		parameters: with(stale),
		reply:      api.History{Events: history},
	},
	"streamOrder": {
		summary: "Follow an order",
		about: "Unnamed messages are an `Event`, from `seq` 1. The named ones have no `id`: `estimate` is an `Estimate`, `position` a `CourierPosition`, and `notification` a `Notification`. " +
			"The stream stays open after the order has ended. " + aboutResuming,
		stream: []message{
			{unnamed, api.Event{Seq: 3, Event: "ACCEPTED", OrderID: orderID, ChildID: &childID, State: new("ACCEPTED"), Status: "IN_PROGRESS", At: minute(1), ETA: eta}},
			{"notification", notification},
			{"estimate", api.Estimate{ChildID: childID, ETA: api.ETA{ETAMinutes: new(14), ETARangeMinutes: &[2]int{11, 19}}}},
			{"position", api.CourierPosition{ChildID: childID, CourierID: courierID, Location: onTheWay, At: minute(11)}},
		},
	},
	"previewCancel": {
		summary:    "Ask what cancelling would refund",
		about:      "It changes nothing, and is refused as the cancel would be. Pass its `amount` to the cancel as `minimumRefund`.",
		parameters: with(stale),
		reply:      api.Cancellation{Refund: "FULL", Amount: sums.Total, ChildIDs: []string{childID}},
		refusals:   ofCancelling,
	},
	"cancel": {
		summary: "Cancel an order or a child",
		about: "An order's id cancels every live child that the caller has. A customer gets everything back before acceptance, and after it what the rule `cancelRefundPercent` says. " +
			"Of a group's members only the host may cancel.",
		body: api.ActionBody{Reason: "ordered twice", MinimumRefund: sums.Total}, form: cancelForm,
		reply:    api.Acted{OrderID: orderID, Status: "CANCELLED", Version: 7, ChildID: childID, State: "CANCELLED", Refund: "FULL", Amount: &sums.Total},
		refusals: ofCancelling,
	},
}}

var ofCancelling = codes(refusal.WrongState, refusal.BelowMinimum)
