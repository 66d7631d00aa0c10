package view

import (
	"strconv"

	"tiffin/httpd/api"
	"tiffin/raftfsm/ledger"
)

// SalesColumn is one amount of a report of sales.
type SalesColumn struct {
	Name   string
	Amount func(*ledger.Sales) int64
}

// SalesColumns lists the amounts of a report of sales. Programs may read a file by position, so a new one goes at the end.
var SalesColumns = []SalesColumn{
	{"gross", func(s *ledger.Sales) int64 { return s.Gross }},
	{"discounts", func(s *ledger.Sales) int64 { return s.Discounts }},
	{"tax", func(s *ledger.Sales) int64 { return s.Tax }},
	{"fees", func(s *ledger.Sales) int64 { return s.Fees }},
	{"tips", func(s *ledger.Sales) int64 { return s.Tips }},
	{"cancellationCharges", func(s *ledger.Sales) int64 { return s.CancellationCharges }},
	{"refunds", func(s *ledger.Sales) int64 { return s.Refunds }},
	{"charged", func(s *ledger.Sales) int64 { return s.Charged }},
	{"commission", func(s *ledger.Sales) int64 { return s.Commission }},
	{"restaurants", func(s *ledger.Sales) int64 { return s.Restaurants }},
	{"pay", func(s *ledger.Sales) int64 { return s.Pay }},
	{"adjustments", func(s *ledger.Sales) int64 { return s.Adjustments }},
	{"kept", func(s *ledger.Sales) int64 { return s.Kept }},
	{"losses", func(s *ledger.Sales) int64 { return s.Losses }},
	{"taxRefunded", func(s *ledger.Sales) int64 { return s.TaxRefunded }},
	{"unattributed", func(s *ledger.Sales) int64 { return s.Unattributed }},
}

// SalesCSV formats a report of sales for a spreadsheet, in major units of the currency. It has no row
// of totals, so that a column can be added up.
func SalesCSV(report *api.Sales) ([]byte, error) {
	header := []string{"day", "currency", "orders"}
	for _, column := range SalesColumns {
		header = append(header, column.Name)
	}
	rows := [][]string{header}
	for i := range report.Days {
		day := &report.Days[i]
		row := []string{day.Day, report.Currency, strconv.FormatInt(day.Orders, 10)}
		for _, column := range SalesColumns {
			row = append(row, majorUnits(column.Amount(&day.Sales), report.Currency))
		}
		rows = append(rows, row)
	}
	return forSpreadsheet(rows)
}
