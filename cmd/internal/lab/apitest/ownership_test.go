package apitest

import (
	"slices"
	"strings"
	"testing"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

func TestSomebodyElsesThingsDoNotExist(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	c.as(dosa).do("POST /orders/"+id+"/accept", "").is(200, "")
	c.assign(kiran)
	g := c.openGroup()
	before := c.observe()
	groupBefore := c.as(asha).get(g.path).is(200, "").body
	for _, route := range api.Routes {
		for _, stranger := range []order.Actor{bala, mart, meena} {
			if !slices.Contains(route.Roles, stranger.Role) || !strings.Contains(route.Path, "{id}") {
				continue
			}
			for _, target := range []string{id, id + "-1", g.id} {
				c.as(stranger).keyed("k").do(requestFor(route, target)).refuses(404, "not_found", "id")
			}
			if route.City == api.CityInPartyID {
				// The path is refused before the body is read.
				request, _ := requestFor(route, "")
				c.as(stranger).keyed("k").do(request, "{").refuses(404, "not_found", "id")
			}
		}
	}
	c.as(bala).get("/orders?city=blr").is(200, `{"orders":[]}`)
	c.as(asha).get(g.path).is(200, groupBefore)
	c.isStill(before)
}

func TestARestaurantSeesOnlyItsOwnChild(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(twoShopCart, visa)
	for _, seen := range []reply{
		c.as(mart).get("/orders/"+id).is(200, `{"total":300,"address":"<absent>","payment":"<absent>","children":[{"seq":2}]}`),
		c.as(mart).get("/restaurants/blr.mart/orders").is(200, `{"orders":[{"seq":2,"total":300}]}`),
		c.as(mart).stream("/restaurants/blr.mart/events").next(`{"childId":"` + id + `-2"}`),
	} {
		for _, secret := range []string{"Lake Road", "555 0100", "12.9712", "asha", "dosa", "masala", id + "-1", ":2400", "authorised"} {
			if strings.Contains(seen.body, secret) {
				t.Errorf("%q shows: %s", secret, seen)
			}
		}
	}
	c.play(id, []step{
		{mart, "GET /orders/{order}-1", "", 404, ""},
		{mart, "POST /orders/{order}-1/accept", "", 404, ""},
		{mart, "GET /orders/{order}/history", "", 403, ""},
		{mart, "GET /orders/{order}/events", "", 403, ""},
		{mart, "POST /orders/{order}/cancel", "", 200, `{"childId":"{order}-2","amount":300}`},
		{support, "GET /orders/{order}", "", 200, `{"address":{"text":"12 Lake Road"},
			"children":[{"state":"PENDING_ACCEPT"},{"state":"CANCELLED"}]}`},
	})
}

func TestACourierSeesTheAddressOnlyWhileTheJobIsTheirs(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(twoShopCart, visa)
	c.as(dosa).do("POST /orders/"+id+"-1/accept", "").is(200, "")
	offered := c.offerTo(kiran).is(200, `{"offer":{"stops":[{"kind":"pickup","lat":12.975},{"kind":"dropoff"}]}}`)
	if strings.Contains(offered.body, "Lake Road") || offered.at("offer.stops.1.lat") == 12.9712 {
		t.Errorf("the offer gives the door away: %s", offered)
	}
	const withAddress = `{` + home + `,"payment":"<absent>","total":2100,"children":[{"seq":1}]}`
	c.play(id, []step{
		{kiran, "GET /orders/{order}", "", 404, ""},
		{kiran, "POST /couriers/blr.kiran/offers/" + offered.text("offer.offerId") + "/accept", "", 200, ""},
		{kiran, "GET /orders/{order}", "", 200, withAddress},
		{kiran, "GET /orders/{order}-2", "", 404, ""},
		{kiran, "POST /orders/{order}-1/release", "", 200, ""},
		{kiran, "GET /orders/{order}", "", 404, ""},
	})
	c.play(c.assign(meena), []step{
		{kiran, "POST /orders/{order}/collect", "", 404, ""},
		{meena, "POST /orders/{order}/collect", "", 200, ""},
		{meena, "GET /orders/{order}", "", 200, withAddress},
		{meena, "POST /orders/{order}/deliver", "", 200, ""},
		{meena, "GET /orders/{order}", "", 200, `{"address":"<absent>","children":[{"state":"DELIVERED"}]}`},
	})
}

func TestACustomerIsNotToldWhichMemberOfStaffActed(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.play(c.place(dosaCart, visa), []step{
		{support, "POST /orders/{order}/cancel", "", 200, ""},
		settling,
		{asha, "GET /orders/{order}/history", "", 200, `{"events":[{"seq":1,"actor":"customer:asha","childId":null},{},
			{"seq":3,"event":"CANCELLED","actor":"support"},{},{}]}`},
		{operator, "GET /orders/{order}/history", "", 200, `{"events":[{},{},{"seq":3,"actor":"support:sam"},{},{}]}`},
	})
}
