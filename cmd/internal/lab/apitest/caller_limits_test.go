package apitest

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestOrdersThatWaitForOneCustomerDoNotFillAKitchen(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.setDosa(`"maxActiveOrders":2`)
	first, firstSecret := c.challenge()
	second, _ := c.challenge()
	last, lastSecret := c.challenge()
	for _, id := range []string{first, second} {
		c.as(asha).get("/orders/"+id).
			is(200, `{"status":"CANCELLED","payment":{"action":"<absent>"},"children":[{"reason":"payment_superseded"}]}`)
	}
	c.as(asha).stream("/orders/"+first+"/events").named("notification").is(200, `{"kind":"payment_failed","text":
		"The payment did not go through, so your order from Dosa Corner has been cancelled. It has made way for a later order of yours."}`)
	c.authenticate(firstSecret, true).is(400, "")
	c.as(bala).keyed("k").do("POST /orders", plus(dosaCart, fmt.Sprintf(`"paymentMethodId":%q`, visa))).is(201, "")
	c.authenticate(lastSecret, true).is(200, "")
	c.advance(2)
	c.as(asha).get("/orders/"+last).is(200, `{"status":"PLACED"}`)
}

func TestACallerWhoHasStoredTooMuchStillGetsTheirAnswersAgain(t *testing.T) {
	t.Parallel()
	c := start(t)
	usual := plus(dosaCart, fmt.Sprintf(`"paymentMethodId":%q`, visa))
	id := c.as(asha).keyed("first").do("POST /orders", usual).is(201, "").text("orderId")

	// Each of these is paid for in advance, although its item is unknown. It costs a little over 128 KiB.
	line := `{"itemId":"nothing","quantity":1,"note":"` + strings.Repeat("🌶", 500) + `"}`
	large := `{"restaurantId":"blr.dosa","menuVersion":1,` + home + `,"items":[` + strings.Repeat(line+",", 66) + line + `]}`
	large = plus(large, fmt.Sprintf(`"paymentMethodId":%q`, visa))
	for i := range 127 {
		c.as(asha).keyed(strconv.Itoa(i)).do("POST /orders", large).is(422, `{"code":"unknown_item"}`)
	}
	c.as(asha).keyed("second").do("POST /orders", usual).refuses(429, "rate_limited", "request")
	c.as(asha).keyed("first").do("POST /orders", usual).is(201, fmt.Sprintf(`{"orderId":%q}`, id))
	c.as(asha).do("POST /orders/"+id+"/cancel", "").is(200, "")
	c.as(bala).keyed("first").do("POST /orders", usual).is(201, "")
	c.advance(3600)
	c.as(asha).keyed("second").do("POST /orders", usual).is(201, "")
}
