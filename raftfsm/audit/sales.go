package audit

import (
	"math"

	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/state"
)

// examineSales checks that the sales of all time agree with the books.
func (e *examiner) examineSales() {
	if e.view.Version() == state.Version1 || e.view.IsRecounting() || e.view.SalesCompleteFrom() != 0 {
		return
	}
	sales := e.view.SalesBetween(0, math.MaxInt64)
	kept := -e.view.Total(ledger.Platform)
	e.require(sales.Kept == kept, Ledger, "the sales say that the platform kept %d, and its book says %d",
		amount(sales.Kept), amount(kept))
	lost := e.view.Total(ledger.WrittenOff) + e.view.Total(ledger.Waived) + e.view.Total(ledger.Chargebacks)
	e.require(sales.Losses == lost, Ledger, "the sales have losses of %d, and the books %d", amount(sales.Losses), amount(lost))
}
