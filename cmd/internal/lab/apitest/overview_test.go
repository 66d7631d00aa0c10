package apitest

import (
	"fmt"
	"testing"

	"tiffin/raftfsm/order"
)

func TestAnOperatorListsRestaurantsAndCouriers(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.bringTo(order.Cooking)
	c.play("", []step{
		{mart, "PUT /restaurants/blr.mart/pause", `{"paused":true}`, 200, ""},
		{operator, "GET /cities/blr/restaurants?limit=1", "", 200,
			`{"restaurants":[{"id":"blr.dosa","name":"Dosa Corner","lat":12.975,"open":true,"liveChildren":1}],"nextCursor":"blr.mart"}`},
		{operator, "GET /cities/blr/restaurants?cursor=blr.mart", "", 200,
			`{"restaurants":[{"id":"blr.mart","paused":true,"liveChildren":0}],"nextCursor":null}`},
		{operator, "GET /cities/blr/restaurants?q=CORNER", "", 200, `{"restaurants":[{"id":"blr.dosa"}]}`},
		{operator, "GET /cities/blr/restaurants?q=nobody", "", 200, `{"restaurants":[]}`},
		{operator, "GET /cities/blr/restaurants?name=dosa", "", 400, `{"code":"invalid_request"}`},
		{operator, "GET /cities/blr/couriers", "", 200,
			`{"couriers":[{"id":"blr.kiran","status":"DELIVERING"},{"id":"blr.meena","status":"OFFLINE"}],"nextCursor":null}`},
		{operator, "GET /cities/blr/couriers?q=blr.mee", "", 200, `{"couriers":[{"name":"Meena"}]}`},
		{operator, "GET /cities/blr/cell", "", 200, `{"placedOrders":1}`},
	})
}

func TestTheMapHasOnlineCouriersAndTheLastHoursDemand(t *testing.T) {
	t.Parallel()
	const view = "GET /cities/blr/map?lat=12.97&lng=77.59"
	c := start(t)
	c.as(operator).do(view, "").is(200, `{"couriers":[],"demand":[]}`)
	c.bringTo(order.Accepted)
	const more = 60 // which takes two reads
	for range more {
		c.as(asha).keyed(c.quote(dosaCart)).do("POST /orders", plus(dosaCart, `"paymentMethodId":"pm_card_visa"`)).is(201, "")
	}
	c.as(meena).do("POST /couriers/blr.meena/position", `{"lat":12.97,"lng":77.59}`).is(204, "")
	c.as(operator).do(view, "").is(200, fmt.Sprintf(`{
		"couriers":[{"id":"blr.meena","lng":77.59},{"id":"blr.kiran","name":"Kiran","status":"DELIVERING"}],
		"demand":[{"cell":"8860145b49fffff","orders":%d,"corners":[{},{},{},{},{},{}]}]}`, 1+more))
	c.advance(3601)
	c.as(operator).do(view, "").is(200, `{"couriers":[],"demand":[]}`)
	c.as(operator).get("/cities/blr/map").refuses(400, "invalid_request", "lat")
}

func TestARouterCountsEachCitysTraffic(t *testing.T) {
	t.Parallel()
	c := start(t)
	const traffic = "/cities/blr/traffic"
	before := c.as(operator).get(traffic).is(200, `{"failures":0}`)
	c.quote(dosaCart)
	oneMore := fmt.Sprintf(`{"routerId":%q,"replies":%v}`, before.text("routerId"), before.at("replies").(float64)+1)
	after := c.as(operator).get(traffic).is(200, oneMore)
	if after.at("within.10.seconds") != 5.0 || after.at("within.10.replies") == 0.0 {
		t.Errorf("the last bucket is empty: %s", after)
	}
	c.as(anyone).get(traffic).refuses(401, "unauthenticated", "Authorization")
	c.as(support).get(traffic).refuses(403, "forbidden", "Authorization")
	c.as(anyone).bearing(c.token(operator, "lis")).get(traffic).refuses(403, "forbidden", "Authorization")
	c.as(operator).get("/cities/lis/traffic").refuses(404, "not_found", "id")
	c.as(anyone).get("/cities/blr").is(200, `{"currency":"INR","currencyDigits":2}`)
}
