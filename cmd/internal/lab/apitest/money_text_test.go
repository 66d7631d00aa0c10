package apitest

import (
	"strings"
	"testing"

	"tiffin/configs"
	"tiffin/httpd/api"
)

func TestTextForPeopleHasMoneyAsTheCityWritesIt(t *testing.T) {
	t.Parallel()
	c := start(t, allowingLoopback, func(config *configs.Node) {
		config.City.Currency = "EUR"
		config.City.Locale = "de-DE"
	})
	id := c.place(twoShopCart, visa)
	following := c.as(asha).stream("/orders/" + id + "/events")
	hook := newEndpoint(t)
	c.play(id, []step{
		{anyone, "GET /cities/blr", "", 200, `{"locale":"de-DE"}`},
		{operator, "PUT /cities/blr/webhooks/news", plus(hook.body(), `"events":["NOTIFICATION"]`), 200, ""},
		{mart, "POST /orders/{order}/reject", "", 200, ""},
		{operator, rules, `{"minimumOrder":123456}`, 200, `{"minimumOrder":123456}`},
	})
	c.advance(3)
	const notification = `{"params":{"amount":300},"text":"Mart could not take your order. 3,00\u00a0€ comes off the bill."}`
	following.named("notification").is(200, notification)
	hook.next(`{"data":{"notification":` + notification + `}}`).respondWith(204)
	feed := c.as(operator).get("/cities/blr/feed").is(200, "")
	if !strings.Contains(feed.body, "3,00\u00a0€ comes off") {
		t.Errorf("the feed lacks the notification: %s", feed)
	}

	const tooLittle = `{"detail":"items: they come to 20,00\u00a0€, and the minimum order is 1.234,56\u00a0€"}`
	retrying := c.as(asha).keyed("k").atNode().with(api.HeaderRequestID, "one")
	retrying.do("POST /orders", plus(dosaCart, `"paymentMethodId":"`+visa+`"`)).is(422, tooLittle)
	c.as(operator).do(rules, `{"minimumOrder":0}`).is(200, "")
	retrying.do("POST /orders", plus(dosaCart, `"paymentMethodId":"`+visa+`"`)).is(422, tooLittle)

	c.as(asha).do("POST /quotes", plus(dosaCart, `"tip":-5`)).refuses(400, invalid, "tip: must be from 0,00\u00a0€ to ")
}
