package apitest

import (
	"slices"
	"testing"
)

func TestSupportFindsOrdersByWhoTookPartAndByTrouble(t *testing.T) {
	t.Parallel()
	c := start(t)
	carried := c.place(dosaCart, visa)
	c.as(dosa).do("POST /orders/"+carried+"/accept", "").is(200, "")
	c.assign(kiran)
	c.play(carried, []step{{kiran, "POST /orders/{order}/collect", "", 200, ""}, {kiran, "POST /orders/{order}/deliver", "", 200, ""}})
	late := c.place(twoShopCart, visa)
	c.as(mart).do("POST /orders/"+late+"/accept", "").is(200, "")
	c.advance(121)
	balas := c.as(bala).keyed("1").do("POST /orders", plus(dosaCart, `"paymentMethodId":"pm_card_visa"`)).is(201, "").text("orderId")
	c.settle()

	finds := func(query string, want ...string) {
		t.Helper()
		var got []string
		for cursor, more := "", true; more; {
			page := c.as(support).get("/support/orders?limit=2&cursor="+cursor+"&"+query).is(200, `{"unreachableCities":[]}`)
			got = append(got, page.column("orders", "orderId")...)
			cursor, more = page.at("nextCursor").(string)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s found %v, want %v", query, got, want)
		}
	}
	finds("", balas, late, carried)
	finds("customerId=asha", late, carried)
	finds("customerId=nobody")
	finds("restaurantId=blr.mart", late)
	finds("restaurantId=blr.dosa&customerId=bala", balas)
	finds("courierId=blr.kiran", carried)
	finds("live=true", balas, late)
	for _, query := range []string{"flagged=true", "flagged", "flag=kitchen_late", "stuck=true", "flagged=true&customerId=asha"} {
		finds(query, late)
	}
	finds("flag=no_courier")

	c.play(late, []step{
		{support, "GET /orders/{order}", "", 200, `{"waitingFor":[
			{"for":"acceptance","childId":"{order}-1","until":"2030-01-07T12:05:00.000Z","stuck":false},
			{"for":"food","childId":"{order}-2","stuck":true},{"for":"courier","stuck":false}]}`},
		{asha, "GET /orders/{order}", "", 200, `{"waitingFor":"<absent>"}`},
		{support, "POST /orders/{order}/clear-flag", `{"flag":"kitchen_late","reason":"rang them"}`, 200, ""},
	})
	finds("flagged=true")
	finds("stuck=true", late)
	c.as(dosa).do("POST /orders/"+late+"/reject", "").is(200, "")
	c.advance(600)
	c.as(mart).do("POST /orders/"+late+"/ready", "").is(200, "")
	finds("stuck=true&flag=no_courier", late)
	for query, field := range map[string]string{
		"flag=late":       "flag",
		"flagged=perhaps": "flagged",
		"cursor=x":        "cursor",
		"limit=0":         "limit",
		"customer=asha":   "customer",
	} {
		c.as(support).get("/support/orders?"+query).refuses(400, "invalid_request", field)
	}
}

func TestWhatSupportDoesIsAuditedAndWhatItWritesStaysWithStaff(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	tablet := c.as(dosa).stream("/restaurants/blr.dosa/events")
	c.as(support).do("POST /orders/"+id+"/notes", `{"text":"a regular"}`).is(201, `{"version":3}`)
	for body, field := range map[string]string{
		`{"state":"READY"}`: "reason", `{"state":"PENDING_ACCEPT","reason":"r"}`: "state",
		`{"state":"READY","fault":"courier","reason":"r"}`: "fault", `{"state":"CANCELLED","fault":"courier","reason":"r"}`: "fault",
	} {
		c.as(support).do("POST /orders/"+id+"/force", body).refuses(400, "invalid_request", field)
	}
	const force = `{"state":"cancelled","fault":"restaurant","reason":"the tablet is broken"}`
	c.as(support).loosely().do("POST /orders/"+id+"/force", force).is(200, `{"state":"CANCELLED"}`)
	c.settle()
	c.play(id, []step{
		{support, "GET /orders/{order}/history", "", 200, `{"events":[{},{},
			{"event":"NOTE_ADDED","actor":"support:sam","details":{"note":"a regular"}},
			{"event":"FORCED","details":{"state":"PENDING_ACCEPT","to":"CANCELLED","fault":"restaurant","note":"the tablet is broken"}},
			{"event":"CANCELLED"},{},{}]}`},
		{asha, "GET /orders/{order}/history", "", 200, `{"events":[{},{},{"seq":3,"actor":"support","details":{"note":"<absent>"}},
			{"details":{"fault":"<absent>","note":"<absent>"}},{"details":{"reason":"restaurant_cancelled"}},{},{}]}`},
	})
	tablet.wantEvents("PAID", "CANCELLED")
}
