package api

import "tiffin/raftfsm/refusal"

// The operations on the payments of orders that a restore or recovery has lost.
var (
	BookLostPayment = declare(Operation[LostPayment, None]{
		Route: Route{
			Name:    "bookLostPayment",
			Method:  post,
			Path:    "/cities/{id}/recovery/lost-payments",
			Roles:   operators,
			City:    CityInID,
			Leader:  true,
			Section: cellsSection,
			Summary: "Book the payment of an order that a restore has lost",
			Description: "Use `tiffin reconcile --adopt` rather than calling this directly. The amounts are totals, and the " +
				"ledger gets only the difference from what was booked for that payment before.",
			Errors: []refusal.Code{refusal.WrongState},
		},
		ExampleRequest: exampleLostPayment,
	})

	ListLostPayments = declare(Operation[None, LostPayments]{
		Route: Route{
			Name:       "listLostPayments",
			Method:     get,
			Path:       "/cities/{id}/recovery/lost-payments",
			Roles:      operators,
			City:       CityInID,
			Parameters: []Parameter{cursor, limit(100, 500), stale},
			Section:    cellsSection,
			Summary:    "List the booked payments of lost orders",
		},
		ExampleReply: LostPayments{Payments: []LostPayment{exampleLostPayment}},
	})
)

// LostPayment is how the payment of a lost order stands at the provider.
type LostPayment struct {
	OrderID     string `json:"orderId" jsonschema:"required"`
	IntentID    string `json:"intentId" jsonschema:"required"`
	Captured    int64  `json:"captured"`
	Refunded    int64  `json:"refunded"`
	ChargedBack int64  `json:"chargedBack"`
}

// LostPayments is a page of lost orders' payments, oldest first.
type LostPayments struct {
	Payments   []LostPayment `json:"payments"`
	NextCursor *string       `json:"nextCursor"`
}

var exampleLostPayment = LostPayment{OrderID: exampleOrderID, IntentID: examplePaymentRecord.IntentID, Captured: exampleSums.Total}
