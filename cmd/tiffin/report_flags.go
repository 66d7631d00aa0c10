package main

import "errors"

// reportInCity holds the flags of a report that can also be a CSV file.
type reportInCity struct {
	inCity
	CSV bool `name:"csv" help:"Report as CSV."`
}

// Validate is called by the parser.
func (c *reportInCity) Validate() error {
	if c.CSV && c.JSON {
		return errors.New("give only one of --csv and --json")
	}
	return c.remote.Validate()
}
