package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
)

type eraseCommand struct {
	ID   string `arg:"" help:"Their id, which is the sub claim of their tokens."`
	Role string `default:"customer" enum:"customer,restaurant,courier" help:"A restaurant or courier loses their bank accounts."`
	City string `placeholder:"ID" help:"Erase only in this city."`
	remote
	JSON bool `help:"Report as JSON."`
}

// Run erases somebody's personal data. It is safe to repeat.
func (c *eraseCommand) Run() error {
	switch c.Role {
	case "restaurant":
		return c.eraseBankAccounts(api.ErasureBody{RestaurantID: c.ID})
	case "courier":
		return c.eraseBankAccounts(api.ErasureBody{CourierID: c.ID})
	default:
		return c.eraseCustomer()
	}
}

func (c *eraseCommand) eraseBankAccounts(body api.ErasureBody) error {
	var done api.Erased
	city := cmp.Or(c.City, catalog.CityOf(c.ID), c.ID)
	if err := c.caller.Do(http.MethodPost, client.CityPath(city, "erasures"), "", body, &done); err != nil {
		return err
	}
	return printOutcome(map[string]int{"bankAccounts": done.BankAccounts}, c.JSON, "Bank accounts erased: %d.", done.BankAccounts)
}

// eraseCustomer works through each city, and carries on if one fails.
func (c *eraseCommand) eraseCustomer() error {
	cities, err := c.cities(c.City)
	if err != nil {
		return err
	}
	var erased, unsettled int
	var failures []error
	for _, city := range cities {
		for cursor := new(""); cursor != nil; {
			var done api.Erased
			body := api.ErasureBody{CustomerID: c.ID, Cursor: *cursor}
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
