package main

import (
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tiffin/cmd/internal/ops/newfile"
	"tiffin/httpd/api"
)

type exportCommand struct {
	ID   string `arg:"" help:"The customer's id, which is the sub claim of their tokens."`
	File string `arg:"" optional:"" help:"The JSON file to write, which must not exist. Without one, the export is printed."`
	City string `placeholder:"ID" help:"Export only from this city."`
	remote
}

// customerExport is what every city holds about a customer.
type customerExport struct {
	CustomerID string       `json:"customerId"`
	Cities     []cityExport `json:"cities"`
}

type cityExport struct {
	City     string `json:"city"`
	Currency string `json:"currency"`
	*api.ExportedAccount
	Orders []api.ExportedOrder `json:"orders"`
}

// Run writes nothing unless every city has answered, since a part could pass for the whole.
func (c *exportCommand) Run() error {
	cities, err := c.cities(c.City)
	if err != nil {
		return err
	}
	export := customerExport{CustomerID: c.ID}
	for _, city := range cities {
		held, err := c.exportFrom(city)
		if isUnknownCustomer(err) {
			continue
		}
		if err != nil {
			return fmt.Errorf("%s: %w", city, err)
		}
		export.Cities = append(export.Cities, held)
	}
	if len(export.Cities) == 0 {
		return noSuchCustomer(c.ID, cities)
	}
	if c.File == "" {
		return printJSON(export)
	}
	return newfile.Write(c.File, func(to io.Writer) error {
		return json.MarshalEncode(jsontext.NewEncoder(to, jsontext.WithIndent("  ")), export, json.Deterministic(true))
	})
}

func (c *exportCommand) exportFrom(city string) (cityExport, error) {
	held := cityExport{City: city}
	for cursor := new(""); cursor != nil; {
		query := url.Values{"city": {city}}
		if *cursor != "" {
			query.Set("cursor", *cursor)
		}
		var page api.CustomerExport
		path := "/customers/" + url.PathEscape(c.ID) + "/export?" + query.Encode()
		if err := c.caller.Do(http.MethodGet, path, "", nil, &page); err != nil {
			return held, err
		}
		if page.Account != nil {
			held.Currency = page.Currency
			held.ExportedAccount = page.Account
		}
		held.Orders = append(held.Orders, page.Orders...)
		cursor = page.NextCursor
	}
	return held, nil
}
