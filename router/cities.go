package router

import (
	"cmp"
	"slices"

	"github.com/fasthttp/router"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
)

// serveCities answers from the configuration, and so while a city's cell is down too.
func serveCities(mux *router.Router, cells []configs.Cell) {
	var list api.Cities
	// Encoded once, since a boundary can run to megabytes and anyone may ask for it.
	encoded := map[string][]byte{}
	for _, cell := range cells {
		c := cell.City
		city := api.City{ID: c.ID, Number: c.Number, Name: c.Name, Currency: c.Currency, Timezone: c.Timezone}
		list.Cities = append(list.Cities, city)
		city.Boundary = api.JSONText(c.BoundaryGeoJSON)
		// The boundary has been parsed, by a reader that is as lenient as this.
		encoded[c.ID], _ = json.Marshal(city, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	}
	slices.SortFunc(list.Cities, func(a, b api.City) int { return cmp.Compare(a.Number, b.Number) })

	mux.GET("/cities", func(ctx *fasthttp.RequestCtx) { serve.Reply(ctx, fasthttp.StatusOK, list) })
	mux.GET("/cities/{id}", func(ctx *fasthttp.RequestCtx) {
		city, found := encoded[serve.Param(ctx, "id")]
		if !found {
			serve.Refuse(ctx, whyNoCity(ctx, &api.Route{City: api.CityInID}))
			return
		}
		ctx.SetContentType("application/json")
		ctx.Response.SetBodyRaw(city)
	})
}
