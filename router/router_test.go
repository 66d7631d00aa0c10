package router

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

func cartAt(lat, lng float64) string {
	const items = `[{"restaurantId":"blr.dosa","menuVersion":1,"itemId":"masala","quantity":1}]`
	return fmt.Sprintf(`{"items":%s,"address":{"lat":%v,"lng":%v}}`, items, lat, lng)
}

func TestEveryRouteReachesItsCity(t *testing.T) {
	r := startRouter(t, nil, cellOf("blr", 1, startNode(t, says("blr"))), cellOf("del", 2, startNode(t, says("del"))))
	for city, number := range map[string]int{"blr": 1, "del": 2} {
		lng := float64(10*number) + 0.5
		for _, route := range api.Routes {
			var id, query, body string
			switch route.City {
			case api.EveryCity:
				continue
			case api.CityInID:
				id = city
			case api.CityInPartyID:
				id = city + ".some.one"
			case api.CityInOrderID, api.CityInGroupID:
				id = orderIn(number) + "-2"
			case api.CityInQuery:
				query = "?city=" + city
			case api.CityAtQueryPoint:
				query = fmt.Sprint("?lat=10.5&lng=", lng)
			case api.CityOfCheckout:
				body = "\uFEFF" + cartAt(10.5, lng)
			}
			path := strings.NewReplacer("{id}", id, "{", "", "}", "").Replace(route.Path)
			equal(t, route.Name, r.open(route.Method+" "+path+query, body).text(t), city)
		}
		r.open("GET /orders/"+orderIn(number), "").wantText(t, city)
		r.open("POST /orders", `{"quoteId":"`+orderIn(number)+`","oddField":1}`).wantText(t, city)
	}
}

func TestASharedBorderBelongsToTheLowestNumber(t *testing.T) {
	east := cellOf("east", 7, startNode(t, says("east")))
	east.City.BoundaryGeoJSON = square(11)
	r := startRouter(t, nil, east, cellOf("west", 1, startNode(t, says("west"))))
	r.open("GET /restaurants?lat=10.5&lng=11", "").wantText(t, "west")
	r.open("POST /quotes", cartAt(10.5, 11)).wantText(t, "west")
	r.open("POST /quotes", cartAt(10.5, 11.001)).wantText(t, "east")
}

func TestTheOnlyCityNeedsNoNaming(t *testing.T) {
	startRouter(t, nil, cellOf("blr", 1, startNode(t, says("blr")))).open("GET /orders", "").wantText(t, "blr")
}

func TestAnswersWithoutACity(t *testing.T) {
	node := startNode(t, says("asked"))
	r := startRouter(t, nil, cellOf("blr", 1, node), cellOf("del", 2, node))
	customer, operator := bearer(t, order.Customer), bearer(t, order.Operator)
	for _, c := range []struct {
		line, body, token, key string
		status                 int
		code                   refusal.Code
		field                  string
	}{
		{"POST /orders", "{", "", "", 401, refusal.Unauthenticated, "Authorization"},
		{"GET /orders/x/events?access_token=bad", "", "", "", 401, refusal.Unauthenticated, "Authorization"},
		{"POST /orders", "{", operator, "", 403, refusal.Forbidden, "Authorization"},
		{"POST /orders", "{", customer, "", 400, refusal.InvalidRequest, "Idempotency-Key"},
		{"POST /orders", "{", customer, strings.Repeat("k", 256), 413, refusal.TooLarge, "Idempotency-Key"},
		{"POST /quotes", strings.Repeat(" ", api.CartBodyBytes+1), customer, "", 413, refusal.TooLarge, "body"},
		{"POST /orders", "{", customer, "k", 400, refusal.InvalidRequest, "body"},
		{"POST /orders", "", customer, "k", 400, refusal.InvalidRequest, "quoteId"},
		{"POST /orders", `{"quoteId":7}`, customer, "k", 400, refusal.InvalidRequest, "quoteId"},
		{"POST /orders", `{"quoteId":"x"}`, customer, "k", 404, refusal.NotFound, "quoteId"},
		{"POST /orders", `{"quoteId":"` + orderIn(3) + `"}`, customer, "k", 404, refusal.NotFound, "quoteId"},
		{"POST /orders", cartAt(0, 0), customer, "k", 422, refusal.OutOfZone, "address"},
		{"POST /quotes", cartAt(0, 0), customer, "", 422, refusal.OutOfZone, "address"},
		{"POST /quotes", cartAt(91, 10.5), customer, "", 400, refusal.InvalidRequest, "address.lat"},
		{"POST /quotes", `{"address":{"lat":10.5}}`, customer, "", 400, refusal.InvalidRequest, "address.lng"},
		{"POST /quotes", `{"address":{"lat":"north"}}`, customer, "", 400, refusal.InvalidRequest, "address.lat"},
		{"POST /quotes", `{"address":null}`, customer, "", 400, refusal.InvalidRequest, "address"},
		{"POST /quotes", `{"quoteId":"x"}`, customer, "", 400, refusal.InvalidRequest, "quoteId"},
		{"GET /restaurants", "", "", "", 400, refusal.InvalidRequest, "lat"},
		{"GET /restaurants?lat=10.5&lng=NaN", "", "", "", 400, refusal.InvalidRequest, "lng"},
		{"GET /restaurants?lat=0&lng=0&limit=0", "", "", "", 400, refusal.InvalidRequest, "limit"},
		{"GET /restaurants/blr", "", "", "", 404, refusal.NotFound, "id"},
		{"GET /restaurants/goa.dosa", "", "", "", 404, refusal.NotFound, "id"},
		{"PUT /restaurants/dosa", "{}", operator, "", 400, refusal.InvalidRequest, "id"},
		{"PUT /couriers/goa.asha", "{}", operator, "", 404, refusal.NotFound, "id"},
		{"GET /cities/goa/rules", "", operator, "", 404, refusal.NotFound, "id"},
		{"GET /orders/x", "", customer, "", 404, refusal.NotFound, "id"},
		{"GET /orders/" + orderIn(3) + "/events", "", customer, "", 404, refusal.NotFound, "id"},
		{"GET /orders", "", customer, "", 400, refusal.InvalidRequest, "city"},
		{"GET /orders?city=goa", "", customer, "", 404, refusal.NotFound, "city"},
		{"GET /status", "", operator, "", 404, refusal.NotFound, "path"},
		{"GET /metrics", "", customer, "", 403, refusal.Forbidden, "Authorization"},
		{"DELETE /orders", "", customer, "", 405, refusal.WrongMethod, "method"},
	} {
		t.Run(c.line, func(t *testing.T) {
			r.open(c.line, c.body, "Authorization", c.token, api.HeaderIdempotencyKey, c.key).wantProblem(t, c.status, c.code, c.field)
		})
	}
	r.open("GET /restaurants?lat=0&lng=0", "").wantText(t, `{"restaurants":[],"nextCursor":null}`+"\n")
	equal(t, "requests passed on", len(node.seen()), 0)
}

func TestHealthIgnoresTheCells(t *testing.T) {
	r := startRouter(t, fiveRounds, cellOf("blr", 1, deadNode(t)))
	r.open("GET /restaurants/blr.dosa", "").wantProblem(t, http.StatusServiceUnavailable, refusal.Unavailable, "city")
	r.open("GET /livez", "").wantText(t, "ok\n")
	r.open("GET /readyz", "").wantText(t, "ok\n")
}

func TestABadBoundaryNamesItsFiles(t *testing.T) {
	city := configs.City{File: "blr.toml", Boundary: "blr.geojson", BoundaryGeoJSON: []byte("{")}
	_, err := New(configs.Router{Cells: []configs.Cell{{City: city}}}, slog.New(slog.DiscardHandler))
	if err == nil || !strings.HasPrefix(err.Error(), "blr.toml: boundary: blr.geojson: ") {
		t.Fatalf("got %v", err)
	}
}

func TestServeReturnsIfShutdownCameFirst(t *testing.T) {
	r, err := New(configs.Router{}, slog.New(slog.DiscardHandler))
	must(t, err)
	must(t, r.Shutdown(t.Context()))
	must(t, r.Serve(listen(t)))
}
