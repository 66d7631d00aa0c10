package audit

import (
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/order"
)

// examineCash checks that a cash payment has never gone to the provider, and that
// each courier is charged with the cash of the children that they delivered.
func (e *examiner) examineCash(o *order.Order) {
	if !o.IsCash() {
		return
	}
	p := &o.Payments[0]
	e.require(p.Calls == 0 && p.Intent.ID == "", Payments, "%s is paid in cash, and has gone to the provider", o.ID())
	charged := map[int]int64{} // by child
	for _, number := range o.Entries {
		entry := e.view.Entry(number)
		if entry == nil {
			continue // examineMoney reports it
		}
		for _, posting := range entry.Postings {
			if posting.Purpose == ledger.Cash && posting.Account.Owner == o.Child(entry.Child).CourierID {
				charged[entry.Child] += posting.Amount
			}
		}
	}
	var sum int64
	for id, child := range o.All {
		var taken int64
		if child.State == order.Delivered {
			taken = o.CashFor(id.Seq)
		}
		sum += taken
		e.require(charged[id.Seq] == taken, Ledger, "%d was taken for %s, and its courier is charged %d", taken, id, charged[id.Seq])
	}
	e.require(sum == p.CashTaken, Payments, "%s counts %d as taken in cash, and its children come to %d", o.ID(), p.CashTaken, sum)
}
