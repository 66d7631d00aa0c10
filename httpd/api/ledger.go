package api

import "tiffin/raftfsm/logtime"

// Books is the reply of GET /cities/{id}/ledger: each book's debits less its credits.
type Books struct {
	Currency string           `json:"currency"`
	Balances map[string]int64 `json:"balances"`
}

// Entries is the reply of GET /orders/{id}/ledger.
type Entries struct {
	Currency string  `json:"currency"`
	Entries  []Entry `json:"entries"`
}

// Entry is a set of postings that add up to 0.
type Entry struct {
	EntryID  string       `json:"entryId"`
	At       logtime.Time `json:"at"`
	Kind     string       `json:"kind"`
	ChildID  string       `json:"childId,omitempty"`
	Postings []Posting    `json:"postings"`
}

// Posting is a debit if its amount is above 0, and a credit if below.
type Posting struct {
	Book    string `json:"book"`
	Owner   string `json:"owner,omitempty"`
	Purpose string `json:"purpose,omitempty"`
	Amount  int64  `json:"amount"`
}

// PayoutBody is the body of POST /restaurants/{id}/payouts and /couriers/{id}/payouts.
type PayoutBody struct {
	Amount    int64  `json:"amount"`
	Reference string `json:"reference"`
}

// Payout is the reply to recording one. Balance is what is still owed.
type Payout struct {
	EntryID string `json:"entryId"`
	PayoutBody
	Balance int64 `json:"balance"`
}

// Statement is the reply of GET /restaurants/{id}/statement and /couriers/{id}/statement.
// A balance is what the platform owes them.
type Statement struct {
	ID       string `json:"id"`
	Currency string `json:"currency"`
	From     string `json:"from"`
	To       string `json:"to"`
	// ArchivedUntil is where the statement starts instead, if the days asked for reach back into an archive.
	ArchivedUntil  logtime.Time    `json:"archivedUntil,omitzero"`
	OpeningBalance int64           `json:"openingBalance"`
	Totals         Earnings        `json:"totals"`
	ClosingBalance int64           `json:"closingBalance"`
	Lines          []StatementLine `json:"lines"`
}

// StatementLine is one entry of a statement.
type StatementLine struct {
	EntryID   string       `json:"entryId"`
	At        logtime.Time `json:"at"`
	Kind      string       `json:"kind"`
	ChildID   string       `json:"childId,omitempty"`
	Reference string       `json:"reference,omitempty"`
	Earnings
	Balance int64 `json:"balance"`
}

// Earnings is an amount and its parts, which add up to it. Deductions are below 0.
type Earnings struct {
	Sales      int64 `json:"sales"`
	Tax        int64 `json:"tax"`
	Commission int64 `json:"commission"`
	Coupons    int64 `json:"coupons"`
	Pay        int64 `json:"pay"`
	Tips       int64 `json:"tips"`
	Payouts    int64 `json:"payouts"`
	Amount     int64 `json:"amount"`
}
