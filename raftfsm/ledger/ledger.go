// Package ledger is double-entry bookkeeping: accounts, and entries that always balance.
package ledger

import "tiffin/raftfsm/logtime"

//go:generate go tool msgp -io=false -tests=false -file . -o codec_gen.go
//msgp:replace logtime.Time with:int64
//msgp:tuple Posting Account

// Book is a kind of account. The numbers are stored: only append.
type Book uint8

// The books. docs/books.md says what each holds.
const (
	Customer Book = iota
	Restaurant
	Tax
	Courier
	Platform
	Provider
	Bank
	Debt
	Settled
	WrittenOff
	Waived
	FailedRefunds
	Chargebacks
)

var bookNames = []string{
	"customer", "restaurant", "tax", "courier", "platform", "provider", "bank",
	"debt", "settled", "written_off", "waived", "failed_refunds", "chargebacks",
}

func (b Book) String() string { return bookNames[b] }

// Books is how many books there are.
func Books() int { return len(bookNames) }

// Account is one owner's page in a book. The platform's own accounts have no owner.
type Account struct {
	Book  Book
	Owner string
}

// Purpose says what a posting to a restaurant or courier is for. The numbers are stored: only append.
type Purpose uint8

// The purposes.
const (
	Unspecified Purpose = iota
	Sale
	Commission
	Coupon
	Pay
	Tip
	Adjusted // by an operator
	Refunded // the part of a sale that a refund has undone
	Cash     // what a courier has taken at the door, or handed in
	// Unattributed is money of the platform's whose earner a restore has lost: a lost order's payment, or a tip without a courier.
	Unattributed
)

var purposeNames = []string{"", "sale", "commission", "coupon", "pay", "tip", "adjustment", "refund", "cash", "unattributed"}

func (p Purpose) String() string { return purposeNames[p] }

// Posting is a debit if its amount is above 0, and a credit if below.
type Posting struct {
	Account Account
	Purpose Purpose
	Amount  int64
}

// Kind is why an entry was made. The numbers are stored: only append.
type Kind uint8

// The kinds of entry.
const (
	Ending  Kind = iota + 1 // a child ended
	Refund                  // support gave back part of a child that had ended
	Payment                 // a payment's standing changed: money moved, or became a debt or a loss
	Payout
	Adjustment // an operator credited or charged a restaurant or courier
	Deposit    // a courier handed in cash
)

var kindNames = []string{"", "ending", "refund", "payment", "payout", "adjustment", "deposit"}

func (k Kind) String() string { return kindNames[k] }

// Entry is a set of postings that add up to 0.
type Entry struct {
	Kind      Kind         `msg:"1"`
	At        logtime.Time `msg:"2"`
	Order     uint64       `msg:"3,omitempty"`
	Child     int          `msg:"4,omitempty"`
	Postings  []Posting    `msg:"5"`
	Reference string       `msg:"6,omitempty"` // a payout's, at the bank
	Actor     string       `msg:"7,omitempty"` // who recorded a payout or an adjustment
	Payer     int          `msg:"8,omitempty"` // the member of a group whose payment moved
	Reason    string       `msg:"9,omitempty"` // an adjustment's, which its payee sees
	// DebtPayment is the index among its order's payments of the one that moved, if that is a payment of a debt.
	DebtPayment int `msg:"10,omitempty"`
}

// Debit adds a posting, unless the amount is 0.
func (e *Entry) Debit(book Book, owner string, purpose Purpose, amount int64) {
	if amount != 0 {
		account := Account{Book: book, Owner: owner}
		e.Postings = append(e.Postings, Posting{Account: account, Purpose: purpose, Amount: amount})
	}
}

// Credit adds a posting, unless the amount is 0.
func (e *Entry) Credit(book Book, owner string, purpose Purpose, amount int64) {
	e.Debit(book, owner, purpose, -amount)
}

// BalanceWith gives one account whatever the other postings leave over.
func (e *Entry) BalanceWith(book Book, owner string) {
	var sum int64
	for _, posting := range e.Postings {
		sum += posting.Amount
	}
	e.Credit(book, owner, Unspecified, sum)
}
