package apitest

import (
	"fmt"
	"testing"
)

// challenge places an order whose bank asks for 3-D Secure.
func (c *city) challenge() (orderID, clientSecret string) {
	c.t.Helper()
	orderID = c.place(dosaCart, "pm_card_authenticationRequired")
	c.as(support).get("/orders/"+orderID).is(200, `{"payment":{"action":{"type":"authenticate","clientSecret":"<absent>"}}}`)
	c.as(dosa).get("/orders/"+orderID).refuses(404, "not_found", "id")
	waiting := fmt.Sprintf(`{"status":"PENDING_PAYMENT","payment":{"authorised":0,"action":{"expiresAt":%q}}}`, c.now.Plus(300))
	return orderID, c.as(asha).get("/orders/"+orderID).is(200, waiting).text("payment.action.clientSecret")
}

func (c *city) authenticate(clientSecret string, succeed bool) reply {
	c.t.Helper()
	return c.atProvider().do("POST /sandbox/authenticate", fmt.Sprintf(`{"clientSecret":%q,"succeed":%t}`, clientSecret, succeed))
}

func TestAnAuthenticationIsHeardOfInThreeWays(t *testing.T) {
	t.Parallel()
	for way, hear := range map[string]func(c *city, orderID string){
		"webhook": func(c *city, _ string) { c.awaitWebhook() },
		"polling": func(c *city, _ string) { c.advance(2) },
		"the app": func(c *city, id string) {
			c.as(asha).do("POST /orders/"+id+"/payment/check", "").is(202, "")
			c.settle()
		},
	} {
		t.Run(way, func(t *testing.T) {
			c := start(t)
			c.provider.webhooksOff.Store(way != "webhook")
			id, secret := c.challenge()
			c.authenticate(secret, true).is(200, "")
			hear(c, id)
			c.as(asha).get("/orders/"+id).is(200, `{"status":"PLACED","payment":{"authorised":2100,"action":"<absent>"}}`)
		})
	}
}

func TestAnAuthenticationThatFailsOrTimesOutCannotBeFinishedLater(t *testing.T) {
	t.Parallel()
	c := start(t)
	failed, failedSecret := c.challenge()
	c.authenticate(failedSecret, false).is(200, "")
	c.awaitWebhook()
	c.as(asha).get("/orders/"+failed).is(200, `{"status":"CANCELLED","children":[{"reason":"payment_declined"}]}`)

	ignored, ignoredSecret := c.challenge()
	c.advance(300)
	c.as(asha).get("/orders/"+ignored).
		is(200, `{"status":"CANCELLED","payment":{"action":"<absent>"},"children":[{"reason":"payment_timeout"}]}`)
	c.authenticate(failedSecret, true).is(400, "")
	c.authenticate(ignoredSecret, true).is(400, "")
}

func TestASavedCardIsItsOwnersAlone(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.as(asha).keyed("k").do("POST /orders", plus(checkout(c.quote(dosaCart), visa), `"saveCard":true`)).is(201, "")
	c.settle()
	saved := c.as(asha).get("/cards").is(200, `{"cards":[{"brand":"visa","last4":"4242"}]}`).text("cards.0.paymentMethodId")
	c.as(asha).get("/orders/"+c.place(dosaCart, saved)).is(200, `{"status":"PLACED"}`)

	c.as(bala).get("/cards").is(200, `{"cards":[]}`)
	c.as(bala).do("DELETE /cards/"+saved, "").refuses(404, "not_found", "paymentMethodId")
	borrowed := c.as(bala).keyed("k").do("POST /orders", plus(dosaCart, `"paymentMethodId":"`+saved+`"`)).is(201, "").text("orderId")
	c.settle()
	c.as(bala).get("/orders/"+borrowed).is(200, `{"status":"CANCELLED","payment":{"authorised":0}}`)

	c.as(asha).do("DELETE /cards/"+saved, "").is(204, "")
	c.as(asha).get("/orders/"+c.place(dosaCart, saved)).is(200, `{"status":"CANCELLED"}`)
}
