package main

import (
	"os"

	"tiffin/cmd/internal/ops/books"
)

type balancesCommand struct{ reportInCity }

// Run prints what every restaurant and courier is owed.
func (c *balancesCommand) Run() error {
	if c.CSV {
		file, err := books.FetchCSV(c.caller, c.City, "balances", nil)
		if err != nil {
			return err
		}
		_, err = os.Stdout.Write(file)
		return err
	}
	balances, err := books.FetchBalances(c.caller, c.City)
	if err != nil {
		return err
	}
	return printReport(balances, c.JSON)
}
