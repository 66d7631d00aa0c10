package api

import (
	"tiffin/raftfsm/ledger"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
)

// GetSales is the report of a city's sales by day.
var GetSales = declare(Operation[None, Sales]{
	Route: Route{
		Name:       "getSales",
		Method:     get,
		Path:       "/cities/{id}/sales",
		Roles:      operators,
		City:       CityInID,
		Parameters: statementParameters,
		Section:    accountsSection,
		Summary:    "Read a city's sales by day",
		Description: "The days are in the city's time zone, and both are included. A sale belongs to the day on which its child " +
			"ended, and a later refund to its own day. The CSV file has amounts in the currency's major unit. " +
			"More than 732 days are refused with `too_large`.",
		Errors:       []refusal.Code{refusal.WrongState},
		ReplyHeaders: csvHeaders,
		ReplyContent: []Content{{
			MediaType: "text/csv",
			Example: "\uFEFFday,currency,orders,gross,discounts,tax,fees,tips,cancellationCharges,refunds,charged," +
				"commission,restaurants,pay,adjustments,kept,losses,taxRefunded,unattributed\r\n" +
				"2030-01-07,INR,1,240.00,24.00,10.80,30.00,20.00,0.00,0.00,276.80,48.00,202.80,45.00,0.00,9.00,0.00,0.00,0.00\r\n",
		}},
	},
	ExampleReply: Sales{
		Currency: exampleCurrency,
		From:     "2030-01-07",
		To:       "2030-01-07",
		Days:     []SalesDay{{Day: "2030-01-07", Sales: exampleSales}},
		Totals:   SalesTotals{Sales: exampleSales},
	},
})

// Sales is a city's trade between two days.
type Sales struct {
	Currency string `json:"currency"`
	From     string `json:"from"`
	To       string `json:"to"`
	// The time before which the figures lack orders, if the first release archived some in these days.
	CompleteFrom logtime.Time `json:"completeFrom,omitzero"`
	// Every day that was asked for, oldest first.
	Days   []SalesDay  `json:"days"`
	Totals SalesTotals `json:"totals"`
}

// SalesDay is a city's trade on one of its own days.
type SalesDay struct {
	Day string `json:"day"`
	ledger.Sales
}

// SalesTotals adds up the days of a report.
type SalesTotals struct {
	ledger.Sales
}

var exampleSales = ledger.Sales{
	Orders: 1, Gross: 24000, Discounts: 2400, Tax: 1080, Fees: 3000, Tips: 2000, Charged: 27680,
	Commission: 4800, Restaurants: 20280, Pay: 4500, Kept: 900,
}
