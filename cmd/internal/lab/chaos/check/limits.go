package check

import (
	"fmt"

	"tiffin/cmd/internal/lab/chaos/history"
	"tiffin/raftfsm/refusal"
)

// refusals fails if somebody was refused for a suspension, a limit on quotes or a code that did not apply to them.
// The account fails the opposite: an order or a delivery that should have been refused.
func (c *checker) refusals(r *Result) string {
	for i := range c.Log.Calls {
		call := &c.Log.Calls[i]
		var mistake string
		switch {
		case call.Code == refusal.WrongCode && call.GivenCode != history.WrongCode:
			mistake = "a wrong code, and had given none"
		case call.Purchase == nil:
		case call.Code == refusal.Forbidden && !call.Purchase.WhileSuspended:
			mistake = "a suspension, and was not suspended"
		case call.Code == refusal.QuoteExpired && call.Purchase.LaterQuotes > 0 && !call.Purchase.QuoteIsDropped():
			mistake = "a quote that had been dropped, and it was among their latest"
		}
		r.require(mistake == "", "%s was refused at %s for %s", call.Actor, at(call.End), mistake)
	}
	counts := c.countFeatures()
	return fmt.Sprintf("%d wrong codes, %d refusals for a suspension, %d quotes dropped",
		counts[wrongCode], counts[suspension], counts[droppedQuote])
}

// unpaidOrders needs a city of the run's own, whose limit the run has set.
func (c *checker) unpaidOrders(r *Result) string {
	if c.Log.Setup.MaxUnpaidOrders == 0 {
		return ""
	}
	for _, problem := range c.account().UnpaidProblems(&c.Log.Setup) {
		r.Fail("%v", problem)
	}
	return fmt.Sprintf("%d orders superseded", c.countFeatures()[supersededOrder])
}
