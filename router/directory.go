package router

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
	"tiffin/router/console"
)

// directory finds the city that a request is for. It never changes once it is made.
type directory struct {
	all        []*city          // by rising number
	boundaries []*geoindex.Zone // in the same order as all
	byID       map[string]*city
	byNumber   map[int]*city

	list      api.Cities
	described map[string][]byte // each city's JSON with its boundary, by id
	caches    map[api.Caching]*cache
	boards    *boards // nil if caching is off
	console   *console.Console
	origins   []string // the origins whose pages may call the API
}

// newDirectory builds a directory from a configuration. Cities that earlier has too are reused, with their connections.
func newDirectory(config configs.Router, earlier *directory, newCity func(*configs.City) *city) (*directory, error) {
	d := &directory{
		byID:      map[string]*city{},
		byNumber:  map[int]*city{},
		described: map[string][]byte{},
		console:   console.New(&config),
		origins:   config.CORSOrigins,
	}
	cells := slices.SortedFunc(slices.Values(config.Cells), func(a, b configs.Cell) int {
		return cmp.Compare(a.City.Number, b.City.Number)
	})
	var err error
	d.boundaries, err = ParseBoundaries(cells)
	if err != nil {
		return nil, err
	}
	for _, cell := range cells {
		c := earlier.byID[cell.City.ID]
		if c == nil {
			c = newCity(&cell.City)
		} else if c.number != cell.City.Number {
			return nil, fmt.Errorf("%s: number: is %d, and was %d; it is part of every order's id, and can never change",
				cell.City.File, cell.City.Number, c.number)
		}
		d.all = append(d.all, c)
		d.byID[c.id] = c
		d.byNumber[c.number] = c
		d.describe(&cell)
	}
	return d, nil
}

// ParseBoundaries parses each city's boundary. It refuses cities that overlap, though they may share a border.
func ParseBoundaries(cells []configs.Cell) ([]*geoindex.Zone, error) {
	boundaries := make([]*geoindex.Zone, len(cells))
	var problems []error
	for i := range cells {
		city := &cells[i].City
		boundary, err := geoindex.ParseZone(city.BoundaryGeoJSON)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: boundary: %s: %w", city.File, city.Boundary, err))
			continue
		}
		for j, other := range boundaries[:i] {
			if other == nil {
				continue
			}
			if at, overlap := boundary.Overlaps(other); overlap {
				problems = append(problems, fmt.Errorf("%s: boundary: %s overlaps %s, as at latitude %.5f, longitude %.5f",
					city.File, city.ID, cells[j].City.ID, at.Lat, at.Lng))
			}
		}
		boundaries[i] = boundary
	}
	return boundaries, errors.Join(problems...)
}

// locate finds the city that a request is for and, if the request is browsing, the point that it asks about.
// The city is nil if the request names none; answerWithoutCity works out why.
func (d *directory) locate(ctx *fasthttp.RequestCtx, route *api.Route) (c *city, browsed geoindex.Point) {
	switch route.City {
	case api.CityInID:
		c = d.byID[serve.Param(ctx, "id")]
	case api.CityInPartyID:
		c = d.byID[catalog.CityOf(serve.Param(ctx, "id"))]
	case api.CityInOrderID, api.CityInGroupID:
		c = d.ofOrder(serve.Param(ctx, "id"))
	case api.CityInQuery:
		id := serve.Query(ctx, "city")
		c = d.byID[id]
		if id == "" && len(d.all) == 1 {
			c = d.all[0]
		}
	case api.CityAtQueryPoint:
		if at, err := api.ParseLocation(serve.Query(ctx, "lat"), serve.Query(ctx, "lng")); err == nil {
			c = d.around(at.Lat, at.Lng)
			browsed = geoindex.Point(at)
		}
	case api.CityOfCheckout:
		c = d.ofCheckout(ctx.PostBody())
	}
	return c, browsed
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
	err := json.Unmarshal(api.JSONText(body), &checkout)
	switch {
	case err != nil:
		return nil
	case checkout.QuoteID != "":
		return d.ofOrder(checkout.QuoteID)
	case checkout.Address.Lat == nil || checkout.Address.Lng == nil:
		return nil
	}
	return d.around(*checkout.Address.Lat, *checkout.Address.Lng)
}

// around returns the city that contains a point. A point on a shared border belongs to the lowest-numbered city.
func (d *directory) around(lat, lng float64) *city {
	for i, boundary := range d.boundaries {
		if boundary.Contains(geoindex.Point{Lat: lat, Lng: lng}) {
			return d.all[i]
		}
	}
	return nil
}

func (d *directory) closeIdleConnections() {
	for _, c := range d.all {
		for _, n := range c.nodes() {
			n.client.CloseIdleConnections()
			n.closeSession()
		}
	}
}
