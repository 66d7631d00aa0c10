package fsmtest

import (
	"math"
	"slices"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

// checkSales works out the sales of all time from the auditor's own account of each child, once all have ended.
func (a *auditor) checkSales() {
	var want ledger.Sales
	for _, name := range a.names {
		o := a.state().Order(a.ids[name])
		if o == nil {
			continue
		}
		children := a.orders[o.ID()].children
		if slices.ContainsFunc(children, (*auditedChild).wasSold) {
			want.Orders++
		}
		for i, child := range children {
			a.addChild(&want, o, i+1, child)
		}
	}
	got := a.state().SalesBetween(0, math.MaxInt64)
	want.Kept = -a.accounts[ledger.Account{Book: ledger.Platform}]
	want.Losses = a.sumOfBooks(ledger.WrittenOff, ledger.Waived, ledger.Chargebacks)
	for number := uint64(1); number <= a.entries; number++ {
		for _, posting := range a.state().Entry(number).Postings {
			addEarning(&want, posting)
		}
	}
	// A refund of a cancellation charge lowers neither the charge nor the sales, so only the two together are known here.
	want.CancellationCharges = got.CancellationCharges
	want.Refunds = want.Gross - want.Discounts + want.Tax + want.Fees + want.Tips + want.CancellationCharges - want.Charged
	if got != want || got.Refunds < 0 || got.CancellationCharges < 0 {
		a.t.Fatalf("the sales are %+v, want %+v", got, want)
	}
}

// checkCouponUsesByCustomer counts each customer's uses, whether or not the coupon limits them.
func (a *auditor) checkCouponUsesByCustomer() {
	type use struct{ code, customer string }
	uses := map[use]int64{}
	for _, name := range a.names {
		o := a.state().Order(a.ids[name])
		if o == nil || o.Quote.Plan.Coupon == "" {
			continue
		}
		var used int64
		if slices.ContainsFunc(a.orders[o.ID()].children, func(child *auditedChild) bool { return child.usedCoupon }) {
			used = 1
		}
		uses[use{o.Quote.Plan.Coupon, o.Quote.CustomerID}] += used
	}
	for by, want := range uses {
		if got := a.state().CouponUsesBy(by.code, by.customer); got != want {
			a.t.Fatalf("%s has used %s %d times, want %d", by.customer, by.code, got, want)
		}
	}
}

func (c *auditedChild) wasSold() bool {
	return slices.ContainsFunc(c.ending, func(posting ledger.Posting) bool { return posting.Purpose == ledger.Sale })
}

func (a *auditor) addChild(sales *ledger.Sales, o *order.Order, seq int, child *auditedChild) {
	sales.Charged += sumOf(child.owes())
	if child.wasSold() {
		served := a.served(o, seq, o.Child(seq).Unavailable, everybody)
		sales.Gross += served.goods
		sales.Discounts += served.discount
		sales.Tax += served.tax
	}
	customersDoing := child.fault == byCustomer || child.fault == notAtDoor
	reachedCustomer := child.state == order.Delivered || customersDoing && o.Child(seq).CollectedAt != 0
	posted := func(number uint64) bool {
		entry := a.state().Entry(number)
		return entry.Kind == ledger.Ending && entry.Child == seq
	}
	if reachedCustomer && slices.ContainsFunc(o.Entries, posted) {
		for _, share := range child.shares {
			sales.Fees += share.fee
			sales.Tips += share.tip
		}
	}
}

// addEarning adds a posting that the auditor has already checked.
func addEarning(sales *ledger.Sales, posting ledger.Posting) {
	switch purpose := posting.Purpose; {
	case purpose == ledger.Adjusted:
		sales.Adjustments -= posting.Amount
	case purpose == ledger.Pay:
		sales.Pay -= posting.Amount
	case purpose != ledger.Unspecified && posting.Account.Book != ledger.Courier && purpose != ledger.Cash:
		sales.Restaurants -= posting.Amount
	}
	if posting.Purpose == ledger.Refunded && posting.Account.Book == ledger.Tax {
		sales.TaxRefunded += posting.Amount
	}
	if posting.Purpose == ledger.Commission {
		sales.Commission += posting.Amount
	}
}

func (a *auditor) sumOfBooks(books ...ledger.Book) (sum int64) {
	for account, balance := range a.accounts {
		if slices.Contains(books, account.Book) {
			sum += balance
		}
	}
	return sum
}
