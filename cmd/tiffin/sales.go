package main

import (
	"os"

	"tiffin/cmd/internal/ops/books"
)

type salesCommand struct {
	From string `placeholder:"DATE" help:"The first day, such as 2030-01-31. The default is the first day of the last day's month."`
	To   string `placeholder:"DATE" help:"The last day. The default is today."`
	reportInCity
}

// Run prints a city's sales by day.
func (c *salesCommand) Run() error {
	days := books.Days{From: c.From, To: c.To}
	if c.CSV {
		file, err := books.FetchCSV(c.caller, c.City, "sales", days.Query())
		if err != nil {
			return err
		}
		_, err = os.Stdout.Write(file)
		return err
	}
	sales, err := books.FetchSales(c.caller, c.City, days)
	if err != nil {
		return err
	}
	return printReport(sales, c.JSON)
}
