package state

import (
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// Sales are added up as entries are posted, and stay when those entries are archived. An apply knows
// no time zone, so they are kept by the quarter of an hour, on which the days of every zone begin.

const salesPeriod = 15 * 60 * logtime.Second

// SalesBetween adds up the sales from one time until another. Both must be whole quarters of an hour.
func (a *accounts) SalesBetween(from, until logtime.Time) (sum ledger.Sales) {
	for key, value := range a.store.Scan(store.Sales, numberKey(max(from, 0))) {
		if logtime.Time(numberAt(key)) >= until {
			break
		}
		sum.Add(*store.Decode[ledger.Sales](value))
	}
	return sum
}

// SalesCompleteFrom returns the time before which sales lack the orders that a cell of version 1 had archived.
func (a *accounts) SalesCompleteFrom() logtime.Time { return a.meta.SalesCompleteFrom }

// countSales adds an entry to the sales. o is the entry's order, or nil.
func (a *accounts) countSales(number uint64, entry *ledger.Entry, o *order.Order) {
	var sales ledger.Sales
	if o == nil {
		sales = entry.Sales(0, 0)
	} else {
		sales = o.SalesIn(entry)
		if entry.IsSale() && !a.hadSaleBefore(o, number) {
			sales.Orders = 1
		}
	}
	if sales == (ledger.Sales{}) {
		return
	}
	key := numberKey(entry.At - entry.At%salesPeriod)
	if earlier := store.Get[ledger.Sales](a.store, store.Sales, key); earlier != nil {
		sales.Add(*earlier)
	}
	a.store.Put(store.Sales, key, &sales)
}

func (a *accounts) hadSaleBefore(o *order.Order, number uint64) bool {
	if len(o.Children) == 1 {
		return false
	}
	for _, earlier := range o.Entries {
		if earlier < number && a.Entry(earlier).IsSale() {
			return true
		}
	}
	return false
}
