package api

import (
	"net/http"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

// The operations on cards, refunds and debts.
var (
	ListCards = declare(Operation[None, Cards]{
		Route: Route{
			Name:        "listCards",
			Method:      get,
			Path:        "/cards",
			Roles:       customers,
			City:        CityInQuery,
			Parameters:  []Parameter{stale},
			Section:     paymentsSection,
			Summary:     "List the caller's saved cards",
			Description: "To save a card, place an order with `saveCard`. The last 20 cards are kept.",
		},
		ExampleReply: Cards{
			Cards: []Card{{PaymentMethodID: exampleCardID, Brand: "visa", Last4: "4242", ExpMonth: 8, ExpYear: 2033}},
		},
	})

	ForgetCard = declare(Operation[None, None]{
		Route: Route{
			Name:        "forgetCard",
			Method:      del,
			Path:        "/cards/{paymentMethodId}",
			Roles:       customers,
			City:        CityInQuery,
			Leader:      true,
			Parameters:  []Parameter{inPath("paymentMethodId", Text, "The card's `paymentMethodId`.", exampleCardID)},
			Section:     paymentsSection,
			Summary:     "Forget a saved card",
			Description: "No new order can use the card. The payment provider keeps its own record of it.",
		},
	})

	CheckPayment = declare(Operation[None, None]{
		Route: Route{
			Name:    "checkPayment",
			Method:  post,
			Path:    "/orders/{id}/payment/check",
			Roles:   customersAndStaff,
			City:    CityInOrderID,
			Leader:  true,
			Status:  http.StatusAccepted,
			Section: paymentsSection,
			Summary: "Have a payment looked up",
			Description: "An app calls this when the customer has finished 3-D Secure. At any other time a customer's call has " +
				"no effect. The result arrives on the order's stream.",
			ReplyDescription: "The payment will be looked up at the provider.",
		},
	})

	RefundChild = declare(Operation[RefundBody, Refund]{
		Route: Route{
			Name:     "refund",
			Method:   post,
			Path:     "/orders/{id}/refunds",
			Roles:    staff,
			City:     CityInOrderID,
			Leader:   true,
			NeedsKey: true,
			Status:   http.StatusCreated,
			Section:  paymentsSection,
			Summary:  "Refund part of a child",
			Description: "A refund first reduces any debt, then any amount that has not been " +
				"captured yet, and only the rest goes back to the card.",
			Errors: []refusal.Code{refusal.WrongState, refusal.RefundExceedsAllocation},
		},
		ExampleRequest: RefundBody{Amount: new(int64(5000)), Reason: "arrived cold"},
		ExampleReply: Refund{
			RefundID:   exampleChildID + "-r1",
			OrderID:    exampleOrderID,
			ChildID:    exampleChildID,
			Amount:     5000,
			Refunded:   5000,
			Refundable: exampleSums.Total - 5000,
		},
	})

	ListDebts = declare(Operation[None, Debts]{
		Route: Route{
			Name:       "listDebts",
			Method:     get,
			Path:       "/debts",
			Roles:      staff,
			City:       CityInQuery,
			Parameters: []Parameter{cursor, limit(100, 500), stale},
			Section:    paymentsSection,
			Summary:    "List the payments with a debt or a refund due",
		},
		ExampleReply: Debts{
			Currency: exampleCurrency,
			Debts: []Debt{{
				OrderID:    exampleOrderID,
				CustomerID: exampleCustomerID,
				PlacedAt:   examplePlacedAt,
				Debt:       exampleSums.Total,
			}},
		},
	})

	SettleDebt = declare(Operation[MoneyBody, Adjusted]{
		Route: Route{
			Name:     "settleDebt",
			Method:   post,
			Path:     "/orders/{id}/debt/settle",
			Roles:    staff,
			City:     CityInOrderID,
			Leader:   true,
			NeedsKey: true,
			Section:  paymentsSection,
			Summary:  "Record that a debt was paid in another way",
			Errors:   adjustmentErrors,
		},
		ExampleRequest: MoneyBody{Amount: new(int64(20000)), Reason: "bank transfer"},
		ExampleReply:   Adjusted{OrderID: exampleOrderID, Amount: 20000, Debt: exampleSums.Total - 20000},
	})

	WriteOffDebt = declare(Operation[MoneyBody, Adjusted]{
		Route: Route{
			Name:     "writeOffDebt",
			Method:   post,
			Path:     "/orders/{id}/debt/write-off",
			Roles:    staff,
			City:     CityInOrderID,
			Leader:   true,
			NeedsKey: true,
			Section:  paymentsSection,
			Summary:  "Give up a debt",
			Errors:   adjustmentErrors,
		},
		ExampleRequest: MoneyBody{Reason: "no answer for 90 days"},
		ExampleReply:   Adjusted{OrderID: exampleOrderID, Amount: exampleSums.Total},
	})

	RepayRefund = declare(Operation[MoneyBody, Adjusted]{
		Route: Route{
			Name:        "repayRefund",
			Method:      post,
			Path:        "/orders/{id}/repayments",
			Roles:       staff,
			City:        CityInOrderID,
			Leader:      true,
			NeedsKey:    true,
			Status:      http.StatusCreated,
			Section:     paymentsSection,
			Summary:     "Record that a refund due was paid in another way",
			Description: "A refund becomes due when it cannot be sent back to the card.",
			Errors:      adjustmentErrors,
		},
		ExampleRequest: MoneyBody{Reason: "bank transfer"},
		ExampleReply:   Adjusted{OrderID: exampleOrderID, Amount: 5000},
	})

	ChargeBack = declare(Operation[MoneyBody, Adjusted]{
		Route: Route{
			Name:     "chargeBack",
			Method:   post,
			Path:     "/orders/{id}/chargebacks",
			Roles:    staff,
			City:     CityInOrderID,
			Leader:   true,
			NeedsKey: true,
			Status:   http.StatusCreated,
			Section:  paymentsSection,
			Summary:  "Record a chargeback",
			Description: "Disputes are recorded from the provider by themselves, and its figure replaces any that was recorded here. " +
				"This is refused once it has shown one. An amount below 0 records a dispute that the platform has won.",
			Errors: adjustmentErrors,
		},
		ExampleRequest: MoneyBody{Amount: &exampleSums.Total, Reason: "disputed as not received"},
		ExampleReply:   Adjusted{OrderID: exampleOrderID, Amount: exampleSums.Total},
	})

	ListPayments = declare(Operation[None, PaymentRecords]{
		Route: Route{
			Name:        "listPayments",
			Method:      get,
			Path:        "/cities/{id}/payments",
			Roles:       operators,
			City:        CityInID,
			Parameters:  []Parameter{cursor, limit(100, 500), stale},
			Section:     paymentsSection,
			Summary:     "List a city's payments",
			Description: "`tiffin reconcile` compares this list with the payment provider's books.",
		},
		ExampleReply: PaymentRecords{Payments: []PaymentRecord{examplePaymentRecord}},
	})

	ReceiveStripeEvent = declare(Operation[RawJSON, None]{
		Route: Route{
			Name:      "hearProvider",
			Method:    post,
			Path:      "/cities/{id}/stripe-events",
			City:      CityInID,
			Leader:    true,
			BodyLimit: CartBodyBytes,
			Parameters: []Parameter{
				header(HeaderStripeSignature, "Stripe's signature of the body.").required("t=1894001400,v1=" + exampleDigest),
			},
			Section: paymentsSection,
			Summary: "Receive a webhook from Stripe",
			Description: "Stripe calls this operation, and apps do not. An event about an unknown order succeeds too, so that " +
				"Stripe does not send it again.",
			RequestSchema: &RequestSchema{Description: "An event, as Stripe defines it."},
		},
		ExampleRequest: exampleStripeEvent,
	})
)

// MoneyBody is something that staff record about a payment. Without an `amount`, it covers everything that is
// outstanding.
type MoneyBody struct {
	Amount *int64 `json:"amount,omitempty"`
	Reason string `json:"reason,omitempty" jsonschema:"maxLength=500"`
	// In a group order, the member whose payment this concerns.
	CustomerID string `json:"customerId,omitempty"`
}

// RefundBody is the amount to give back, and the reason.
type RefundBody struct {
	Amount *int64 `json:"amount,omitempty" jsonschema:"required"`
	Reason string `json:"reason" jsonschema:"maxLength=500"`
	// In a group order, the member whose payment this concerns.
	CustomerID string `json:"customerId,omitempty"`
	// Who bears the cost: by default, the platform. A restaurant loses that much of its sale, but no more than all of it, and
	// gets back the commission on that part. If the child ends with no sale, the platform bears the refund after all.
	ChargeTo string `json:"chargeTo,omitempty" jsonschema:"enum=platform,enum=restaurant"`
}

// Refund is a refund that has been granted.
type Refund struct {
	RefundID string `json:"refundId"`
	OrderID  string `json:"orderId"`
	ChildID  string `json:"childId"`
	Amount   int64  `json:"amount"`
	// How much of the child has been refunded in all.
	Refunded int64 `json:"refunded"`
	// How much of the child can still be refunded.
	Refundable int64 `json:"refundable"`
	// What this refund has taken off the restaurant's balance. For a live child, that happens only when it ends.
	CostToRestaurant int64 `json:"costToRestaurant,omitzero"`
}

// Adjusted is the amount that was recorded, and what is still outstanding.
type Adjusted struct {
	OrderID   string `json:"orderId"`
	Amount    int64  `json:"amount"`
	Debt      int64  `json:"debt"`
	RefundDue int64  `json:"refundDue"`
}

// Debts is a page of debts, oldest first.
type Debts struct {
	Currency   string  `json:"currency"`
	Debts      []Debt  `json:"debts"`
	NextCursor *string `json:"nextCursor"`
}

// Debt is a payment on which a customer owes money, or is owed money.
type Debt struct {
	OrderID    string       `json:"orderId"`
	CustomerID string       `json:"customerId"`
	PlacedAt   logtime.Time `json:"placedAt"`
	Debt       int64        `json:"debt"`
	RefundDue  int64        `json:"refundDue"`
}

// Cards is a customer's saved cards, newest first.
type Cards struct {
	Cards []Card `json:"cards"`
}

// Card is a saved card.
type Card struct {
	PaymentMethodID string `json:"paymentMethodId"`
	Brand           string `json:"brand"`
	Last4           string `json:"last4"`
	ExpMonth        int64  `json:"expMonth"`
	ExpYear         int64  `json:"expYear"`
}

// PaymentRecords is a page of payments, oldest first.
type PaymentRecords struct {
	Payments []PaymentRecord `json:"payments"`
	// The highest id of an order that has been archived.
	LastArchived string  `json:"lastArchived,omitempty"`
	NextCursor   *string `json:"nextCursor"`
}

// PaymentRecord is what a city expects the payment provider's books to say about one payment.
type PaymentRecord struct {
	OrderID     string `json:"orderId"`
	IntentID    string `json:"intentId"`
	Held        bool   `json:"held"`
	Authorised  int64  `json:"authorised"`
	Captured    int64  `json:"captured"`
	Refunded    int64  `json:"refunded"`
	ChargedBack int64  `json:"chargedBack"`
	// The amount that has been posted to the ledger's `provider` book.
	Posted int64 `json:"posted"`
	// True if the payment is waiting for the provider's answer to a call, or for 3-D Secure.
	Waiting bool `json:"waiting"`

	// The call to the provider that has not been answered yet, if there is one.
	Call       string       `json:"call,omitempty" enum:"ProviderCall"`
	CallSince  logtime.Time `json:"callSince,omitzero"`
	CallAmount int64        `json:"callAmount,omitzero"`
}

var adjustmentErrors = []refusal.Code{refusal.WrongState, refusal.ExceedsBalance}

var exampleStripeEvent = RawJSON(
	`{"data":{"object":{"id":"pi_3QkT7b2eZvKYlo2C","object":"payment_intent"}},` +
		`"id":"evt_3QkT7b2eZvKYlo2C","object":"event","type":"payment_intent.amount_capturable_updated"}`,
)
