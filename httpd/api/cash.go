package api

import (
	"net/http"

	"tiffin/raftfsm/refusal"
)

// The operations on cash.
var (
	GetPaymentMethods = declare(Operation[None, PaymentMethods]{
		Route: Route{
			Name:        "getPaymentMethods",
			Method:      get,
			Path:        "/cities/{id}/payment-methods",
			City:        CityInID,
			Parameters:  []Parameter{stale},
			Section:     citiesSection,
			Summary:     "Read whether a city takes cash",
			Description: "Every city takes cards. To pay in cash, place an order with the `paymentMethodId` `cash`.",
		},
		ExampleReply: PaymentMethods{CashLimit: 100000},
	})

	RecordDeposit = declare(Operation[DepositBody, Deposit]{
		Route: Route{
			Name:     "recordDeposit",
			Method:   post,
			Path:     "/couriers/{id}/deposits",
			Roles:    operators,
			City:     CityInPartyID,
			Leader:   true,
			NeedsKey: true,
			Status:   http.StatusCreated,
			Section:  accountsSection,
			Summary:  "Record cash that a courier has handed in",
			Description: "The amount may be up to all the cash that the courier has taken and not handed in, or what they owe " +
				"if that is more. An amount below 0 corrects the deposit that has the same reference.",
			Errors: []refusal.Code{refusal.ExceedsBalance, refusal.DuplicateReference},
		},
		ExampleRequest: exampleDeposit,
		ExampleReply:   Deposit{EntryID: "9103", DepositBody: exampleDeposit, Balance: -1180},
	})
)

var exampleDeposit = DepositBody{Amount: 20000, Reference: "Receipt 0412"}

// PaymentMethods says how a city's customers can pay, besides by card.
type PaymentMethods struct {
	// The largest total that may be paid in cash at the door. With 0 no cash is taken.
	CashLimit int64 `json:"cashLimit"`
}

// DepositBody is cash that a courier has handed in.
type DepositBody struct {
	// The amount that was handed in. It must not be 0.
	Amount int64 `json:"amount" jsonschema:"required,minimum=-999999999999999,maximum=999999999999999"`
	// Your own name for the deposit, such as a receipt's number. One courier's deposits cannot share one.
	Reference string `json:"reference,omitempty" jsonschema:"maxLength=200"`
}

// Deposit is a deposit that has been recorded.
type Deposit struct {
	EntryID string `json:"entryId"`
	DepositBody
	// What the platform owes the courier after the deposit. It is below 0 if they still owe.
	Balance int64 `json:"balance"`
}

// CourierCash is the cash that a courier is answerable for.
type CourierCash struct {
	// What they have to hand in: the cash that they have taken, less their deposits and what they have earned.
	Owed int64 `json:"owed"`
	// What they have yet to take for their jobs.
	ToCollect int64 `json:"toCollect"`
	// They are offered no cash order that would take `owed` and `toCollect` together above this.
	Limit int64 `json:"limit"`
}
