package router

import (
	"strings"

	"github.com/bojanz/currency"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
)

// describe encodes a city once, since a boundary can run to megabytes and anyone may ask for it.
func (d *directory) describe(cell *configs.Cell) {
	c := &cell.City
	digits, _ := currency.GetDigits(c.Currency)
	city := api.City{ID: c.ID, Number: c.Number, Name: c.Name, Currency: c.Currency, Timezone: c.Timezone, CurrencyDigits: int(digits), StripePublishableKey: cell.StripePublishableKey}
	d.list.Cities = append(d.list.Cities, city)
	city.Boundary = api.JSONText(c.BoundaryGeoJSON)
	// The boundary has been parsed, by a reader that is as lenient as this.
	d.described[c.ID], _ = json.Marshal(city, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// listCities answers from the configuration, and so while a city's cell is down too.
func (r *Router) listCities(ctx *fasthttp.RequestCtx) {
	serve.Reply(ctx, fasthttp.StatusOK, r.cities.Load().list)
}

func (r *Router) getCity(ctx *fasthttp.RequestCtx) {
	city, found := r.cities.Load().described[serve.Param(ctx, "id")]
	if !found {
		serve.Refuse(ctx, whyNoCity(ctx, &api.Route{City: api.CityInID}))
		return
	}
	ctx.SetContentType("application/json")
	ctx.Response.SetBodyRaw(city)
}

// getTraffic is this router's own count. Each of several knows only what it has answered.
func (r *Router) getTraffic(ctx *fasthttp.RequestCtx) {
	id := serve.Param(ctx, "id")
	caller, err := serve.Admit(ctx, serve.ForOperators, r.verifier)
	switch city := r.cities.Load().byID[id]; {
	case err != nil:
		serve.Refuse(ctx, err)
	case city == nil:
		serve.Refuse(ctx, whyNoCity(ctx, &api.Route{City: api.CityInID}))
	case !caller.MayEnter(id):
		serve.Refuse(ctx, auth.NotIn(id))
	default:
		traffic := city.tally.Traffic()
		traffic.RouterID = strings.TrimSuffix(r.idPrefix, "-")
		serve.Reply(ctx, fasthttp.StatusOK, traffic)
	}
}
