package apitest

import (
	"fmt"
	"strings"
	"testing"

	"tiffin/configs"
)

func TestAFeeGrowsWithDistanceAndAnOrderHasAMinimum(t *testing.T) {
	t.Parallel()
	c := start(t, withRules(map[string]any{"deliveryFee": 100, "deliveryFeePerKm": 1000, "minimumOrder": 400}))
	// The door is 722 m from the dosa shop.
	c.as(asha).do("POST /quotes", dosaCart).is(201, `{"fee":822}`)
	c.as(asha).do("POST /quotes", `{"items":[`+kulfi+`],`+home+`}`).refuses(422, "below_minimum", "items")
	c.setDosa(`"minimumOrder":2001`)
	refused := c.as(asha).do("POST /quotes", twoShopCart).is(422, `{"code":"below_minimum"}`)
	if !strings.Contains(refused.body, "₹20.01") {
		t.Errorf("it does not name the minimum: %s", refused.body)
	}
	c.setDosa(`"minimumOrder":2000`)
	c.quote(twoShopCart)
}

func TestSurgeIsOffByDefaultAndThenSmoothedCappedAndFixedOnceQuoted(t *testing.T) {
	t.Parallel()
	c := start(t, withRules(map[string]any{"deliveryFee": 1000, "courierPay": 200, "quoteSeconds": 3600}))
	var waiting []string
	for range 4 {
		waiting = append(waiting, c.place(dosaCart, visa))
		c.as(dosa).do("POST /orders/"+waiting[len(waiting)-1]+"/accept", "").is(200, "")
	}
	feeIs := func(fee int) reply {
		t.Helper()
		return c.as(asha).do("POST /quotes", dosaCart).is(201, fmt.Sprintf(`{"fee":%d}`, fee))
	}
	c.advance(60)
	feeIs(1000)
	c.as(operator).do("PATCH /cities/blr/rules", `{"surgeMaxPercent":50}`).is(200, "")
	c.advance(60)
	feeIs(1200) // 1 − e^−0.5 of the way to the cap
	c.advance(900)
	quoteID := feeIs(1500).is(201, `{"children":[{"surgePercent":50}]}`).text("quoteId")
	c.scheduled(dosaCart, leadSeconds+900).is(201, `{"fee":1500}`)
	c.scheduled(dosaCart, 7200).is(201, `{"fee":1000}`)
	// Another district has none.
	c.as(operator).do("PUT /restaurants/blr.mart", `{"name":"Mart","lat":12.93,"lng":77.59}`).is(200, "")
	c.as(asha).do("POST /quotes", `{"items":[`+kulfi+`],`+home+`}`).is(201, `{"fee":1000}`)

	for _, id := range waiting {
		c.as(support).do("POST /orders/"+id+"/cancel", "").is(200, "")
	}
	c.advance(900)
	feeIs(1000)
	c.as(asha).keyed("surged").do("POST /orders", checkout(quoteID, visa)).is(201, `{"fee":1500}`)
	c.settle()
	c.as(dosa).do("POST /orders/"+quoteID+"/accept", "").is(200, "")
	c.offerTo(kiran).is(200, `{"offer":{"pay":300}}`)
}

func TestAMenuHasATagThatSavesSendingItAgain(t *testing.T) {
	t.Parallel()
	c := start(t)
	const menu = "/restaurants/blr.dosa/menus/1"
	first := c.as(anyone).get(menu).is(200, "")
	etag := first.header.Get("ETag")
	otherETag := c.as(anyone).get("/restaurants/blr.mart/menus/1").header.Get("ETag")
	if etag == "" || etag == otherETag || !strings.Contains(first.header.Get("Cache-Control"), "immutable") {
		t.Fatalf("its headers are %v", first.header)
	}
	c.as(anyone).with("If-None-Match", `"other", W/`+etag).get(menu).is(304, "")
	c.as(anyone).with("If-None-Match", `"other"`).get(menu).is(200, dosaMenu)
}

func TestAnOptionGroupTakesFromItsMinimumToItsMaximum(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.as(mart).do("PUT /restaurants/blr.mart/menu", `{"items":[{"id":"box","name":"Box","price":800,"options":[
		{"id":"fill","name":"Fill","min":2,"max":3,"choices":[
			{"id":"a","name":"A","price":1},{"id":"b","name":"B","price":10},
			{"id":"c","name":"C","price":100},{"id":"d","name":"D","price":0}]}]}]}`).is(200, "")
	for choices, subtotal := range map[string]int{``: 0, `"a"`: 0, `"a","b"`: 811, `"a","b","c"`: 911, `"a","b","c","d"`: 0} {
		line := `{"restaurantId":"blr.mart","itemId":"box","quantity":1,"options":{"fill":[` + choices + `]}}`
		quote := c.as(asha).do("POST /quotes", `{"items":[`+line+`],`+home+`}`)
		if subtotal == 0 {
			quote.is(422, `{"code":"invalid_options"}`)
		} else {
			quote.is(201, fmt.Sprintf(`{"subtotal":%d}`, subtotal))
		}
	}
}

func TestAZoneIsLongitudeFirst(t *testing.T) {
	t.Parallel()
	c := startEmpty(t, func(config *configs.Node) {
		config.City.BoundaryGeoJSON = []byte(`{"type":"Polygon","coordinates":[[[0,0],[50,0],[50,50],[0,50],[0,0]]]}`)
	})
	c.as(operator).do("PUT /restaurants/blr.paris", `{"name":"P","lat":48.85,"lng":2.3,
		"zone":{"type":"Polygon","coordinates":[[[2.2,48.8],[2.5,48.8],[2.5,48.9],[2.2,48.9],[2.2,48.8]]]}}`).is(200, "")
	c.as(anyone).get("/restaurants?lat=48.85&lng=2.35").is(200, `{"restaurants":[{"id":"blr.paris"}]}`)
	c.as(anyone).get("/restaurants?lat=2.35&lng=48.85").is(200, `{"restaurants":[]}`)
}
