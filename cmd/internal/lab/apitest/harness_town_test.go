package apitest

import (
	"crypto/rand"
	"fmt"
	"testing"

	"tiffin/configs"
	"tiffin/raftfsm/order"
)

var (
	anyone   = order.Actor{}
	asha     = order.Actor{Role: order.Customer, ID: "asha"}
	bala     = order.Actor{Role: order.Customer, ID: "bala"}
	dosa     = order.Actor{Role: order.Restaurant, ID: "blr.dosa"}
	mart     = order.Actor{Role: order.Restaurant, ID: "blr.mart"}
	kiran    = order.Actor{Role: order.Courier, ID: "blr.kiran"}
	meena    = order.Actor{Role: order.Courier, ID: "blr.meena"}
	support  = order.Actor{Role: order.Support, ID: "sam"}
	operator = order.Actor{Role: order.Operator, ID: "olu"}
)

const (
	visa     = "pm_card_visa"
	declined = "pm_card_chargeDeclined"

	dosaMenu = `{"items":[{"id":"masala","name":"Masala dosa","price":1000,"taxBasisPoints":500,"tags":["hot"],"options":[
		{"id":"spice","name":"Spice","min":0,"max":1,"choices":[
			{"id":"mild","name":"Mild","price":0},{"id":"fiery","name":"Fiery","price":100}]}]}]}`
	martMenu = `{"items":[
		{"id":"kulfi","name":"Kulfi","price":300,"tags":["frozen"]},
		{"id":"samosa","name":"Samosa","price":100,"tags":["hot"]}]}`

	home = `"address":{"lat":12.9712,"lng":77.5946,"text":"12 Lake Road","name":"Asha","phone":"555 0100"}`

	masala = `{"restaurantId":"blr.dosa","menuVersion":1,"itemId":"masala","quantity":2}`
	kulfi  = `{"restaurantId":"blr.mart","menuVersion":1,"itemId":"kulfi","quantity":1}`
	samosa = `{"restaurantId":"blr.mart","menuVersion":1,"itemId":"samosa","quantity":1}`

	// dosaCart makes one child, of 2100 with tax.
	dosaCart = `{"items":[` + masala + `],` + home + `}`
	// twoShopCart adds a second child, of 300 from the mart.
	twoShopCart = `{"items":[` + masala + `,` + kulfi + `],` + home + `}`
)

// start starts a city with the restaurant dosa, the warehouse mart, and the couriers
// kiran and meena, who are offline.
func start(t testing.TB, tune ...func(*configs.Node)) *city {
	t.Helper()
	c := startEmpty(t, tune...)
	c.play("", []step{
		{operator, "PUT /restaurants/blr.dosa", `{"name":"Dosa Corner","lat":12.975,"lng":77.6,"prepSeconds":60}`, 200, ""},
		{operator, "PUT /restaurants/blr.mart", `{"name":"Mart","kind":"warehouse","lat":12.96,"lng":77.59,"prepSeconds":60}`, 200, ""},
		{dosa, "PUT /restaurants/blr.dosa/menu", dosaMenu, 200, `{"menuVersion":1}`},
		{mart, "PUT /restaurants/blr.mart/menu", martMenu, 200, `{"menuVersion":1}`},
		{operator, "PUT /couriers/blr.kiran", `{"name":"Kiran"}`, 200, ""},
		{operator, "PUT /couriers/blr.meena", `{"name":"Meena"}`, 200, ""},
	})
	return c
}

// quote prices a cart for asha.
func (c *city) quote(cart string) (quoteID string) {
	c.t.Helper()
	return c.as(asha).do("POST /quotes", cart).is(201, "").text("quoteId")
}

func checkout(quoteID, card string) string {
	return fmt.Sprintf(`{"quoteId":%q,"paymentMethodId":%q}`, quoteID, card)
}

// plus adds fields to the text of a JSON object.
func plus(object, fields string) string { return object[:len(object)-1] + "," + fields + "}" }

// place orders a cart for asha, and returns once the provider has answered.
func (c *city) place(cart, card string) (orderID string) {
	c.t.Helper()
	orderID = c.as(asha).keyed(rand.Text()).do("POST /orders", checkout(c.quote(cart), card)).is(201, "").text("orderId")
	c.settle()
	return orderID
}

// offerTo brings a courier online, and returns them with the offer that they then get.
func (c *city) offerTo(courier order.Actor) reply {
	c.t.Helper()
	c.as(courier).do("POST /couriers/"+courier.ID+"/position", `{"lat":12.97,"lng":77.595}`).is(204, "")
	c.settle()
	return c.as(courier).get("/couriers/"+courier.ID).is(200, `{"status":"OFFERED"}`)
}

// assign has a courier take the next job.
func (c *city) assign(courier order.Actor) (childID string) {
	c.t.Helper()
	offered := c.offerTo(courier)
	c.as(courier).do("POST /couriers/"+courier.ID+"/offers/"+offered.text("offer.offerId")+"/accept", "").is(200, "")
	return offered.text("offer.childIds.0")
}
