package audit

import (
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

func (e *examiner) examineMoney(o *order.Order) {
	var atProvider int64
	for i := range o.Payments {
		p := &o.Payments[i]
		e.require(p.Refunded() <= p.Intent.Captured && p.Intent.Captured <= p.Intent.Authorised,
			Payments, "%s has %d authorised, %d captured and %d refunded", o.ID(), p.Intent.Authorised, p.Intent.Captured, p.Refunded())
		e.require(!o.Settled() || p.Intent.Hold == order.HoldClosed, Payments, "%s has ended, and its hold is left open", o.ID())
		atProvider += p.Intent.Captured - p.Refunded() - p.Manual.ChargedBack
	}
	posted, customers := make([]int64, ledger.Books()), map[string]int64{}
	for _, number := range o.Entries {
		if entry := e.state.Entry(number); e.require(entry != nil && order.ID(entry.Order) == o.ID(), Ledger, "%s lacks its entry %d", o.ID(), number) {
			for _, posting := range entry.Postings {
				if posted[posting.Account.Book] += posting.Amount; posting.Account.Book == ledger.Customer {
					customers[posting.Account.Owner] += posting.Amount
				}
			}
		}
	}
	e.require(posted[ledger.Provider] == atProvider, Ledger, "%s has %d at the provider, and %d posted there", o.ID(), atProvider, posted[ledger.Provider])
	for _, open := range customers {
		e.require(!o.Settled() || open == 0, Ledger, "%s is settled, and %d of it is not accounted for", o.ID(), open)
	}
}

func (e *examiner) examineLedger() {
	totals, owed := make([]int64, ledger.Books()), map[order.Actor]int64{}
	payees := map[ledger.Book]order.Role{ledger.Restaurant: order.Restaurant, ledger.Tax: order.Restaurant, ledger.Courier: order.Courier}
	copy(totals, e.state.Archived().Totals)
	for number, entry := range e.state.Ledger {
		e.Entries++
		var sum int64
		for _, posting := range entry.Postings {
			sum += posting.Amount
			totals[posting.Account.Book] += posting.Amount
			if role, is := payees[posting.Account.Book]; is {
				owed[order.Actor{Role: role, ID: posting.Account.Owner}] -= posting.Amount
			}
		}
		e.require(sum == 0, Ledger, "entry %d adds up to %d", number, sum)
	}
	for book, sum := range totals {
		kept := e.state.Total(ledger.Book(book))
		e.require(sum == kept, Ledger, "the book %s stands at %d, and its postings come to %d", ledger.Book(book), kept, sum)
	}
	for party, sum := range owed {
		sum += e.state.ArchivedOwed(party)
		e.require(sum == e.state.Owed(party), Ledger, "%s is owed %d, and the postings come to %d", party, e.state.Owed(party), sum)
	}
}
