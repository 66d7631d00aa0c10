// Package account works out what each customer, restaurant and courier of a chaos run must end with.
//
// It is written from docs/money.md, orders.md, groups.md, cash.md, limits.md and books.md, and shares no code
// with the product. Every amount comes from what the workload set up and what its apps asked for. The city
// supplies only the Facts of each order, which have no amount in them. Each event among those facts
// must be explained by a recorded call or by a deadline.
//
// To follow a change in the product, look in price.go for fees, tax and discounts, in endings.go
// for the table of endings, and in earnings.go for commission and pay. A new rule needs a field in
// history.Rules.
package account

import (
	"errors"
	"time"

	"tiffin/cmd/internal/lab/chaos/history"
)

// Facts is what the city says happened to an order.
type Facts struct {
	OrderID    string
	CustomerID string
	Reference  string // of the purchase
	Contents   []ChildContents
	Events     []Event
}

// ChildContents says which of a purchase's items the city put in one child.
type ChildContents struct {
	ChildID      string
	RestaurantID string
	SurgePercent int64
	Lines        []Line
}

// Line is some units of one member's item. Members are numbered from 1.
type Line struct {
	ItemID   string
	Quantity int64
	Member   int
}

// Event is one entry of an order's history.
type Event struct {
	Seq     int
	Name    string
	ChildID string
	Actor   string
	Reason  string
	Flag    string
	At      time.Time // on the city's clock
	// WaitUntil is when a courier who has just reached the door may give up.
	WaitUntil time.Time
}

// Account is how a run's money must stand.
type Account struct {
	Orders []*Order // one for each order's facts, in the same order
}

// Order is the account of one order.
type Order struct {
	*Facts
	Purchase *history.Purchase // nil if no app asked for the order
	Children []*Child
	// Problem says why the facts cannot be right. The amounts then mean nothing.
	Problem error
	// Waited is set if the order was scheduled, and started later than it was placed.
	Waited bool
	// DebtPaid is set if its customer has paid a debt with a card.
	DebtPaid bool
	// Dispute is nil unless its customer's bank disputed the payment.
	Dispute *history.Dispute

	// pricedInVersion1 is set if the order keeps the fees and the commission of the first release.
	pricedInVersion1  bool
	placed, lastEnded span
}

// Child is the account of one child.
type Child struct {
	*ChildContents
	Price Price
	// Owed is what each payer has to pay for it, by customer.
	Owed map[string]int64

	Ending    Ending // empty while it is live
	EndedFrom State
	EndedBy   string // the role of whoever ended it, or "system"
	CourierID string

	Restaurant, Courier Earnings
	// PayIsUncertain is set if the calls do not show whether the courier had reached the restaurant.
	// The courier then rightly has either what is given above or nothing.
	PayIsUncertain bool

	MissingLines  []int
	SupportRefund int64
	// TaxUndone is the tax within the refunds that the restaurant bore.
	TaxUndone int64

	chargedRefunds int64
	cashToCollect  int64
	// These are its part in the city's sales, besides its earnings.
	discountOnSale, earnedFee, cancellationCharge int64

	lines  []pricedLine
	shares []share
	state  State
	// since is when it entered each state, and assignedAt when its courier took it, on the city's clock.
	since      map[State]time.Time
	assignedAt time.Time
	assigned   span
	waitUntil  time.Time // zero unless its courier is at the door
}

// ErrOutsider is the problem of an order on which somebody other than the run's apps acted.
var ErrOutsider = errors.New("somebody outside the run acted on it")

// Options says whose actions the account may accept without a recorded call.
type Options struct {
	// Tag is part of the id of each of the run's apps.
	Tag string
	// TrustOtherCouriers is for a city that has couriers of its own, whose calls nobody records.
	TrustOtherCouriers bool
	// Fits tells whether the city has priced an order as the account has. It is asked only about an order that was
	// priced while the cell's version rose, and so may rightly have the terms of either.
	Fits func(*Order) bool
}

// Of works out the account of a run.
func Of(log *history.Log, allFacts []Facts, options Options) *Account {
	calls := newCallIndex(log)
	account := &Account{}
	for i := range allFacts {
		priced := calls.pricingOf(&allFacts[i])
		o := &Order{Facts: &allFacts[i], pricedInVersion1: priced.latest < log.Upgrade.OldUntil}
		o.Problem = o.compute(calls, options)
		if !o.pricedInVersion1 && priced.earliest < log.Upgrade.NewFrom && (o.Problem != nil || !options.Fits(o)) {
			o = &Order{Facts: o.Facts, pricedInVersion1: true}
			o.Problem = o.compute(calls, options)
		}
		account.Orders = append(account.Orders, o)
	}
	return account
}

func (o *Order) compute(calls *callIndex, options Options) error {
	o.Purchase = calls.purchaseOf(o.Facts)
	if o.Purchase == nil {
		return errors.New("no app asked for it")
	}
	o.Dispute = calls.disputes[o.OrderID]
	if err := o.price(&calls.Setup); err != nil {
		return err
	}
	if err := o.checkAdmission(&calls.Setup); err != nil {
		return err
	}
	return newReplay(o, calls, options).run()
}

// Settled tells whether the order has ended, and its facts have no problem.
func (o *Order) Settled() bool {
	for _, child := range o.Children {
		if child.Ending == "" {
			return false
		}
	}
	return o.Problem == nil
}

// Total is the price of the whole order, as it was placed.
func (o *Order) Total() int64 {
	var total int64
	for _, child := range o.Children {
		total += child.Price.Total
	}
	return total
}

// TotalOwed is what all the payers together have to pay for the child.
func (c *Child) TotalOwed() int64 {
	var total int64
	for _, owed := range c.Owed {
		total += owed
	}
	return total
}
