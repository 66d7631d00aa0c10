package api

import (
	"net/http"

	"tiffin/raftfsm/refusal"
)

// The operations that pay a debt by card.
var (
	PayDebt = declare(Operation[PayDebtBody, DebtPayment]{
		Route: Route{
			Name:     "payDebt",
			Method:   post,
			Path:     "/orders/{id}/debt/pay",
			Roles:    customers,
			City:     CityInOrderID,
			Leader:   true,
			NeedsKey: true,
			Status:   http.StatusAccepted,
			Section:  paymentsSection,
			Summary:  "Pay a debt by card",
			Description: "The caller's whole debt on the order is charged to the card. The result arrives on the order's stream, and " +
				"in its `payment.debtPayment`. The bank may first ask for 3-D Secure, in `payment.action`. While one payment is " +
				"under way another is refused, unless the first is waiting for 3-D Secure and the second names another card.",
			Errors: []refusal.Code{refusal.WrongState, refusal.BelowMinimum},
		},
		ExampleRequest: PayDebtBody{PaymentMethodID: exampleCardID},
		ExampleReply:   DebtPayment{OrderID: exampleOrderID, Amount: exampleSums.Total},
	})

	AdoptDebtPayment = declare(Operation[LostDebtPayment, None]{
		Route: Route{
			Name:    "adoptDebtPayment",
			Method:  post,
			Path:    "/cities/{id}/recovery/debt-payments",
			Roles:   operators,
			City:    CityInID,
			Leader:  true,
			Status:  http.StatusAccepted,
			Section: cellsSection,
			Summary: "Take in a debt's payment that a restore has lost",
			Description: "Use `tiffin reconcile --adopt` rather than calling this directly. It finds such payments at the " +
				"provider. They are taken only while payments are paused.",
			Errors:           []refusal.Code{refusal.WrongState},
			ReplyDescription: "The payment will be looked up at the provider.",
		},
		ExampleRequest: LostDebtPayment{
			OrderID:  exampleOrderID,
			IntentID: examplePaymentRecord.IntentID,
			Key:      "tiffin-" + exampleOrderID + "-2.1-authorise-debt0",
		},
	})
)

// PayDebtBody is the card that is to pay a debt.
type PayDebtBody struct {
	// A new payment method at the provider, or one of the caller's saved cards.
	PaymentMethodID string `json:"paymentMethodId" jsonschema:"required"`
}

// DebtPayment is a payment of a debt that has been started.
type DebtPayment struct {
	OrderID string `json:"orderId"`
	// The debt. The card is charged less if the debt falls meanwhile, or the provider cannot take that exact amount.
	Amount int64 `json:"amount"`
}

// LostDebtPayment is a payment of a debt as the provider has it.
type LostDebtPayment struct {
	OrderID  string `json:"orderId" jsonschema:"required"`
	IntentID string `json:"intentId" jsonschema:"required"`
	// The idempotency key that authorised it, from the intent's metadata.
	Key string `json:"key" jsonschema:"required"`
}
