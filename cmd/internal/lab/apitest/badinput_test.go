package apitest

import (
	"net/http"
	"strings"
	"testing"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

const invalid = "invalid_request"

func cartOf(line string) string {
	return `{"restaurantId":"blr.dosa","menuVersion":1,"items":[` + line + `],` + home + `}`
}

func cartTo(address string) string { return `{"items":[` + masala + `],"address":` + address + `}` }

func nestedTo(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

var nested = nestedTo(20_000)

var badCarts = []struct {
	body        string
	status      int
	code, field string
}{
	{`{"items":[{"itemId":`, 400, invalid, "items[0].itemId"},
	{dosaCart + "}", 400, invalid, "body"},
	{`[]`, 400, invalid, "body"},
	{plus(dosaCart, `"colour":"red"`), 400, invalid, "colour"},
	{plus(dosaCart, `"tip":1,"tip":2`), 400, invalid, "tip"},
	{plus(dosaCart, `"tip":-1`), 400, invalid, "tip"},
	{plus(dosaCart, `"tip":9223372036854775807`), 400, invalid, "tip"},
	{plus(dosaCart, `"tip":999999999999999`), 400, invalid, ""},
	{plus(dosaCart, `"coupon":`+nested), 400, invalid, "coupon"},
	{cartOf(``), 400, invalid, "items"},
	{cartOf(`null`), 400, invalid, "items[0].itemId"},
	{cartOf(`{"itemId":"masala","quantity":0}`), 400, invalid, "items[0].quantity"},
	{cartOf(`{"itemId":"masala","quantity":-1}`), 400, invalid, "items[0].quantity"},
	{cartOf(`{"itemId":"masala","quantity":1.5}`), 400, invalid, "items[0].quantity"},
	{cartOf(`{"itemId":"masala","quantity":"2"}`), 400, invalid, "items[0].quantity"},
	{cartOf(`{"itemId":"masala","quantity":9223372036854775807}`), 400, invalid, "items[0].quantity"},
	{cartOf(`{"itemId":"masala","quantity":9223372036854775808}`), 400, invalid, "items[0].quantity"},
	{cartOf(`{"itemId":"masala","quantity":1000}`), 422, "too_many_children", "items"},
	{cartOf(`{"itemId":"masala","quantity":1,"note":"` + "\xff" + `"}`), 400, invalid, "items[0].note"},
	{cartOf(`{"itemId":"masala","quantity":1,"note":"\u0000"}`), 400, invalid, "items[0].note"},
	{cartOf(`{"itemId":"masala","quantity":1,"options":{"spice":["sweet"]}}`), 422, "invalid_options", "items[0].options.spice"},
	{cartOf(`{"itemId":"pizza","quantity":1}`), 422, "unknown_item", "items[0].itemId"},
	{cartOf(`{"restaurantId":"blr.gone","menuVersion":1,"itemId":"masala","quantity":1}`), 404, "not_found", "items[0].restaurantId"},
	{cartOf(strings.Repeat(masala+",", 200) + masala), 413, "too_large", "items"},
	{cartTo(`null`), 400, invalid, "address"},
	{cartTo(`{"lat":12.97}`), 400, invalid, "address.lng"},
	{cartTo(`{"lat":NaN,"lng":77.59}`), 400, invalid, "address.lat"},
	{cartTo(`{"lat":"NaN","lng":77.59}`), 400, invalid, "address.lat"},
	{cartTo(`{"lat":1e999,"lng":77.59}`), 400, invalid, "address.lat"},
	{cartTo(`{"lat":90.1,"lng":77.59}`), 400, invalid, "address.lat"},
	{cartTo(`{"lat":12.97,"lng":437.59}`), 400, invalid, "address.lng"},
}

// bothWays returns callers of the router and of the node, which must refuse alike.
func bothWays(app caller) []caller { return []caller{app, app.atNode()} }

func TestABadCartIsRefusedByNameAndChangesNothing(t *testing.T) {
	t.Parallel()
	c := start(t)
	before := c.observe()
	for _, app := range bothWays(c.as(asha).keyed("k")) {
		for _, bad := range badCarts {
			for _, request := range []string{"POST /quotes", "POST /orders"} {
				got := app.do(request, bad.body)
				got.request += " " + bad.body
				got.refuses(bad.status, bad.code, bad.field)
			}
		}
	}
	c.isStill(before)
}

const (
	putShop  = "PUT /restaurants/blr.dosa"
	putMenu  = "PUT /restaurants/blr.dosa/menu"
	shop     = `{"name":"Dosa","lat":12.97,"lng":77.6}`
	position = "POST /couriers/blr.kiran/position"
	rules    = "PATCH /cities/blr/rules"
)

var badRequests = []struct {
	who           order.Actor
	request, body string
	status        int
	code, field   string
}{
	{anyone, "GET /restaurants?lat=NaN&lng=77.59", "", 400, invalid, "lat"},
	{anyone, "GET /restaurants?lat=12.97&lng=-Inf", "", 400, invalid, "lng"},
	{anyone, "GET /restaurants?lat=91&lng=77.59", "", 400, invalid, "lat"},
	{anyone, "GET /restaurants?lat=12.97", "", 400, invalid, "lng"},
	{anyone, "GET /restaurants?lat=12.97&lng=77.59&limit=0", "", 400, invalid, "limit"},
	{anyone, "GET /restaurants?lat=12.97&lng=77.59&cursor=%ff", "", 400, invalid, "cursor"},
	{anyone, "GET /restaurants?lat=12.97&lng=77.59&at=noon", "", 400, invalid, "at"},
	{anyone, "GET /restaurants/blr.gone", "", 404, "not_found", "id"},
	{anyone, "GET /restaurants/lis.dosa", "", 404, "not_found", "id"},
	{anyone, "GET /restaurants/dosa", "", 404, "not_found", "id"},
	{anyone, "GET /restaurants/blr.%00%ff", "", 404, "not_found", "id"},
	{anyone, "GET /restaurants/blr.dosa/menus/-1", "", 404, "not_found", "version"},
	{anyone, "GET /restaurants/blr.dosa/menus/99999999999999999999", "", 404, "not_found", "version"},
	{anyone, "GET /nothing", "", 404, "not_found", "path"},
	{anyone, "DELETE /quotes", "", 405, "method_not_allowed", "method"},

	{operator, "PUT /restaurants/dosa", shop, 400, invalid, "id"},
	{operator, "PUT /restaurants/blr.a%20b", shop, 400, invalid, "id"},
	{operator, "PUT /restaurants/lis.dosa", shop, 404, "not_found", "id"},
	{operator, putShop, `{"lat":12.97,"lng":77.6}`, 400, invalid, "name"},
	{operator, putShop, `{"name":"Dosa","lat":-91,"lng":77.6}`, 400, invalid, "lat"},
	{operator, putShop, plus(shop, `"radiusMeters":0`), 400, invalid, "radiusMeters"},
	{operator, putShop, plus(shop, `"hours":"18:00+"`), 400, invalid, "hours"},
	{operator, putShop, plus(shop, `"kind":"stall"`), 400, invalid, "kind"},
	{operator, putShop, plus(shop, `"zone":{"type":"Point","coordinates":[77.6,12.97]}`), 400, invalid, "zone"},
	{operator, putShop, plus(shop, `"zone":`+nested), 400, invalid, "zone"},
	{dosa, putMenu, `{"items":[{"id":"a","name":"A"}]}`, 400, invalid, "items[0].price"},
	{dosa, putMenu, `{"items":[{"id":"a","name":"A","price":-1}]}`, 422, "invalid_menu", "items[0].price"},
	{dosa, putMenu, `{"items":[{"id":"a","name":"A","price":1},{"id":"a","name":"B","price":1}]}`, 422, "invalid_menu", "items[1].id"},
	{operator, "PUT /restaurants/blr.gone/menu", dosaMenu, 404, "not_found", "id"},
	{dosa, "PUT /restaurants/blr.dosa/items/masala/availability", `{}`, 400, invalid, "available"},
	{dosa, "PUT /restaurants/blr.dosa/items/masala/availability", `{"available":false,"until":"soon"}`, 400, invalid, "until"},
	{dosa, "PUT /restaurants/blr.dosa/items/pizza/availability", `{"available":false}`, 404, "not_found", "itemId"},

	{operator, rules, `{"deliveryFee":5,"quoteSeconds":0}`, 400, invalid, "quoteSeconds"},
	{operator, rules, `{"deliveryFee":1e30}`, 400, invalid, "deliveryFee"},
	{operator, rules, `{"keepApart":` + nested + `}`, 400, invalid, "keepApart"},
	{operator, "GET /cities/lis/rules", "", 404, "not_found", "id"},

	{asha, "POST /orders", checkout("abc", visa), 404, "not_found", "quoteId"},
	{asha, "POST /orders", plus(dosaCart, `"quoteId":"{order}"`), 400, invalid, "quoteId"},
	{asha, "POST /orders", strings.Replace(dosaCart, `"menuVersion":1,`, "", 1), 400, invalid, "items[0].menuVersion"},
	{asha, "GET /orders/1", "", 404, "not_found", "id"},
	{asha, "GET /orders/99999999999999999999", "", 404, "not_found", "id"},
	{asha, "GET /orders/{order}-0", "", 404, "not_found", "id"},
	{asha, "GET /orders/{order}-2/events", "", 404, "not_found", "id"},
	{asha, "POST /orders/{order}-99/cancel", "", 404, "not_found", "id"},
	{asha, "GET /orders/{order}?stale=maybe", "", 400, invalid, "stale"},
	{asha, "GET /orders?city=lis", "", 404, "not_found", "city"},
	{asha, "GET /orders?city=blr&cursor=x", "", 400, invalid, "cursor"},
	{dosa, "POST /orders/{order}/reject", `{"reason":"` + strings.Repeat("é", 501) + `"}`, 400, invalid, "reason"},

	{operator, "PUT /couriers/blr.kiran", `{"name":" "}`, 400, invalid, "name"},
	{support, "GET /couriers/blr.gone", "", 404, "not_found", "id"},
	{support, "GET /couriers/blr.gone/events", "", 404, "not_found", "id"},
	{kiran, position, `{"lat":NaN,"lng":77.59}`, 400, invalid, "lat"},
	{kiran, position, `{"lat":12.97,"lng":181}`, 400, invalid, "lng"},
	{kiran, position, ``, 400, invalid, "lat"},
	{kiran, "POST /couriers/blr.kiran/offers/x/accept", "", 404, "not_found", "offerId"},
}

func TestABadRequestIsRefusedByNameAndChangesNothing(t *testing.T) {
	t.Parallel()
	c := start(t)
	fill := strings.NewReplacer("{order}", c.place(dosaCart, visa)).Replace
	before := c.observe()
	for _, bad := range badRequests {
		for _, app := range bothWays(c.as(bad.who).keyed("k")) {
			app.do(fill(bad.request), fill(bad.body)).refuses(bad.status, bad.code, bad.field)
		}
	}
	c.isStill(before)
}

func TestEveryWriteRefusesWhatIsMalformedOrTooLarge(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	before := c.observe()
	for _, route := range appRoutes {
		if route.Method == http.MethodGet {
			continue
		}
		limit := route.BodyLimit
		request, body := requestFor(route, id)
		for _, app := range bothWays(c.as(ownerOf(route)).keyed("k")) {
			app.do(request, `{`).refuses(400, invalid, "body")
			app.do(request, `[]`).refuses(400, invalid, "body")
			app.do(request, `{"colour":"red"}`).refuses(400, invalid, "colour")
			app.do(request, nestedTo(limit/2)).refuses(400, invalid, "")
			app.do(request, strings.Repeat(" ", limit+1)).refuses(413, "too_large", "body")
			app.keyed(strings.Repeat("k", api.MaxKeyBytes+1)).do(request, body).refuses(413, "too_large", "Idempotency-Key")
			app.with("Cookie", strings.Repeat("c", 16<<10)).do(request, body).refuses(413, "too_large", "headers")
		}
	}
	c.isStill(before)
}

func TestASumThatWouldOverflowIsRefused(t *testing.T) {
	t.Parallel()
	c := start(t, withRules(map[string]any{"maxItemsPerChild": 1_000_000}))
	c.as(dosa).do(putMenu, `{"items":[{"id":"gold","name":"Gold","price":999999999999999}]}`).is(200, "")
	for _, quantity := range []string{"2", "18447", "1000000"} { // 18447 wraps round to a positive sum
		c.as(asha).do("POST /quotes", cartOf(`{"menuVersion":2,"itemId":"gold","quantity":`+quantity+`}`)).refuses(400, invalid, "items")
	}
}
