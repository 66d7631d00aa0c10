package account

import (
	"fmt"
	"slices"

	"tiffin/cmd/internal/lab/chaos/history"
)

// State is where a live child stands.
type State string

// The states.
const (
	Created       State = "CREATED"
	PendingAccept State = "PENDING_ACCEPT"
	Accepted      State = "ACCEPTED"
	Cooking       State = "COOKING"
	Ready         State = "READY"
	Collected     State = "COLLECTED"
)

var (
	beforeAcceptance = []State{Created, PendingAccept}
	inKitchen        = []State{Accepted, Cooking, Ready}
)

// Ending says how a child ended, and who caused that.
type Ending string

// The endings, as the API names them.
const (
	Delivered    Ending = "delivered"
	Unpaid       Ending = "unpaid"
	Rejected     Ending = "rejected"
	Unanswered   Ending = "unanswered"
	ByCustomer   Ending = "customer"
	ByRestaurant Ending = "restaurant"
	ByPlatform   Ending = "platform"
	Lost         Ending = "lost"
)

func (e Ending) isRestaurantsFailure() bool {
	return e == Rejected || e == Unanswered || e == ByRestaurant
}

// isFailure tells whether the ending takes the rest of an all-or-nothing order with it.
func (e Ending) isFailure() bool { return e.isRestaurantsFailure() || e == ByPlatform || e == Lost }

// charge is what a customer pays of what they were served, given the percent that a cancel would refund at that point.
type charge func(served Price, refundPercent int64) int64

func nothing(Price, int64) int64 { return 0 }

func theTotal(served Price, _ int64) int64 { return served.Total }

func theFoodLessRefund(served Price, percent int64) int64 {
	return served.food() - served.food()*percent/100
}

func theTotalLessRefund(served Price, percent int64) int64 {
	return served.Total - served.Total*percent/100
}

// courierGets is what an ending earns the courier.
type courierGets int

const (
	noPay courierGets = iota
	payIfArrived
	payAndTip
)

type row struct {
	ending   Ending // empty: any
	from     []State
	customer charge
	sale     bool // the restaurant gets its sale
	courier  courierGets
}

// table is the table of endings in docs/money.md.
var table = []row{
	{ending: Delivered, from: []State{Collected}, customer: theTotal, sale: true, courier: payAndTip},
	{from: beforeAcceptance, customer: nothing},
	{ending: ByCustomer, from: []State{Accepted}, customer: theFoodLessRefund},
	{ending: ByCustomer, from: []State{Cooking, Ready}, customer: theFoodLessRefund, sale: true},
	{ending: ByCustomer, from: []State{Collected}, customer: theTotalLessRefund, sale: true, courier: payAndTip},
	{ending: ByRestaurant, from: inKitchen, customer: nothing, courier: payIfArrived},
	{ending: ByPlatform, from: []State{Accepted}, customer: nothing},
	{ending: ByPlatform, from: []State{Cooking, Ready, Collected}, customer: nothing, sale: true},
	{ending: Lost, from: []State{Collected}, customer: nothing, sale: true},
}

func rowFor(ending Ending, from State) (row, error) {
	for _, row := range table {
		if (row.ending == "" || row.ending == ending) && slices.Contains(row.from, from) {
			return row, nil
		}
	}
	return row{}, fmt.Errorf("the table of endings has no row for %q from %s", ending, from)
}

func refundPercent(rules *history.Rules, from State) int64 {
	percents := rules.CancelRefundPercent
	byState := map[State]int64{
		Accepted:  percents.Accepted,
		Cooking:   percents.Cooking,
		Ready:     percents.Ready,
		Collected: percents.Collected,
	}
	return byState[from]
}

// settle applies the table to a child that has just ended.
func (o *Order) settle(c *Child, setup *history.Setup, arrival arrival) error {
	row, err := rowFor(c.Ending, c.EndedFrom)
	if err != nil {
		return err
	}
	var served Price
	for _, share := range c.shares {
		payersPart := c.served(share)
		served = served.plus(payersPart)
		// Earlier refunds are never taken back.
		charged := row.customer(payersPart, refundPercent(&setup.Rules, c.EndedFrom))
		c.Owed[share.payer] = min(c.Owed[share.payer], charged)
	}
	if row.sale {
		c.Restaurant = o.sale(served, setup)
		c.discountOnSale = served.Discount
	} else {
		c.cancellationCharge = c.TotalOwed()
	}
	pay := courierPay(setup, c.ChildContents)
	switch {
	case row.courier == payAndTip:
		c.Courier = Earnings{Pay: pay, Tips: served.Tip}
		c.earnedFee = served.Fee
	case row.courier == payIfArrived && arrival != notArrived:
		c.Courier = Earnings{Pay: pay}
		c.PayIsUncertain = arrival == maybeArrived
	}
	if c.Ending == Delivered && o.Purchase.IsCash() {
		c.Courier.Cash = -c.cashToCollect
	}
	return nil
}
