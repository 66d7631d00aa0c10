package main

import (
	"errors"
	"os"

	"tiffin/cmd/internal/ops/books"
)

type balancesCommand struct {
	inCity
	CSV bool `name:"csv" help:"Report as CSV."`
}

// Validate is called by the parser.
func (c *balancesCommand) Validate() error {
	if c.CSV && c.JSON {
		return errors.New("give only one of --csv and --json")
	}
	return c.remote.Validate()
}

// Run prints what every restaurant and courier is owed.
func (c *balancesCommand) Run() error {
	if c.CSV {
		file, err := books.FetchCSV(c.caller, c.City, "balances")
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
