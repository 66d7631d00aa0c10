package api

import (
	"net/http"
	"slices"
	"time"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

// The operations on payout runs.
var (
	StartPayoutRun = declare(Operation[PayoutRunBody, PayoutRun]{
		Route: Route{
			Name:     "startPayoutRun",
			Method:   post,
			Path:     "/cities/{id}/payout-runs",
			Roles:    operators,
			City:     CityInID,
			Leader:   true,
			NeedsKey: true,
			Status:   http.StatusCreated,
			Timeout:  time.Minute,
			Section:  accountsSection,
			Summary:  "Pay every positive balance",
			Description: "This records a payout of each positive balance, and answers once all are recorded. Tiffin sends no " +
				"money: give the run's CSV file to your bank. A run that has started finishes by itself, whatever becomes of " +
				"this request. A repeat with the same key waits for the same run.",
			Errors: []refusal.Code{refusal.WrongState},
		},
		ExampleReply: examplePayoutRun,
	})

	ListPayoutRuns = declare(Operation[None, PayoutRuns]{
		Route: Route{
			Name:       "listPayoutRuns",
			Method:     get,
			Path:       "/cities/{id}/payout-runs",
			Roles:      operators,
			City:       CityInID,
			Parameters: []Parameter{cursor, limit(50, 200), stale},
			Section:    accountsSection,
			Summary:    "List payout runs",
		},
		ExampleReply: PayoutRuns{Runs: []PayoutRun{examplePayoutRun}},
	})

	GetPayoutRun = declare(Operation[None, PayoutRunPage]{
		Route: Route{
			Name:       "getPayoutRun",
			Method:     get,
			Path:       "/cities/{id}/payout-runs/{runId}",
			Roles:      operators,
			City:       CityInID,
			Timeout:    wholeFileTimeout,
			Parameters: slices.Concat([]Parameter{inPath("runId", Text, "The run's id.", exampleRunID)}, pagedOrCSV),
			Section:    accountsSection,
			Summary:    "Read a run's payouts",
			Description: "The CSV file is for a bank. It has every payout, with amounts in the currency's major unit, and is " +
				"refused until the run has finished. An unknown parameter is an error.",
			Errors:       []refusal.Code{refusal.WrongState},
			ReplyHeaders: csvHeaders,
			ReplyContent: []Content{{
				MediaType: "text/csv",
				Example: "id,kind,name,account,bankCode,amount,currency,reference\r\n" +
					exampleRestaurantID + ",restaurant,Dosa Corner Foods,001234567890,ABCD0001234,202.80,INR," + exampleRunReference + "\r\n",
			}},
		},
		ExampleReply: PayoutRunPage{
			PayoutRun: examplePayoutRun,
			Payouts: []RunPayout{{
				ID:          exampleRestaurantID,
				Kind:        "restaurant",
				Name:        exampleRestaurantName,
				Amount:      20280,
				Reference:   exampleRunReference,
				BankAccount: &exampleBankAccount,
			}},
		},
	})
)

// PayoutRunBody is empty, except for the first run after a restore or recovery.
type PayoutRunBody struct {
	// Says that every payout which the city has forgotten has been recorded again. That first run is refused without it.
	AfterRestore bool `json:"afterRestore,omitzero"`
}

// PayoutRun is a payout of every positive balance.
type PayoutRun struct {
	RunID     string       `json:"runId"`
	StartedBy string       `json:"startedBy"`
	StartedAt logtime.Time `json:"startedAt"`
	// While this is absent, the figures are those so far.
	FinishedAt logtime.Time `json:"finishedAt,omitzero"`
	Currency   string       `json:"currency"`
	Total      int64        `json:"total"`
	// The number of payouts.
	Count uint64 `json:"count"`
	// How many of them went to a payee who had no bank account, and must be sent in some other way.
	WithoutAccount uint64 `json:"withoutAccount"`
}

// PayoutRuns is a page of runs, newest first.
type PayoutRuns struct {
	Runs       []PayoutRun `json:"runs"`
	NextCursor *string     `json:"nextCursor"`
}

// PayoutRunPage is a run with a page of its payouts.
type PayoutRunPage struct {
	PayoutRun
	Payouts    []RunPayout `json:"payouts"`
	NextCursor *string     `json:"nextCursor"`
}

// RunPayout is one payout of a run. The name and the account are those that the payee had then.
type RunPayout struct {
	ID     string `json:"id"`
	Kind   string `json:"kind" jsonschema:"enum=restaurant,enum=courier"`
	Name   string `json:"name"`
	Amount int64  `json:"amount"`
	// No other payout of any run has this. The payee's statement shows it too.
	Reference   string       `json:"reference"`
	BankAccount *BankAccount `json:"bankAccount,omitempty"`
}

const (
	exampleRunID        = "1894005000"
	exampleRunReference = "P1-" + exampleRunID + "-1"
)

var examplePayoutRun = PayoutRun{
	RunID:      exampleRunID,
	StartedBy:  "operator:olu",
	StartedAt:  minute(60),
	FinishedAt: minute(60),
	Currency:   exampleCurrency,
	Total:      20280,
	Count:      1,
}
