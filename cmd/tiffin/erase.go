package main

import (
	"errors"
	"fmt"
	"net/http"

	"tiffin/cmd/internal/client"
	"tiffin/httpd/api"
)

type eraseCommand struct {
	Customer string `arg:"" help:"The sub of the customer's tokens."`
	City     string `placeholder:"ID" help:"Erase only in this city."`
	remote
	JSON bool `help:"Report as JSON."`
}

// Run goes on past a city that fails, and may be repeated.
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
			if err := c.caller.Do(http.MethodPost, client.CityPath(city, "erasures"), "", api.ErasureBody{CustomerID: c.Customer, Cursor: *cursor}, &done); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", city, err))
			}
			erased, unsettled, cursor = erased+done.Erased, unsettled+done.Unsettled, done.NextCursor
		}
	}
	if unsettled > 0 {
		failures = append(failures, fmt.Errorf("orders that are still under way: %d; run this again once they have ended", unsettled))
	}
	return errors.Join(append(failures, printOutcome(map[string]int{"erased": erased, "unsettled": unsettled}, c.JSON, "Orders erased: %d.", erased))...)
}
