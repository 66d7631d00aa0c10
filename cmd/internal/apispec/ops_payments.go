package main

import (
	"net/http"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

var ofAdjusting = codes(refusal.WrongState, refusal.ExceedsBalance)

var payments = section{tag{"Payments", "Cards, refunds and debts."}, map[string]operation{
	"listCards": {
		summary:    "List the caller's saved cards",
		about:      "A card is saved by placing an order with `saveCard`. The last 20 are kept.",
		parameters: with(stale),
		reply:      api.Cards{Cards: []api.Card{{PaymentMethodID: cardID, Brand: "visa", Last4: "4242", ExpMonth: 8, ExpYear: 2033}}},
	},
	"forgetCard": {
		summary: "Forget a saved card",
		about:   "No new order can use it. The provider keeps its own record.",
	},
	"checkPayment": {
		summary: "Have a payment looked up",
		about:   "An app calls it once the customer has finished 3-D Secure, and a customer's call counts only then. What is found comes on the order's stream.",
		others:  map[int]response{http.StatusAccepted: {Description: "The provider will be asked."}},
	},
	"refund": {
		summary: "Refund part of a child",
		about:   "The platform bears it. It reduces any debt first, then what is not yet captured, and only then goes to the card.",
		body:    api.MoneyBody{Amount: new(int64(5000)), Reason: "arrived cold"}, form: refundForm,
		reply:    api.Refund{RefundID: childID + "-r1", OrderID: orderID, ChildID: childID, Amount: 5000, Refunded: 5000, Refundable: sums.Total - 5000},
		refusals: codes(refusal.WrongState, refusal.RefundExceedsAllocation),
	},
	"listDebts": {
		summary:    "List the payments with a debt or a refund due",
		parameters: with(cursor, limit(100, 500), stale),
		reply:      api.Debts{Currency: currency, Debts: []api.Debt{{OrderID: orderID, CustomerID: customerID, PlacedAt: placedAt, Debt: sums.Total}}},
	},
	"settleDebt": {
		summary:  "Record that a debt was paid in another way",
		body:     api.MoneyBody{Amount: new(int64(20000)), Reason: "bank transfer"},
		reply:    api.Adjusted{OrderID: orderID, Amount: 20000, Debt: sums.Total - 20000},
		refusals: ofAdjusting,
	},
	"writeOffDebt": {
		summary:  "Give up a debt",
		body:     api.MoneyBody{Reason: "no answer for 90 days"},
		reply:    api.Adjusted{OrderID: orderID, Amount: sums.Total},
		refusals: ofAdjusting,
	},
	"repayRefund": {
		summary:  "Record that a refund due was paid in another way",
		about:    "A refund becomes due when it cannot reach the card.",
		body:     api.MoneyBody{Reason: "bank transfer"},
		reply:    api.Adjusted{OrderID: orderID, Amount: 5000},
		refusals: ofAdjusting,
	},
	"chargeBack": {
		summary:  "Record a chargeback",
		about:    "An amount below 0 records a dispute that was won.",
		body:     api.MoneyBody{Amount: &sums.Total, Reason: "disputed as not received"},
		reply:    api.Adjusted{OrderID: orderID, Amount: sums.Total},
		refusals: ofAdjusting,
	},
	"listPayments": {
		summary:    "List a city's payments",
		about:      "This is the city's side of `tiffin reconcile`.",
		parameters: with(cursor, limit(100, 500), stale),
		reply:      api.PaymentRecords{Payments: []api.PaymentRecord{paymentRecord}},
	},
	"hearProvider": {
		summary:    "Take a webhook from Stripe",
		about:      "Stripe calls it, and apps do not. An event about an unknown order succeeds too, so that it is not sent again.",
		parameters: with(inHeader(api.HeaderStripeSignature, "Stripe's signature of the body.").needed("t=1894001400,v1=" + digest)),
		rawBody: &requestBody{Required: true, Content: content{"application/json": {
			Schema: &schema{Type: "object", AdditionalProperties: true, Description: "An event, as Stripe defines it."},
			Example: map[string]any{
				"id": "evt_3QkT7b2eZvKYlo2C", "object": "event", "type": "payment_intent.amount_capturable_updated",
				"data": map[string]any{"object": map[string]any{"id": paymentRecord.IntentID, "object": "payment_intent"}},
			},
		}}},
	},
}}
