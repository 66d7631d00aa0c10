package apitest

import (
	"fmt"
	"strings"
	"testing"

	"tiffin/raftfsm/order"
)

func TestARepeatedWriteGetsItsFirstAnswer(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.quote(dosaCart)
	writes := []struct {
		who           order.Actor
		request, body string
		status        int
	}{
		{operator, "PUT /restaurants/blr.dosa", `{"name":"Dosa","lat":12.975,"lng":77.6,"prepSeconds":60,"maxActiveOrders":2}`, 200},
		{operator, "PUT /couriers/blr.kiran", `{"name":"Kiran K"}`, 200},
		{operator, "PATCH /cities/blr/rules", `{"offerSeconds":20}`, 200},
		{mart, "PUT /restaurants/blr.mart/menu", martMenu, 200},
		{mart, "PUT /restaurants/blr.mart/items/kulfi/availability", `{"available":false}`, 200},
		{asha, "POST /quotes", dosaCart, 201},
		{asha, "POST /orders", checkout(id, visa), 201},
		{dosa, "POST /orders/" + id + "/accept", "", 200},
		{dosa, "POST /orders/" + id + "/ready", "", 200},
	}
	var firsts []reply
	for _, write := range writes {
		firsts = append(firsts, c.as(write.who).keyed(write.request).do(write.request, write.body).is(write.status, ""))
		c.settle()
	}

	// Change everything that those replies described.
	c.place(dosaCart, visa)
	c.assign(kiran)
	c.play(id, []step{
		{operator, "PUT /couriers/blr.kiran", `{"name":"K"}`, 200, ""},
		{operator, "PATCH /cities/blr/rules", `{"offerSeconds":40,"handoverSeconds":900}`, 200, ""},
		{mart, "PUT /restaurants/blr.mart/menu", dosaMenu, 200, `{"menuVersion":2}`},
		{dosa, "POST /orders/" + c.as(asha).get("/orders").text("orders.0.orderId") + "/accept", "", 200, ""},
	})
	c.advance(24*3600 - 1)
	before := c.observe()
	for i, write := range writes {
		again := c.as(write.who).keyed(write.request).do(write.request, write.body)
		if again.status != firsts[i].status || again.body != firsts[i].body {
			t.Errorf("first %s\nthen %s", firsts[i], again)
		}
	}
	c.isStill(before)
}

func TestAKeyBelongsToOneCallerAndOneRequest(t *testing.T) {
	t.Parallel()
	c := start(t)
	oneStep := plus(dosaCart, `"paymentMethodId":"pm_card_visa"`)
	c.as(asha).do("POST /orders", oneStep).refuses(400, "invalid_request", "Idempotency-Key")
	// A refusal does not use the key up.
	c.as(asha).keyed("k").do("POST /orders", dosaCart).refuses(400, "invalid_request", "paymentMethodId")

	id := c.as(asha).keyed("k").do("POST /orders", oneStep).is(201, `{"total":2100}`).text("orderId")
	c.as(asha).keyed("k").do("POST /orders", strings.ReplaceAll(oneStep, ",", " ,\n")).is(201, `{"orderId":"`+id+`"}`)
	c.as(asha).keyed("k").do("POST /orders", plus(oneStep, `"tip":1`)).refuses(422, "key_reused", "Idempotency-Key")
	c.as(asha).keyed("k").do("POST /orders/"+id+"/cancel", "").refuses(422, "key_reused", "Idempotency-Key")

	other := c.as(bala).keyed("k").do("POST /orders", oneStep).is(201, `{"customerId":"bala"}`).text("orderId")
	c.settle()
	c.books("").is(200, `{"payments":[{"authorised":2100},{"authorised":2100}]}`)
	c.books(other).is(200, `{"payments":[{}]}`)
}

func TestAQuoteMakesOneOrder(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.quote(dosaCart)
	c.as(bala).keyed("early").do("POST /orders", checkout(id, visa)).refuses(404, "not_found", "quoteId")
	c.as(asha).keyed("first").do("POST /orders", checkout(id, visa)).is(201, "")
	c.as(asha).keyed("second").do("POST /orders", checkout(id, visa)).is(409, `{"code":"quote_used","orderId":"`+id+`"}`)
	c.as(bala).keyed("late").do("POST /orders", checkout(id, visa)).is(404, `{"orderId":"<absent>"}`)
	c.settle()
	c.books("").is(200, `{"payments":[{}]}`)
}

func TestAStaleMenuIsRefusedWithTheNewOne(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.quote(twoShopCart)
	c.as(mart).do("PUT /restaurants/blr.mart/menu", strings.Replace(martMenu, "300", "350", 1)).is(200, `{"menuVersion":2}`)
	const stale = `{"code":"stale_menu","menus":[{"restaurantId":"blr.mart","menuVersion":2,"currency":"INR","items":[{"price":350},{}]}]}`
	c.as(asha).keyed("k").do("POST /orders", checkout(id, visa)).is(409, stale)
	c.as(asha).keyed("k").do("POST /orders", plus(twoShopCart, `"paymentMethodId":"pm_card_visa"`)).is(409, stale)
	c.as(asha).do("POST /quotes", twoShopCart).is(409, stale)
	const freshCart = `{"restaurantId":"blr.mart","menuVersion":2,"items":[{"itemId":"kulfi","quantity":1}],` + home + `}`
	c.as(asha).keyed("k").do("POST /orders", plus(freshCart, `"paymentMethodId":"pm_card_visa"`)).is(201, `{"total":350}`)
}

func TestAPriceThatRisesAfterTheCartIsPricedIsNeverCharged(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	cart := c.cartWith("", c.stock("dosa", 800))
	id := c.as(asha).do("POST /quotes", cart).is(201, `{"total":800}`).text("quoteId")
	c.as(dosa).do("PUT /restaurants/blr.dosa/menu", `{"items":[{"id":"item-1","name":"Dearer","price":950}]}`).is(200, "")
	for _, body := range []string{checkout(id, visa), plus(cart, `"paymentMethodId":"pm_card_visa"`)} {
		c.as(asha).keyed("k").do("POST /orders", body).
			is(409, `{"code":"stale_menu","menus":[{"restaurantId":"blr.dosa","menuVersion":2,"items":[{"id":"item-1","price":950}]}]}`)
	}
	c.settle()
	c.books("").is(200, `{"payments":[]}`)
	c.as(asha).get("/orders?city=blr").is(200, `{"orders":[]}`)
}

func TestAQuoteExpires(t *testing.T) {
	t.Parallel()
	c := start(t)
	used, left := c.quote(dosaCart), c.quote(dosaCart)
	c.advance(599)
	c.as(asha).keyed("used").do("POST /orders", checkout(used, visa)).is(201, "")
	// The answer is the same before and after the quote is swept away.
	for _, seconds := range []int64{1, 7 * 24 * 3600} {
		c.advance(seconds)
		c.as(asha).keyed("left").do("POST /orders", checkout(left, visa)).refuses(410, "quote_expired", "quoteId")
	}
}

func TestAStaleCartOfLargeMenusGetsABoundedReply(t *testing.T) {
	t.Parallel()
	c := start(t)
	items := make([]string, 3000)
	for i := range items {
		items[i] = fmt.Sprintf(`{"id":"dish-%d","name":%q,"price":100}`, i, strings.Repeat("n", 200))
	}
	var lines []string
	for _, id := range []string{"blr.a", "blr.b", "blr.c"} {
		c.as(operator).do("PUT /restaurants/"+id, shop).is(200, "")
		c.as(operator).do("PUT /restaurants/"+id+"/menu", `{"items":[`+strings.Join(items, ",")+`]}`).is(200, "")
		lines = append(lines, `{"restaurantId":"`+id+`","menuVersion":7,"itemId":"dish-1","quantity":1}`)
	}
	c.as(asha).do("POST /quotes", `{"items":[`+strings.Join(lines, ",")+`],`+home+`}`).
		is(409, `{"menus":[{"menuVersion":1},{"menuVersion":1},{"restaurantId":"blr.c","menuVersion":1,"items":"<absent>"}]}`).
		text("menus.1.items.2999.id")
}
