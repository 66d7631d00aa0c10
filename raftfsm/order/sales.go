package order

import "tiffin/raftfsm/ledger"

// SalesIn returns what one of the order's entries adds to its city's sales, apart from the count of orders.
// It gives the same answer at any later time, since nothing that it reads changes once a child has ended.
func (o *Order) SalesIn(entry *ledger.Entry) ledger.Sales {
	if entry.Kind != ledger.Ending {
		return entry.Sales(0, 0)
	}
	child := o.Child(entry.Child)
	reachedCustomer := child.Ending == fulfilled || child.Ending == byCustomer && child.CollectedAt != 0
	var discount, fee int64
	for _, share := range o.Part(entry.Child).Shares() {
		served := o.servedPrice(entry.Child, share)
		if entry.IsSale() {
			discount += served.Discount
		}
		if reachedCustomer {
			fee += served.Fee
		}
	}
	return entry.Sales(discount, fee)
}
