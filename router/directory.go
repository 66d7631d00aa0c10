package router

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
)

// directory finds the city that a request is for. It never changes once it is made.
type directory struct {
	all      []*city // by rising number
	byID     map[string]*city
	byNumber map[int]*city
}

func newDirectory(cells []configs.Cell, timing *timing, log *slog.Logger) (*directory, error) {
	d := &directory{byID: map[string]*city{}, byNumber: map[int]*city{}}
	var problems []error
	for _, cell := range cells {
		boundary, err := geoindex.ParseZone(cell.City.BoundaryGeoJSON)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: boundary: %s: %w", cell.City.File, cell.City.Boundary, err))
			continue
		}
		c := newCity(cell, boundary, timing, log)
		d.all, d.byID[c.id], d.byNumber[c.number] = append(d.all, c), c, c
	}
	slices.SortFunc(d.all, func(a, b *city) int { return cmp.Compare(a.number, b.number) })
	return d, errors.Join(problems...)
}

// locate returns nil if the request names no city; answerWithoutCity works out why.
func (d *directory) locate(ctx *fasthttp.RequestCtx, route *api.Route) *city {
	switch route.City {
	case api.CityInID:
		return d.byID[serve.Param(ctx, "id")]
	case api.CityInPartyID:
		return d.byID[catalog.CityOf(serve.Param(ctx, "id"))]
	case api.CityInOrderID:
		return d.ofOrder(serve.Param(ctx, "id"))
	case api.CityInQuery:
		id := serve.Query(ctx, "city")
		if id == "" && len(d.all) == 1 {
			return d.all[0]
		}
		return d.byID[id]
	case api.CityAtQueryPoint:
		if at, err := api.ParseLocation(serve.Query(ctx, "lat"), serve.Query(ctx, "lng")); err == nil {
			return d.around(at.Lat, at.Lng)
		}
	case api.CityOfCheckout:
		return d.ofCheckout(ctx.PostBody())
	}
	return nil
}

func (d *directory) ofOrder(text string) *city {
	id, err := order.ParseID(text)
	if err != nil {
		return nil
	}
	return d.byNumber[id.Order.CityNumber()]
}

func (d *directory) ofCheckout(body []byte) *city {
	var checkout struct {
		QuoteID string    `json:"quoteId"`
		Address api.Point `json:"address"`
	}
	switch err := json.Unmarshal(api.JSONText(body), &checkout); {
	case err != nil:
		return nil
	case checkout.QuoteID != "":
		return d.ofOrder(checkout.QuoteID)
	case checkout.Address.Lat == nil || checkout.Address.Lng == nil:
		return nil
	}
	return d.around(*checkout.Address.Lat, *checkout.Address.Lng)
}

// around gives a point on a shared border to the city with the lowest number.
func (d *directory) around(lat, lng float64) *city {
	for _, c := range d.all {
		if c.boundary.Contains(geoindex.Point{Lat: lat, Lng: lng}) {
			return c
		}
	}
	return nil
}

func (d *directory) closeIdleConnections() {
	for _, c := range d.all {
		for _, n := range c.nodes {
			n.client.CloseIdleConnections()
		}
	}
}
