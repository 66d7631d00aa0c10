// Package orderreport prints everything that support needs to know about one order, on one screen.
package orderreport

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
)

// Report is an order as staff see it.
type Report struct {
	Order    api.Order        `json:"order"`
	Events   []api.AuditEvent `json:"events"`
	Offers   []api.PastOffer  `json:"offers"`
	Entries  []api.Entry      `json:"entries"`
	Timezone string           `json:"timezone"`
	Locale   string           `json:"locale,omitempty"`
}

// Fetch reads an order's report, by its id or a child's. With stale, any replica may answer.
func Fetch(staff *client.Caller, id string, stale bool) (*Report, error) {
	var report Report
	var history api.History
	var entries api.Entries
	read := func(part string, into any) error {
		return staff.Do(http.MethodGet, "/orders/"+url.PathEscape(id)+part+"?stale="+strconv.FormatBool(stale), "", nil, into)
	}
	// Only staff may read the ledger. Reading it first makes any other token fail before half a report is fetched.
	if err := read("/ledger", &entries); err != nil {
		return nil, err
	}
	if err := errors.Join(read("/history", &history), read("", &report.Order)); err != nil {
		return nil, err
	}
	report.Events = history.Events
	report.Offers = history.Offers
	report.Entries = entries.Entries
	// Only a router serves /cities. If the caller talks to a node, times are shown in UTC, and money in English.
	var city api.City
	_ = staff.Do(http.MethodGet, "/cities/"+catalog.CityOf(report.Order.Children[0].RestaurantID), "", nil, &city)
	report.Timezone = cmp.Or(city.Timezone, "UTC")
	report.Locale = city.Locale
	return &report, nil
}
