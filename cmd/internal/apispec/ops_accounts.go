package main

import (
	"time"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
)

var accounts = section{tag{"Accounts", "The ledger, statements and payouts."}, map[string]operation{
	"getCityLedger": {
		summary:    "Read a city's trial balance",
		parameters: with(stale),
		reply:      api.Books{Currency: currency, Balances: trialBalance()},
	},
	"getOrderLedger": {
		summary:    "Read an order's ledger entries",
		parameters: with(stale),
		reply:      api.Entries{Currency: currency, Entries: []api.Entry{captureEntry}},
	},
	"payRestaurant":          payout("restaurant", 20280),
	"payCourier":             payout("courier", 6500),
	"getRestaurantStatement": statement("restaurant", restaurantID, api.Earnings{Sales: 24000, Tax: 1080, Commission: -4800, Amount: 20280}),
	"getCourierStatement":    statement("courier", courierID, api.Earnings{Pay: 4500, Tips: 2000, Amount: 6500}),
}}

func trialBalance() map[string]int64 {
	balances := map[string]int64{"provider": sums.Total, "restaurant": -19200, "tax": -1080, "courier": -6500, "platform": -900}
	for _, book := range books.values {
		if _, used := balances[book]; !used {
			balances[book] = 0
		}
	}
	return balances
}

func payout(party string, amount int64) operation {
	body := api.PayoutBody{Amount: amount, Reference: "NEFT 2030-01-08"}
	return operation{
		summary: "Record a payout to a " + party,
		about:   "Tiffin sends no money. This records what was paid elsewhere, and an amount below 0 corrects a mistake.",
		body:    body,
		reply:   api.Payout{EntryID: "9102", PayoutBody: body},
	}
}

func statement(party, id string, earned api.Earnings) operation {
	example := api.Statement{
		ID: id, Currency: currency, From: "2030-01-01", To: "2030-01-07", Totals: earned, ClosingBalance: earned.Amount,
		Lines: []api.StatementLine{{EntryID: "8907", At: minute(25), Kind: "ending", ChildID: childID, Earnings: earned, Balance: earned.Amount}},
	}
	file, _ := view.StatementCSV(&example, time.Date(2030, time.January, 1, 0, 0, 0, 0, time.FixedZone(timezone, 5*3600+1800))) // it writes to memory
	return operation{
		summary: "Read a " + party + "'s statement",
		about:   "Days are the city's own, and both are included. `Accept: text/csv` does as `format=csv`, whose file has local times and whole units of the currency. More than 50,000 lines is `too_large`.",
		parameters: with(
			query("from", aDay, "The first day. By default it is the first of the month of `to`."),
			query("to", aDay, "The last day. By default it is today."),
			query("format", schema{Type: "string", Enum: []string{"json", "csv"}}, "The form of the reply."),
			stale,
		),
		reply:   example,
		headers: map[string]header{"Content-Disposition": {Description: "The CSV file's name.", Schema: aString}},
		besides: content{"text/csv": {Schema: &aString, Example: string(file)}},
	}
}
