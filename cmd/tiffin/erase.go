package main

import (
	"errors"
	"fmt"
	"net/http"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
)

type eraseCommand struct {
	Customer string `arg:"" help:"The customer's id, which is the sub claim of their tokens."`
	City     string `placeholder:"ID" help:"Erase only in this city."`
	remote
	JSON bool `help:"Report as JSON."`
}

// Run erases the customer in each city. It carries on if a city fails, and is safe to repeat.
func (c *eraseCommand) Run() error {
	cities, err := c.cities(c.City)
	if err != nil {
		return err
	}
	var erased, unsettled int
	var failures []error
	for _, city := range cities {
		for cursor := new(""); cursor != nil; {
			var done api.Erased
			body := api.ErasureBody{CustomerID: c.Customer, Cursor: *cursor}
			if err := c.caller.Do(http.MethodPost, client.CityPath(city, "erasures"), "", body, &done); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", city, err))
			}
			erased += done.Erased
			unsettled += done.Unsettled
			cursor = done.NextCursor
		}
	}
	if unsettled > 0 {
		failures = append(failures, fmt.Errorf("orders that are still under way: %d; run this again once they have ended", unsettled))
	}
	report := map[string]int{"erased": erased, "unsettled": unsettled}
	failures = append(failures, printOutcome(report, c.JSON, "Orders erased: %d.", erased))
	return errors.Join(failures...)
}
