// Package dossier is all that support needs to know of one order, on one screen.
package dossier

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"tiffin/cmd/internal/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
)

// Dossier is an order as staff see it.
type Dossier struct {
	Order    api.Order        `json:"order"`
	Events   []api.AuditEvent `json:"events"`
	Entries  []api.Entry      `json:"entries"`
	Timezone string           `json:"timezone"`
}

// Fetch takes an order's or a child's id. With stale, any replica may answer.
func Fetch(staff *client.Caller, id string, stale bool) (*Dossier, error) {
	var d Dossier
	var history api.History
	var entries api.Entries
	read := func(part string, into any) error {
		return staff.Do(http.MethodGet, "/orders/"+url.PathEscape(id)+part+"?stale="+strconv.FormatBool(stale), "", nil, into)
	}
	// The ledger is for staff alone, so any other token fails here and not with half an answer.
	if err := read("/ledger", &entries); err != nil {
		return nil, err
	}
	if err := errors.Join(read("/history", &history), read("", &d.Order)); err != nil {
		return nil, err
	}
	d.Events, d.Entries = history.Events, entries.Entries
	// Only a router knows of cities.
	var city api.City
	_ = staff.Do(http.MethodGet, "/cities/"+catalog.CityOf(d.Order.Children[0].RestaurantID), "", nil, &city)
	d.Timezone = cmp.Or(city.Timezone, "UTC")
	return &d, nil
}
