package api

import (
	"net/http"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

// The operations on the ledger.
var (
	GetCityLedger = declare(Operation[None, Books]{
		Route: Route{
			Name:       "getCityLedger",
			Method:     get,
			Path:       "/cities/{id}/ledger",
			Roles:      operators,
			City:       CityInID,
			Parameters: []Parameter{stale},
			Section:    accountsSection,
			Summary:    "Read a city's trial balance",
		},
		ExampleReply: Books{
			Currency: exampleCurrency,
			Balances: map[string]int64{
				"provider":       exampleSums.Total,
				"restaurant":     -19200,
				"tax":            -1080,
				"courier":        -6500,
				"platform":       -900,
				"bank":           0,
				"chargebacks":    0,
				"customer":       0,
				"debt":           0,
				"failed_refunds": 0,
				"settled":        0,
				"waived":         0,
				"written_off":    0,
			},
		},
	})

	GetOrderLedger = declare(Operation[None, Entries]{
		Route: Route{
			Name:       "getOrderLedger",
			Method:     get,
			Path:       "/orders/{id}/ledger",
			Roles:      staff,
			City:       CityInOrderID,
			Parameters: []Parameter{stale},
			Section:    accountsSection,
			Summary:    "Read an order's ledger entries",
		},
		ExampleReply: Entries{Currency: exampleCurrency, Entries: []Entry{exampleEntry}},
	})

	PayRestaurant = declare(Operation[PayoutBody, Payout]{
		Route: Route{
			Name:        "payRestaurant",
			Method:      post,
			Path:        "/restaurants/{id}/payouts",
			Roles:       operators,
			City:        CityInPartyID,
			Leader:      true,
			NeedsKey:    true,
			Status:      http.StatusCreated,
			Section:     accountsSection,
			Summary:     "Record a payout to a restaurant",
			Description: aboutPayouts,
			Errors:      []refusal.Code{refusal.DuplicateReference, refusal.ExceedsBalance},
		},
		ExampleRequest: PayoutBody{Amount: 20280, Reference: "NEFT 2030-01-08"},
		ExampleReply:   Payout{EntryID: "9102", PayoutBody: PayoutBody{Amount: 20280, Reference: "NEFT 2030-01-08"}},
	})

	PayCourier = declare(Operation[PayoutBody, Payout]{
		Route: Route{
			Name:        "payCourier",
			Method:      post,
			Path:        "/couriers/{id}/payouts",
			Roles:       operators,
			City:        CityInPartyID,
			Leader:      true,
			NeedsKey:    true,
			Status:      http.StatusCreated,
			Section:     accountsSection,
			Summary:     "Record a payout to a courier",
			Description: aboutPayouts,
			Errors:      []refusal.Code{refusal.DuplicateReference, refusal.ExceedsBalance},
		},
		ExampleRequest: PayoutBody{Amount: 6500, Reference: "NEFT 2030-01-08"},
		ExampleReply:   Payout{EntryID: "9102", PayoutBody: PayoutBody{Amount: 6500, Reference: "NEFT 2030-01-08"}},
	})

	GetRestaurantStatement = declare(Operation[None, Statement]{
		Route: Route{
			Name:         "getRestaurantStatement",
			Method:       get,
			Path:         "/restaurants/{id}/statement",
			Roles:        restaurantsAndStaff,
			City:         CityInPartyID,
			Parameters:   statementParameters,
			Section:      accountsSection,
			Summary:      "Read a restaurant's statement",
			Description:  aboutStatements,
			ReplyHeaders: csvHeaders,
			ReplyContent: exampleStatementCSV("240.00,10.80,-48.00,0.00,0.00,0.00,0.00,202.80,202.80"),
		},
		ExampleReply: exampleStatement(
			exampleRestaurantID,
			Earnings{Sales: 24000, Tax: 1080, Commission: -4800, Amount: 20280},
		),
	})

	GetCourierStatement = declare(Operation[None, Statement]{
		Route: Route{
			Name:         "getCourierStatement",
			Method:       get,
			Path:         "/couriers/{id}/statement",
			Roles:        couriersAndStaff,
			City:         CityInPartyID,
			Parameters:   statementParameters,
			Section:      accountsSection,
			Summary:      "Read a courier's statement",
			Description:  aboutStatements,
			ReplyHeaders: csvHeaders,
			ReplyContent: exampleStatementCSV("0.00,0.00,0.00,0.00,45.00,20.00,0.00,65.00,65.00"),
		},
		ExampleReply: exampleStatement(exampleCourierID, Earnings{Pay: 4500, Tips: 2000, Amount: 6500}),
	})
)

// Books is a city's trial balance: each book's debits less its credits.
type Books struct {
	Currency string `json:"currency"`
	// The balances, by the name of the `Book`.
	Balances map[string]int64 `json:"balances"`
}

// Entries is an order's ledger entries, oldest first.
type Entries struct {
	Currency string  `json:"currency"`
	Entries  []Entry `json:"entries"`
}

// Entry is a set of postings that add up to 0.
type Entry struct {
	EntryID  string       `json:"entryId"`
	At       logtime.Time `json:"at"`
	Kind     string       `json:"kind" enum:"EntryKind"`
	ChildID  string       `json:"childId,omitempty"`
	Postings []Posting    `json:"postings"`
	// Why an adjustment was made.
	Reason string `json:"reason,omitempty"`
}

// Posting is a debit if its amount is above 0, and a credit if it is below 0.
type Posting struct {
	Book    string `json:"book" enum:"Book"`
	Owner   string `json:"owner,omitempty"`
	Purpose string `json:"purpose,omitempty" enum:"Purpose"`
	Amount  int64  `json:"amount"`
}

// PayoutBody is money that has been paid out to a restaurant or courier.
type PayoutBody struct {
	// The amount that was paid. It must not be 0.
	Amount int64 `json:"amount" jsonschema:"minimum=-999999999999999,maximum=999999999999999"`
	// The bank's reference for the payment. No earlier payout to this payee may have it, unless that has been undone.
	Reference string `json:"reference" jsonschema:"maxLength=200"`
	// Allows an amount above their balance.
	Advance bool `json:"advance,omitzero"`
}

// Payout is a payout that has been recorded.
type Payout struct {
	EntryID string `json:"entryId"`
	PayoutBody
	// What the platform still owes after the payout.
	Balance int64 `json:"balance"`
}

// Statement is what a restaurant or courier earned and was paid between two days. A balance is what the platform owes
// them.
type Statement struct {
	ID       string `json:"id"`
	Currency string `json:"currency"`
	From     string `json:"from"`
	To       string `json:"to"`
	// Where the statement really starts, if the earlier days that were asked for have been archived.
	ArchivedUntil  logtime.Time    `json:"archivedUntil,omitzero"`
	OpeningBalance int64           `json:"openingBalance"`
	Totals         Earnings        `json:"totals"`
	ClosingBalance int64           `json:"closingBalance"`
	Lines          []StatementLine `json:"lines"`
}

// StatementLine is one entry of a statement, with the balance after it.
type StatementLine struct {
	EntryID   string       `json:"entryId"`
	At        logtime.Time `json:"at"`
	Kind      string       `json:"kind" enum:"EntryKind"`
	OrderID   string       `json:"orderId,omitempty"`
	ChildID   string       `json:"childId,omitempty"`
	Reference string       `json:"reference,omitempty"`
	// Why an adjustment was made.
	Reason string `json:"reason,omitempty"`
	Earnings
	Balance int64 `json:"balance"`
}

// Earnings is an amount and the parts that add up to it. Deductions are below 0.
type Earnings struct {
	Sales      int64 `json:"sales"`
	Tax        int64 `json:"tax"`
	Commission int64 `json:"commission"`
	Coupons    int64 `json:"coupons"`
	Pay        int64 `json:"pay"`
	Tips       int64 `json:"tips"`
	Payouts    int64 `json:"payouts"`
	// What operators have credited or charged.
	Adjustments int64 `json:"adjustments"`
	// The sales that were undone by refunds charged to the restaurant. Their tax and commission are undone in those fields.
	Refunds int64 `json:"refunds"`
	// What the courier has handed in, less what they have taken at doors.
	Cash   int64 `json:"cash"`
	Amount int64 `json:"amount"`
}

const aboutPayouts = "Tiffin sends no money. This records a payment that was made elsewhere. An amount below 0 corrects a mistake."

const aboutStatements = "The days are in the city's time zone, and both are included. " +
	"The CSV file has local times, and amounts in the currency's major unit. A statement of more than " +
	"50,000 lines is refused with `too_large`."

var statementParameters = []Parameter{
	query("from", Date, "The first day. The default is the first day of the month that `to` lies in."),
	query("to", Date, "The last day. The default is today."),
	format,
	stale,
}

func exampleStatement(id string, earned Earnings) Statement {
	line := StatementLine{
		EntryID:  "8907",
		At:       minute(25),
		Kind:     "ending",
		OrderID:  exampleOrderID,
		ChildID:  exampleChildID,
		Earnings: earned,
		Balance:  earned.Amount,
	}
	return Statement{
		ID:             id,
		Currency:       exampleCurrency,
		From:           "2030-01-01",
		To:             "2030-01-07",
		Totals:         earned,
		ClosingBalance: earned.Amount,
		Lines:          []StatementLine{line},
	}
}

// exampleStatementCSV returns the CSV form of exampleStatement, given the amounts of its one entry.
func exampleStatementCSV(amounts string) []Content {
	file := "\uFEFFtime,entry,kind,child,currency,sales,tax,commission,coupons,pay,tips,payouts,amount,balance,reference," +
		"adjustments,refunds,cash,order,reason\r\n" +
		"2030-01-01 00:00:00,,opening,,INR,0.00,0.00,0.00,0.00,0.00,0.00,0.00,0.00,0.00,,0.00,0.00,0.00,,\r\n" +
		"2030-01-07 13:25:00,8907,ending," + exampleChildID + ",INR," + amounts + ",,0.00,0.00,0.00,'" + exampleOrderID + ",\r\n"
	return []Content{{MediaType: "text/csv", Example: file}}
}
