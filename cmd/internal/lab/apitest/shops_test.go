package apitest

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

const nearDosa = "/restaurants?lat=12.97&lng=77.59"

func TestAnOrderThatIsDeliveredEarlyKeepsItsSlot(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.setDosa(`"slotCapacity":1`)
	c.as(operator).do("PATCH /cities/blr/rules", `{"slotSeconds":3600}`).is(200, "")
	cancelled := c.scheduled(dosaCart, 300).is(201, "").text("orderId")
	c.as(asha).do("POST /orders/"+cancelled+"/cancel", "").is(200, "")

	early := c.scheduled(dosaCart, 60).is(201, "").text("orderId")
	c.settle()
	c.deliver(early)
	c.advance(30)
	c.scheduledBy(bala, dosaCart, 20*60).refuses(409, "at_capacity", "deliverAt")
	c.scheduledBy(bala, dosaCart, 80*60).is(201, "")
}

func TestAScheduledOrderIsCancelledAsSoonAsItsShopTakesNoMore(t *testing.T) {
	t.Parallel()
	for request, body := range map[string]string{
		"PUT /restaurants/blr.dosa/suspension": `{"suspended":true}`,
		"DELETE /restaurants/blr.dosa":         "",
	} {
		c := start(t)
		alone := c.scheduled(dosaCart, 3*3600).is(201, "").text("orderId")
		mixed := c.scheduled(twoShopCart, 3*3600).is(201, "").text("orderId")
		c.as(operator).do(request, body)
		c.as(asha).get("/orders/"+alone).is(200, `{"status":"CANCELLED","children":[{"reason":"restaurant_unavailable"}]}`)
		c.as(asha).get("/orders/"+mixed).is(200, `{"status":"SCHEDULED","children":[{"state":"CANCELLED"},{"state":"CREATED"}]}`)
		c.advance(10)
		c.as(asha).stream("/orders/"+alone+"/events").named("notification").is(200, `{"text":
			"Your order from Dosa Corner has been cancelled. Dosa Corner no longer takes orders. You have not been charged."}`)

		c.advance(3*3600 - 120)
		c.books(alone).is(200, `{"payments":[]}`)
		c.books(mixed).is(200, `{"payments":[{"authorised":300}]}`)
	}
}

func TestAKitchenMustBeOpenWhileItCooksAndNotWhenTheFoodArrives(t *testing.T) {
	t.Parallel()
	c := start(t) // It is 17:30 in the city.
	c.as(operator).do("PUT /restaurants/blr.dosa", `{"name":"Dosa Corner","lat":12.975,"lng":77.6,"prepSeconds":900}`).is(200, "")
	const hours = "PUT /restaurants/blr.dosa/hours"
	c.play("", []step{
		{mart, hours, `{"hours":"18:00-22:00"}`, 404, ""},
		{dosa, hours, `{"hours":"evenings"}`, 400, ""},
		{dosa, hours, `{}`, 400, ""},
		{dosa, hours, `{"hours":"18:00-22:00"}`, 200, `{"hours":"18:00-22:00"}`},
		{anyone, "GET /restaurants/blr.dosa", "", 200, `{"hours":"18:00-22:00","prepSeconds":900,"open":false}`},
	})
	c.wantLatestActivity(`{"actor":"restaurant:blr.dosa","action":"restaurant.hours","after":{"hours":"18:00-22:00"}}`)
	const untilClosing = 4*3600 + 1800
	c.scheduled(dosaCart, untilClosing).is(201, "")
	c.scheduled(dosaCart, untilClosing+15*60).refuses(409, "closed", "deliverAt")
}

func TestEveryRoleSeesTheSameTicketAndTheChoicesByName(t *testing.T) {
	t.Parallel()
	c := start(t)
	cart := `{"items":[{"restaurantId":"blr.dosa","menuVersion":1,"itemId":"masala","quantity":1,"options":{"spice":["fiery"]}}],` + home + `}`
	const inWords = `"restaurantName":"Dosa Corner","lines":[{"choices":[{"group":"Spice","name":"Fiery"}]}]`
	c.as(asha).do("POST /quotes", cart).is(201, `{"children":[{`+inWords+`}]}`)
	id := c.place(cart, visa)
	ticket := c.as(asha).get("/orders/" + id).text("children.0.ticket")
	if len(ticket) != 4 {
		t.Errorf("the ticket is %q", ticket)
	}
	c.place(dosaCart, visa)
	c.as(dosa).do("PUT /restaurants/blr.dosa/menu", `{"items":[{"id":"masala","name":"Plain","price":1}]}`).is(200, "")
	c.as(dosa).do("POST /orders/"+id+"/accept", "").is(200, "")
	c.assign(kiran)

	child := fmt.Sprintf(`{"children":[{"ticket":%q,%s}]}`, ticket, inWords)
	c.play(id, []step{
		{asha, "GET /orders/{order}", "", 200, child},
		{dosa, "GET /orders/{order}", "", 200, child},
		{kiran, "GET /orders/{order}", "", 200, child},
		{support, "GET /support/orders?ticket=%23" + ticket, "", 200, `{"orders":[` + child + `]}`},
		{support, "GET /support/orders?ticket=1", "", 200, `{"orders":[]}`},
	})
}

func TestAKitchenThatHasPartOfALineIsPaidAsIfOnlyThatWereOrdered(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.as(operator).do("PATCH /cities/blr/rules", `{"commissionBasisPoints":2000,"courierPay":0}`).is(200, "")
	c.as(dosa).do("PUT /restaurants/blr.dosa/menu", `{"items":[{"id":"vada","name":"Vada","price":109,"taxBasisPoints":500}]}`).is(200, "")
	// Two cost 218 and 11 of tax. One has 5 of tax, which is not half of 11 rounded.
	id := c.place(`{"items":[{"restaurantId":"blr.dosa","menuVersion":2,"itemId":"vada","quantity":2}],`+home+`}`, visa)
	accept := func(available string) reply {
		return c.as(dosa).do("POST /orders/"+id+"/accept", `{"availableQuantities":[`+available+`]}`)
	}
	accept(`{"line":2,"quantity":1}`).refuses(400, "invalid_request", "availableQuantities[0].line")
	accept(`{"line":1,"quantity":3}`).refuses(400, "invalid_request", "availableQuantities[0].quantity")
	accept(`{"line":1,"quantity":0}`).refuses(400, "invalid_request", "availableQuantities[0].quantity")
	accept(`{"line":1,"quantity":1},{"line":1,"quantity":1}`).refuses(400, "invalid_request", "availableQuantities[1].line")
	accept(`{"line":1,"quantity":1}`).is(200, "")
	c.as(asha).get("/orders/"+id).is(200, `{"children":[{"refunded":115,"availableQuantities":[{"line":1,"quantity":1,"tax":5}]}]}`)
	c.carry()
	c.wantMoved(id, 114, 0)
	c.wantPaid(114, 109+5-21, 0)
}

func TestARetiredShopFinishesItsOrdersAndTakesNoMore(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	c.play("", []step{
		{operator, "DELETE /restaurants/blr.nobody", "", 404, ""},
		{operator, "DELETE /restaurants/blr.dosa", "", 204, ""},
		{operator, "DELETE /restaurants/blr.dosa", "", 204, ""},
		{anyone, "GET " + nearDosa, "", 200, `{"restaurants":[{"id":"blr.mart"}]}`},
		{anyone, "GET /restaurants/blr.dosa", "", 200, `{"retired":true,"orderable":false}`},
		{operator, "GET /cities/blr/restaurants", "", 200, `{"restaurants":[{"id":"blr.mart"}]}`},
		{operator, "GET /cities/blr/restaurants?retired=true", "", 200, `{"restaurants":[{"id":"blr.dosa"}]}`},
		{asha, "POST /quotes", dosaCart, 409, `{"code":"closed"}`},
	})
	c.wantLatestActivity(`{"action":"restaurant.retire","subject":"blr.dosa","after":{"retired":true}}`)
	c.deliver(id)
	c.as(dosa).get("/restaurants/blr.dosa/statement?to=2030-01-31").is(200, "")

	c.setDosa(`"kind":"restaurant"`)
	c.quote(dosaCart)
}

func TestARetiredCourierGetsNoJobs(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.cooked(dosaCart, dosa)
	c.offerTo(kiran)
	c.as(operator).do("DELETE /couriers/blr.kiran", "").is(204, "")
	c.advance(120)
	c.play(id, []step{
		{kiran, "POST /couriers/blr.kiran/position", `{"lat":12.975,"lng":77.6}`, 204, ""},
		{kiran, "GET /couriers/blr.kiran", "", 200, `{"status":"OFFLINE","offer":null,"retired":true}`},
		{operator, "GET /cities/blr/couriers", "", 200, `{"couriers":[{"id":"blr.meena"}]}`},
		{support, "POST /orders/{order}/reassign", `{"courierId":"blr.kiran"}`, 409, `{"code":"wrong_state"}`},
		{operator, "PUT /couriers/blr.kiran", `{"name":"Kiran"}`, 200, ""},
		{support, "POST /orders/{order}/reassign", `{"courierId":"blr.kiran"}`, 200, ""},
	})
}

func TestCouponsAreListedWithTheirUsesUntilTheyAreRetired(t *testing.T) {
	t.Parallel()
	c := start(t)
	const coupons = "/cities/blr/coupons"
	for _, code := range []string{"A", "B", "C"} {
		c.as(operator).do("PUT "+coupons+"/"+code, `{"amount":100}`).is(200, "")
	}
	withB := plus(dosaCart, `"coupon":"b"`)
	c.place(withB, visa)
	open := c.quote(withB)
	c.play("", []step{
		{operator, "GET " + coupons + "?limit=2", "", 200, `{"coupons":[{"code":"A","uses":0},{"code":"B","uses":1}],"nextCursor":"C"}`},
		{operator, "DELETE " + coupons + "/D", "", 404, ""},
		{operator, "DELETE " + coupons + "/b", "", 204, ""},
		{operator, "GET " + coupons, "", 200, `{"coupons":[{"code":"A"},{"code":"C"}],"nextCursor":null}`},
		{operator, "GET " + coupons + "?retired=true", "", 200, `{"coupons":[{"code":"B","uses":1,"retired":true}]}`},
	})
	c.as(asha).keyed("late").do("POST /orders", checkout(open, visa)).refuses(422, "coupon_invalid", "coupon")
	c.as(operator).do("PUT "+coupons+"/B", `{"amount":100}`).is(200, `{"uses":1}`)
	c.quote(withB)
}

func TestACouponsCodeWorksInAnyScriptHoweverItIsTyped(t *testing.T) {
	t.Parallel()
	c := start(t)
	for code, typings := range map[string][]string{
		"Été":     {"ete", "ÉTÉ", "E\u0301te\u0301", " ｅｔｅ "},
		"ŁÓDŹ50":  {"lodz50", "łódź۵۰"},
		"скидка":  {"СКИДКА"},
		"İNDİRİM": {"indirim", "ındırım"},
		"दिवाली":  {"दिवाली"},
	} {
		c.as(operator).do("PUT /cities/blr/coupons/"+url.PathEscape(code), `{"amount":100}`).is(200, "")
		for _, typed := range typings {
			c.as(asha).do("POST /quotes", plus(dosaCart, `"coupon":"`+typed+`"`)).is(201, `{"discount":100}`)
		}
	}
	c.as(asha).do("POST /quotes", plus(dosaCart, `"coupon":"दवल"`)).refuses(422, "coupon_invalid", "coupon")
	c.as(operator).do("PUT /cities/blr/coupons/"+url.PathEscape("50%"), `{"amount":100}`).refuses(400, "invalid_request", "code")
}

func TestNoStatementAboutAllergensIsNotNone(t *testing.T) {
	t.Parallel()
	c := start(t)
	publish := func(labels string) reply {
		return c.as(dosa).do("PUT /restaurants/blr.dosa/menu", `{"items":[{"id":"a","name":"A","price":1`+labels+`}]}`)
	}
	publish(`,"allergens":["nut"]`).refuses(422, "invalid_menu", "items[0].allergens[0]")
	publish(`,"imageUrl":"javascript:alert(1)"`).refuses(422, "invalid_menu", "items[0].imageUrl")
	publish(`,"diets":[]`).is(200, `{"menuVersion":2}`)
	publish(``).is(200, `{"menuVersion":2}`)
	publish(`,"allergens":[],"diets":["vegan"],"imageUrl":"https://example.com/a.jpg"`).is(200, `{"menuVersion":3}`)
	c.as(anyone).get("/restaurants/blr.dosa/menus/3").is(200, `{"items":[{"allergens":[],"diets":["vegan"]}]}`)
	if unstated := c.as(anyone).get("/restaurants/blr.dosa/menus/2").body; strings.Contains(unstated, "allergens") {
		t.Errorf("the menu is %s", unstated)
	}
}
