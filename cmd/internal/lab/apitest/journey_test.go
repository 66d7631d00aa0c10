package apitest

import (
	"fmt"
	"slices"
	"testing"
)

func TestAMixedCartGoesFromQuoteToDoor(t *testing.T) {
	t.Parallel()
	c := start(t, withRules(map[string]any{"deliveryFee": 130}))
	const fiery = `{"restaurantId":"blr.dosa","itemId":"masala","quantity":2,"options":{"spice":["fiery"]},"note":"crisp"}`
	const priced = `{"currency":"INR","subtotal":2600,"discount":0,"tax":110,"fee":130,"tip":260,"total":3100,"children":[
		{"seq":1,"restaurantId":"blr.dosa","menuVersion":1,"subtotal":2200,"tax":110,"fee":110,"tip":220,"total":2640,"lines":[
			{"line":1,"itemId":"masala","name":"Masala dosa","options":{"spice":["fiery"]},"note":"crisp",
				"quantity":2,"unitPrice":1100,"discount":0,"tax":110}]},
		{"seq":2,"restaurantId":"blr.mart","total":345,"lines":[{"itemId":"kulfi"}]},
		{"seq":3,"restaurantId":"blr.mart","total":115,"lines":[{"itemId":"samosa"}]}]}`
	cart := func(a, b, c string) string {
		return fmt.Sprintf(`{"items":[%s,%s,%s],%s,"tip":260,"deliverAt":null}`, a, b, c, home)
	}

	quote := c.as(asha).do("POST /quotes", cart(samosa, fiery, kulfi)).is(201, priced)
	samePlan := fmt.Sprintf(`{"planHash":%q,"expiresAt":%q}`, quote.text("planHash"), c.now.Plus(600))
	c.as(asha).do("POST /quotes", cart(kulfi, samosa, fiery)).is(201, priced).is(201, samePlan)

	id := quote.text("quoteId")
	c.as(asha).keyed("k").do("POST /orders", checkout(id, visa)).is(201, priced).is(201, samePlan).
		is(201, `{"orderId":"`+id+`","status":"PENDING_PAYMENT","version":1,"payment":{"authorised":0,"captured":0,"refunded":0,"debt":0}}`)
	c.settle()
	c.books(id).is(200, `{"payments":[{"currency":"INR","authorised":3100,"captured":0}]}`)
	c.play(id, []step{
		{asha, "GET /orders/{order}", "", 200, `{"status":"PLACED","payment":{"authorised":3100},"children":[
			{"childId":"{order}-1","state":"PENDING_ACCEPT","reason":null,"courierId":null,"refunded":0,"flags":[]},{},{}]}`},
		{mart, "GET /restaurants/blr.mart/orders", "", 200, `{"orders":[{"childId":"{order}-2"},{"childId":"{order}-3"}]}`},
		{dosa, "POST /orders/{order}-1/cook", "", 409, `{"code":"wrong_state"}`},
		{dosa, "POST /orders/{order}-1/accept", "", 200, `{"state":"ACCEPTED","status":"IN_PROGRESS"}`},
		{dosa, "POST /orders/{order}-1/reject", `{"reason":"no batter"}`, 409, `{"code":"already_decided"}`},
		{mart, "POST /orders/{order}-2/accept", "", 200, ""},
		{operator, "POST /orders/{order}-3/accept", "{}", 200, ""},
		{dosa, "POST /orders/{order}-1/cook", "", 200, `{"state":"COOKING"}`},
		{dosa, "POST /orders/{order}-1/ready", "", 200, `{"state":"READY"}`},
	})
	for range 3 {
		c.play(c.assign(kiran), []step{
			{kiran, "GET /couriers/blr.kiran", "", 200, `{"status":"DELIVERING","offer":null,"childIds":["{order}"],"flags":[]}`},
			{kiran, "POST /orders/{order}/deliver", "", 409, `{"code":"wrong_state"}`},
			{kiran, "POST /orders/{order}/collect", "", 200, `{"state":"COLLECTED"}`},
			{kiran, "POST /orders/{order}/deliver", "", 200, `{"state":"DELIVERED"}`},
		})
	}
	c.play(id, []step{
		settling,
		{asha, "GET /orders/{order}", "", 200, `{"status":"DELIVERED","payment":{"authorised":3100,"captured":3100,"refunded":0,"debt":0}}`},
		{asha, "GET /orders?city=blr", "", 200, `{"orders":[{"orderId":"{order}"}],"nextCursor":null}`},
		{asha, "POST /orders/{order}/cancel", "", 409, `{"code":"wrong_state"}`},
		{mart, "GET /restaurants/blr.mart/orders", "", 200, `{"orders":[]}`},
		{kiran, "GET /couriers/blr.kiran", "", 200, `{"status":"AVAILABLE","childIds":[]}`},
	})
	c.books("").is(200, `{"payments":[{"orderId":"`+id+`","authorised":3100,"captured":3100,"refunded":0,"voided":false}]}`)
}

func TestADeclinedCardNeverReachesAKitchen(t *testing.T) {
	t.Parallel()
	c := start(t)
	tablet := c.as(dosa).stream("/restaurants/blr.dosa/events")
	id := c.place(dosaCart, declined)
	c.play(id, []step{
		{asha, "GET /orders/{order}", "", 200, `{"status":"CANCELLED","payment":{"authorised":0},"children":[{"reason":"payment_declined"}]}`},
		{dosa, "GET /restaurants/blr.dosa/orders", "", 200, `{"orders":[]}`},
		{dosa, "GET /orders/{order}", "", 404, `{"code":"not_found"}`},
		{dosa, "GET /orders/{order}-1", "", 404, `{"code":"not_found"}`},
		{dosa, "POST /orders/{order}-1/accept", "", 404, `{"code":"not_found"}`},
	})
	c.books(id).is(200, `{"payments":[{"authorised":0,"captured":0}]}`)
	// A later order shows that the tablet was listening, and had heard nothing.
	tablet.next(`{"seq":1,"event":"PAID","orderId":"` + c.place(dosaCart, visa) + `"}`)
}

func TestSilenceBecomesARejection(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(twoShopCart, visa)
	c.as(dosa).get("/orders/"+id).is(200, fmt.Sprintf(`{"children":[{"acceptBy":%q}]}`, c.now.Plus(300)))
	c.advance(299)
	c.as(mart).do("POST /orders/"+id+"-2/accept", "").is(200, "")
	c.advance(1)
	c.as(dosa).do("POST /orders/"+id+"-1/accept", "").refuses(410, "window_closed", "id")
	c.as(asha).get("/orders/"+id).is(200, `{"children":[
		{"state":"REJECTED","reason":"timeout","ending":"unanswered","refunded":2100,"etaMinutes":null},{"state":"ACCEPTED"}]}`)
	c.books(id).is(200, `{"payments":[{"authorised":2400,"captured":300,"refunded":0}]}`)
}

func TestAKitchensOwnReasonCannotPassForATimeout(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.play(c.place(dosaCart, visa), []step{
		{dosa, "POST /orders/{order}/reject", `{"reason":"timeout"}`, 200, ""},
		{asha, "GET /orders/{order}", "", 200, `{"children":[{"reason":"timeout","ending":"rejected"}]}`},
		{dosa, "POST /orders/{order}/accept", "", 409, `{"code":"already_decided"}`},
	})
}

func TestCancellingBeforeAcceptanceReleasesTheHold(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(twoShopCart, visa)
	c.play(id, []step{
		{asha, "POST /orders/{order}/cancel", "", 200, `{"refund":"FULL","amount":2400}`},
		settling,
		{asha, "GET /orders/{order}", "", 200, `{"status":"CANCELLED","children":[{"refunded":2100},{"refunded":300}]}`},
	})
	c.books(id).is(200, `{"payments":[{"captured":0,"voided":true}]}`)
}

func TestAnOfferIsDeclinedOrRunsOut(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.as(dosa).do("POST /orders/"+c.place(dosaCart, visa)+"/accept", "").is(200, "")
	first := "POST /couriers/blr.kiran/offers/" + c.offerTo(kiran).text("offer.offerId")
	c.as(kiran).do(first+"/decline", "").is(200, "")
	c.as(kiran).do(first+"/accept", "").refuses(410, "offer_expired", "offerId")

	second := "POST /couriers/blr.meena/offers/" + c.offerTo(meena).text("offer.offerId")
	c.advance(31)
	c.as(meena).do(second+"/accept", "").refuses(410, "offer_expired", "offerId")
	c.as(support).get("/couriers/blr.meena").is(200, `{"status":"OFFLINE","offer":null,"childIds":[]}`)
}

func TestACustomerPagesThroughTheirOrders(t *testing.T) {
	t.Parallel()
	c := start(t)
	var want []string
	for range 3 {
		want = slices.Insert(want, 0, c.place(dosaCart, visa))
	}
	first := c.as(asha).get("/orders?city=blr&limit=2").is(200, `{"orders":[{},{}]}`)
	last := c.as(asha).get("/orders?city=blr&limit=2&cursor="+first.text("nextCursor")).is(200, `{"nextCursor":null}`)
	if got := append(first.column("orders", "orderId"), last.column("orders", "orderId")...); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	c.as(bala).get("/orders?city=blr&cursor="+first.text("nextCursor")).is(200, `{"orders":[]}`)
}
