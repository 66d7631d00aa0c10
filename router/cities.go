package router

import (
	"strings"

	"github.com/bojanz/currency"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
)

// describe encodes a city once, since a boundary can run to megabytes and anyone may ask for it.
func (d *directory) describe(cell *configs.Cell) {
	c := &cell.City
	digits, _ := currency.GetDigits(c.Currency)
	city := api.City{
		ID:                   c.ID,
		Number:               c.Number,
		Name:                 c.Name,
		Currency:             c.Currency,
		Timezone:             c.Timezone,
		Locale:               c.Locale,
		CurrencyDigits:       int(digits),
		StripePublishableKey: cell.StripePublishableKey,
	}
	d.list.Cities = append(d.list.Cities, city)
	// Neither step can fail: the boundary has already been parsed, with the same lenient options.
	boundary, _ := geoindex.AsGeoJSON(c.BoundaryGeoJSON)
	city.Boundary = api.JSONText(boundary)
	d.described[c.ID], _ = json.Marshal(city, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// listCities answers from the configuration, so it works even while a city's cell is down.
func (r *Router) listCities(*fasthttp.RequestCtx) (api.Cities, error) {
	return r.cities.Load().list, nil
}

func (r *Router) getCity(ctx *fasthttp.RequestCtx) {
	id := serve.Param(ctx, "id")
	city, found := r.cities.Load().described[id]
	if !found {
		serve.Refuse(ctx, noCity(id))
		return
	}
	ctx.SetContentType("application/json")
	ctx.Response.SetBodyRaw(city)
}

// getTraffic reports the replies that this router has given for a city. Other routers' replies are not included.
func (r *Router) getTraffic(ctx *fasthttp.RequestCtx) (api.Traffic, error) {
	caller, err := serve.Admit(ctx, &api.GetTraffic.Route, r.verifier)
	if err != nil {
		return api.Traffic{}, err
	}
	id := serve.Param(ctx, "id")
	city := r.cities.Load().byID[id]
	if city == nil {
		return api.Traffic{}, noCity(id)
	}
	if !caller.MayEnter(id) {
		return api.Traffic{}, auth.NotIn(id)
	}
	traffic := city.replies.Traffic()
	traffic.RouterID = strings.TrimSuffix(r.idPrefix, "-")
	return traffic, nil
}
