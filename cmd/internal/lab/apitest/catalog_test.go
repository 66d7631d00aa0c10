package apitest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestBrowsingPagesThroughEveryRestaurantOnce(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	add := func(id string, prepSeconds int) {
		c.as(operator).do("PUT /restaurants/"+id, fmt.Sprintf(`{"name":"R","lat":13,"lng":77.6,"prepSeconds":%d}`, prepSeconds)).is(200, "")
	}
	var want, got []string
	for i := range 7 {
		want = append(want, fmt.Sprintf("blr.r%d", i))
		add(want[i], 600*(1+i/3)) // with ties across the ends of pages
	}
	for cursor, more := "", true; more && len(got) <= len(want); {
		page := c.as(anyone).get("/restaurants?lat=13&lng=77.6&limit=2&cursor="+cursor).is(200, "")
		got = append(got, page.column("restaurants", "id")...)
		cursor, more = page.at("nextCursor").(string)
		add(fmt.Sprintf("blr.newcomer%d", len(got)), 0) // it sorts first, and must not shift the pages
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBrowsingAndCheckoutAgreeOnWhoDeliversWhere(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	const holedSquare = `{"type":"Polygon","coordinates":[
		[[77.6,13],[77.9,13],[77.9,13.1],[77.6,13.1],[77.6,13]],[[77.7,13.04],[77.7,13.06],[77.72,13.06],[77.72,13.04],[77.7,13.04]]]}`
	shops := map[string]string{"blr.circle": `"radiusMeters":1000`, "blr.square": `"zone":` + holedSquare}
	for id, reach := range shops {
		c.as(operator).do("PUT /restaurants/"+id, `{"name":"R","lat":13,"lng":77.6,`+reach+`}`).is(200, "")
		c.as(operator).do("PUT /restaurants/"+id+"/menu", martMenu).is(200, "")
	}
	for _, place := range []struct {
		name     string
		lat, lng float64
		want     []string
	}{
		{"in both", 13.001, 77.601, []string{"blr.circle", "blr.square"}},
		{"just inside the radius", 12.9911, 77.6, []string{"blr.circle"}},
		{"just outside the radius", 12.9909, 77.6, nil},
		{"far off, but in the zone", 13.09, 77.79, []string{"blr.square"}},
		{"in the zone's hole", 13.05, 77.71, nil},
		{"in the zone, but outside the city", 13.05, 77.85, nil},
		{"outside every city", 0, 0, nil},
	} {
		page := c.as(anyone).get(fmt.Sprintf("/restaurants?lat=%v&lng=%v", place.lat, place.lng)).is(200, `{"nextCursor":null}`)
		if got := page.column("restaurants", "id"); !slices.Equal(got, place.want) {
			t.Errorf("%s: got %v, want %v", place.name, got, place.want)
		}
		for id := range shops {
			cart := fmt.Sprintf(`{"restaurantId":%q,"items":[{"itemId":"kulfi","quantity":1}],"address":{"lat":%v,"lng":%v}}`,
				id, place.lat, place.lng)
			if quote := c.as(asha).do("POST /quotes", cart); slices.Contains(place.want, id) {
				quote.is(201, "")
			} else {
				quote.refuses(422, "out_of_zone", "address")
			}
		}
	}
}

func TestMenusAreVersionedAndNeverChange(t *testing.T) {
	t.Parallel()
	c := start(t)
	const kulfiStock = "PUT /restaurants/blr.mart/items/kulfi/availability"
	c.play("", []step{
		{mart, "PUT /restaurants/blr.mart/menu", strings.ReplaceAll(martMenu, ",", ", "), 200, `{"menuVersion":1}`},
		{mart, kulfiStock, `{"available":false,"until":"` + c.now.Plus(60).String() + `"}`, 200, ""},
		{anyone, "GET /restaurants/blr.mart", "", 200,
			`{"id":"blr.mart","name":"Mart","open":true,"busy":false,"menuVersion":1,"unavailableItems":["kulfi"]}`},
		{asha, "POST /quotes", twoShopCart, 409, `{"code":"item_unavailable"}`},
	})
	c.advance(60)
	c.play("", []step{
		{anyone, "GET /restaurants/blr.mart", "", 200, `{"unavailableItems":[]}`},
		{asha, "POST /quotes", twoShopCart, 201, ""},
		{operator, "PUT /restaurants/blr.mart/menu", dosaMenu, 200, `{"menuVersion":2}`},
		{mart, "PUT /restaurants/blr.mart/menu", martMenu, 200, `{"menuVersion":3}`},
		{operator, "PUT /restaurants/blr.mart", `{"name":"New Mart","lat":12.96,"lng":77.59}`, 200, `{"menuVersion":3}`},
		{anyone, "GET /restaurants/blr.mart/menus/1", "", 200, plus(martMenu, `"restaurantId":"blr.mart","menuVersion":1,"currency":"INR"`)},
		{anyone, "GET /restaurants/blr.mart/menus/2", "", 200, dosaMenu},
		{anyone, "GET /restaurants/blr.mart/menus/4", "", 404, `{"code":"not_found"}`},
		{anyone, "GET /restaurants?lat=12.96&lng=77.59", "", 200, `{"restaurants":[{"id":"blr.dosa"},{"name":"New Mart","menuVersion":3}]}`},
	})
}

func TestAnOrderKeepsTheRulesThatItWasPlacedUnder(t *testing.T) {
	t.Parallel()
	c := start(t)
	early := c.place(dosaCart, visa)
	c.as(operator).do("PATCH /cities/blr/rules", `{"acceptWindowSeconds":1}`).is(200, `{"acceptWindowSeconds":1}`)
	c.as(operator).get("/cities/blr/rules").
		is(200, `{"acceptWindowSeconds":1,"quoteSeconds":600,"capture":"on_accept","keepApart":[["hot","frozen"]]}`)
	late := c.place(dosaCart, visa)
	c.advance(1)
	c.as(dosa).do("POST /orders/"+early+"/accept", "").is(200, "")
	c.as(dosa).do("POST /orders/"+late+"/accept", "").refuses(410, "window_closed", "id")
}

func TestHoursAreShownAsGiven(t *testing.T) {
	t.Parallel()
	startEmpty(t).play("", []step{
		{operator, putShop, plus(shop, `"hours":"Mo-Fr 9:00-17:00"`), 200, `{"hours":"Mo-Fr 9:00-17:00"}`},
		{anyone, "GET /restaurants/blr.dosa", "", 200, `{"hours":"Mo-Fr 9:00-17:00"}`},
		{operator, putShop, shop, 200, `{"hours":"24/7"}`},
	})
}
