package apitest

import (
	"strings"
	"testing"

	"tiffin/raftfsm/order"
)

const erasures = "/cities/blr/erasures"

func TestAnErasureFailsOnlyForAnIDThatTheCityDoesNotKnow(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.quote(dosaCart)
	for range 2 {
		c.record("POST "+erasures, `{"customerId":"ahsa"}`).refuses(404, "unknown_customer", "customerId")
		c.record("POST "+erasures, `{"customerId":"asha"}`).is(200, `{"erased":0,"finished":true,"unfinished":"<absent>"}`)
		c.record("POST "+erasures, `{"courierId":"blr.kiran"}`).is(200, `{"finished":true}`)
		c.record("POST "+erasures, `{"restaurantId":"blr.dsoa"}`).refuses(404, "not_found", "restaurantId")
	}
	c.as(operator).get(erasures).is(200, `{"erasure":4,"finished":true}`)
	c.as(operator).get(erasures+"?erasure=2").is(200, `{"erasure":2,"finished":true}`)
	c.as(operator).get(erasures+"?erasure=5").refuses(400, invalid, "erasure")
	if trail := c.as(operator).get("/cities/blr/activity").is(200, ""); strings.Contains(trail.body, "ahsa") {
		t.Errorf("the trail has the mistyped id: %s", trail)
	}
	c.record("POST "+erasures, `{"customerId":"browser","evenIfUnknown":true}`).is(200, `{"erasure":5,"finished":true}`)
}

func TestAnExportHasWhatWasWrittenAboutACustomerUntilTheyAreErased(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	const export = "/customers/asha/export"
	older := c.bringTo(order.Delivered)
	c.record("POST /orders/"+older+"/notes", `{"text":"has a loud dog"}`).is(201, "")
	c.record(adjustKiran, `{"amount":50,"reason":"bitten at her gate","orderId":"`+older+`"}`).is(201, "")
	newer := c.place(dosaCart, declined)
	quote := c.quote(dosaCart)
	c.settle()

	first := c.as(operator).get(export+"?limit=1").
		is(200, `{"customerId":"asha","account":{"suspended":false,"quotes":[{"quoteId":"`+quote+`"}]},"orders":[{"orderId":"`+newer+`"}]}`)
	second := c.as(operator).get(export+"?limit=1&cursor="+first.text("nextCursor")).
		is(200, `{"account":"<absent>","orders":[{"orderId":"`+older+`","adjustments":["bitten at her gate"]}],"nextCursor":null}`)
	words := []string{"Lake Road", "has a loud dog", "bitten at her gate", visa}
	for _, want := range words {
		if !strings.Contains(second.body, want) {
			t.Errorf("the export lacks %q: %s", want, second)
		}
	}

	c.record("POST "+erasures, `{"customerId":"asha"}`).is(200, `{"erased":2,"finished":true}`)
	erased := c.as(operator).get(export).is(200, `{"account":{"quotes":[],"activity":[{"action":"customer.erase"}]}}`)
	statement := c.as(kiran).get("/couriers/blr.kiran/statement").is(200, "")
	for _, gone := range words {
		if strings.Contains(erased.body+statement.body, gone) {
			t.Errorf("%q is still in %s or %s", gone, erased, statement)
		}
	}
	if erased.text("account.erasedAt") == "" || !strings.Contains(statement.body, "(erased)") {
		t.Errorf("nothing shows the erasure in %s or %s", erased, statement)
	}
	c.as(operator).get("/customers/ahsa/export").refuses(404, "unknown_customer", "id")
	c.as(operator).get(export+"?cursor=x").refuses(400, invalid, "cursor")
}

func TestAnExportHasNothingOfAGroupsOtherMembers(t *testing.T) {
	t.Parallel()
	c := start(t)
	const guestsLine = `{"restaurantId":"blr.dosa","menuVersion":1,"itemId":"masala","quantity":1,"note":"no nuts for me"}`
	id := c.openGroup().with(chitra, guestsLine, visa).place()
	c.record("POST /orders/"+id+"/notes", `{"text":"the host rang"}`).is(201, "")

	guests := c.as(operator).get("/customers/chitra/export").
		is(200, `{"account":{"groups":[{"items":[{"note":"no nuts for me"}]}]},"orders":[{"items":[{"note":"no nuts for me"}]}]}`)
	hosts := c.as(operator).get("/customers/asha/export").is(200, `{"orders":[{"items":[{"member":1}]}]}`)
	for _, ofHost := range []string{"asha", "Lake Road", "the host rang"} {
		if strings.Contains(guests.body, ofHost) || !strings.Contains(hosts.body, ofHost) {
			t.Errorf("%q belongs only in the second of %s and %s", ofHost, guests, hosts)
		}
	}
	for _, ofGuest := range []string{"chitra", "no nuts", guests.text("orders.0.providerIds.1")} {
		if strings.Contains(hosts.body, ofGuest) {
			t.Errorf("the host's export has %q: %s", ofGuest, hosts)
		}
	}
}
