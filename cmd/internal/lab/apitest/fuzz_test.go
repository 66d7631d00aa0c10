package apitest

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
)

// FuzzWrites calls the node's handler directly, so that nothing recovers from a panic.
// All inputs share one city, so each meets the state that earlier ones have left.
func FuzzWrites(f *testing.F) {
	// One leap of the clock would leave no live order for the inputs that follow.
	writes := slices.DeleteFunc(slices.Clone(appRoutes), func(route *api.Route) bool {
		return route.Method == http.MethodGet || route == &api.StepClock.Route
	})
	for i, route := range writes {
		f.Add(uint8(i), "")
		if example := bodyFor(route); example != "" {
			f.Add(uint8(i), example)
		}
		for _, body := range fuzzSeeds[route.Name] {
			f.Add(uint8(i), body)
		}
	}
	c := start(f)
	id := c.place(dosaCart, visa)
	c.as(dosa).do("POST /orders/"+id+"/accept", "").is(200, "")
	c.assign(kiran)

	f.Fuzz(func(t *testing.T, pick uint8, body string) {
		c.t = t
		route := writes[int(pick)%len(writes)]
		line, _ := requestFor(route, id)
		var request fasthttp.Request
		request.Header.SetMethod(route.Method)
		request.SetRequestURI(strings.TrimPrefix(line, route.Method+" "))
		request.Header.Set("Authorization", "Bearer "+c.token(ownerOf(route)))
		request.Header.Set("Idempotency-Key", rand.Text())
		request.SetBodyString(body)

		var call fasthttp.RequestCtx
		call.Init(&request, nil, nil)
		c.handler(&call)
		status, text := call.Response.StatusCode(), jsontext.Value(call.Response.Body())
		if status >= http.StatusInternalServerError || len(text) > 0 && !text.IsValid() {
			t.Fatalf("%s with %q gave %d %s", line, body, status, text)
		}
		must(t, described.CheckReply(exchangeOf(&call.Request, &call.Response)))
	})
}

var fuzzSeeds = map[string][]string{
	"putRestaurant": {
		plus(shop, `"kind":"warehouse","radiusMeters":9000,"prepSeconds":0,"maxActiveOrders":0,"hours":"24/7"`),
		plus(shop, `"zone":`+boundary),
		plus(shop, `"zone":{"type":"MultiPolygon","coordinates":[[[]],null]}`),
	},
	"putMenu":         {dosaMenu, `{"items":[null,{"id":"a","name":"A","price":9223372036854775807,"options":[{}]}]}`},
	"putAvailability": {`{"available":false,"until":"9999-12-31T23:59:59Z"}`, `{"available":true}`},
	"patchRules": {
		`{"deliveryFee":100,"maxItemsPerChild":2,"keepApart":[["hot","frozen"]],"cancelRefundPercent":{"READY":10}}`,
		`{"keepApart":[null]}`,
	},
	"quote": {
		plus(twoShopCart, `"tip":50,"allOrNothing":true,"coupon":"","deliverAt":null`),
		`{"restaurantId":"blr.dosa","items":[{"itemId":"masala","quantity":31,"options":{"spice":["fiery"]},"note":"crisp"}],` + home + `}`,
	},
	"place":          {`{"items":[` + kulfi + `,` + samosa + `],` + home + `,"paymentMethodId":"pm_card_visa"}`, checkout("1", visa)},
	"accept":         {`{"readyAt":"2030-01-07T12:10:00+05:30"}`, `{"unavailableLines":[1,1,-1]}`},
	"reject":         {`{"reason":"no batter"}`},
	"undeliverable":  {`{"reason":"\ud800"}`},
	"putCoupon":      {`{"percent":10,"restaurantId":"blr.dosa","maxUses":1,"maxUsesPerCustomer":1,"expiresAt":"2031-01-01T00:00:00Z"}`},
	"refund":         {`{"amount":100,"reason":"cold"}`, `{"amount":9223372036854775807,"reason":"x"}`},
	"chargeBack":     {`{"amount":100}`, `{"amount":-9223372036854775808}`},
	"payCourier":     {`{"amount":-999999999999999,"reference":"=1+1"}`},
	"putCourier":     {`{"name":"Kiran"}`},
	"reportPosition": {`{"lat":90,"lng":-180}`},
	"declareShift":   {`{"startsAt":"0001-01-01T00:00:00Z","endsAt":"9999-12-31T23:59:59Z","from":{"lat":90,"lng":-180}}`},
	"reassign":       {`{"courierId":"blr.kiran","reason":"late"}`},
}
