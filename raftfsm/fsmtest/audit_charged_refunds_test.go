package fsmtest

import (
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

// chargedRefunds is the auditor's account of the refunds that support has charged to a child's restaurant.
type chargedRefunds struct {
	asked int64
	// These are what the ledger has taken from the restaurant's sale and tax, and given back of its commission.
	goods, tax, commission int64
}

func (c *chargedRefunds) note(posting ledger.Posting) {
	switch {
	case posting.Account.Book == ledger.Tax:
		c.tax += posting.Amount
	case posting.Purpose == ledger.Commission:
		c.commission -= posting.Amount
	default:
		c.goods += posting.Amount
	}
}

// checkChargedRefunds goes by the ending's postings, which checkEnding has checked. A live child has none.
func (a *auditor) checkChargedRefunds(id order.ChildID) {
	child := a.childOf(id)
	credited := map[ledger.Purpose]int64{}
	var tax int64
	for _, posting := range child.ending {
		credited[posting.Purpose] -= posting.Amount
		if posting.Account.Book == ledger.Tax {
			tax = -posting.Amount
		}
	}
	sold := credited[ledger.Sale] + credited[ledger.Coupon]
	want := chargedRefunds{asked: child.chargedRefunds.asked}
	if undone := min(want.asked, sold); undone > 0 {
		want.tax = tax * undone / sold
		want.goods = undone - want.tax
		want.commission = -credited[ledger.Commission] * undone / sold
		a.seen["a refund charged to a sale"]++
	} else if want.asked > 0 && !child.state.Live() {
		a.seen["a charged refund that lapsed"]++
	}
	if child.chargedRefunds != want {
		a.t.Fatalf("%s has charged its restaurant %+v, want %+v", id, child.chargedRefunds, want)
	}
}
