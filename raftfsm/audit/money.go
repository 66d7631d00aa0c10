package audit

import (
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

// examineMoney checks an order's payments, and that its entries in the ledger match them.
func (e *examiner) examineMoney(o *order.Order) {
	var atProvider int64
	for i := range o.Payments {
		p := &o.Payments[i]
		if p.Refunded() > p.Intent.Captured || p.Intent.Captured > p.Intent.Authorised {
			e.fail(Payments, "%s has %d authorised, %d captured and %d refunded",
				o.ID(), amount(p.Intent.Authorised), amount(p.Intent.Captured), amount(p.Refunded()))
		}
		if o.Settled() && p.Intent.Hold != order.HoldClosed {
			e.fail(Payments, "%s has ended, and its hold is left open", o.ID())
		}
		atProvider += p.Intent.Captured - p.Refunded() - p.Manual.ChargedBack
	}
	byBook := make([]int64, ledger.Books())
	byCustomer := map[string]int64{}
	for _, number := range o.Entries {
		entry := e.view.Entry(number)
		if entry == nil || order.ID(entry.Order) != o.ID() {
			e.fail(Ledger, "%s lacks its entry %d", o.ID(), number)
			continue
		}
		for _, posting := range entry.Postings {
			byBook[posting.Account.Book] += posting.Amount
			if posting.Account.Book == ledger.Customer {
				byCustomer[posting.Account.Owner] += posting.Amount
			}
		}
	}
	posted := byBook[ledger.Provider]
	e.require(posted == atProvider, Ledger, "%s has %d at the provider, and %d posted there", o.ID(), amount(atProvider), amount(posted))
	for _, open := range byCustomer {
		e.require(!o.Settled() || open == 0, Ledger, "%s is settled, and %d of it is not accounted for", o.ID(), amount(open))
	}
}

// payees says whose accounts a book has, for the books of money that the platform owes.
var payees = map[ledger.Book]order.Role{
	ledger.Restaurant: order.Restaurant,
	ledger.Tax:        order.Restaurant,
	ledger.Courier:    order.Courier,
}

// examineLedger checks that every entry balances, and that the entries add up to the stored totals and balances.
func (e *examiner) examineLedger() {
	totals := make([]int64, ledger.Books())
	owed := map[order.Actor]int64{}
	var forLostOrders int64
	copy(totals, e.view.Archived().Totals)
	for number, entry := range e.view.Ledger {
		e.Entries++
		var sum int64
		for _, posting := range entry.Postings {
			sum += posting.Amount
			totals[posting.Account.Book] += posting.Amount
			if entry.Order == 0 && posting.Account.Book == ledger.Provider {
				forLostOrders += posting.Amount
			}
			if role, isPayee := payees[posting.Account.Book]; isPayee {
				owed[order.Actor{Role: role, ID: posting.Account.Owner}] -= posting.Amount
			}
		}
		e.require(sum == 0, Ledger, "entry %d adds up to %d", number, amount(sum))
	}
	for book, sum := range totals {
		kept := e.view.Total(ledger.Book(book))
		e.require(sum == kept, Ledger, "the book %s stands at %d, and its postings come to %d", ledger.Book(book), amount(kept), amount(sum))
	}
	for party, sum := range owed {
		sum += e.view.ArchivedOwed(party)
		e.require(sum == e.view.Owed(party), Ledger, "%s is owed %d, and the postings come to %d",
			party, amount(e.view.Owed(party)), amount(sum))
	}
	e.examinePayoutRuns()
	e.examineLostPayments(forLostOrders)
}
