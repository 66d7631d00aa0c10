package apitest

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tiffin/raftfsm/order"
)

var chitra = order.Actor{Role: order.Customer, ID: "chitra"}

// oneMasala comes to 1050 with tax.
const oneMasala = `{"restaurantId":"blr.dosa","menuVersion":1,"itemId":"masala","quantity":1}`

// group is a group order that asha hosts.
type group struct {
	city                 *city
	id, path, invitation string
}

// openGroup returns a group in which the host has put two dosas.
func (c *city) openGroup() group {
	c.t.Helper()
	opened := c.as(asha).do("POST /groups", `{`+home+`}`).is(201, `{"member":1}`)
	g := group{city: c, id: opened.text("groupId"), path: "/groups/" + opened.text("groupId"), invitation: opened.text("invitation")}
	g.put(asha, masala, "").is(200, "")
	return g
}

func (g group) join(guest order.Actor) reply {
	g.city.t.Helper()
	return g.city.as(guest).do("POST "+g.path+"/members", fmt.Sprintf(`{"invitation":%q}`, g.invitation))
}

func (g group) put(member order.Actor, lines, card string) reply {
	g.city.t.Helper()
	return g.city.as(member).do("PUT "+g.path+"/items", fmt.Sprintf(`{"items":[%s],"paymentMethodId":%q}`, lines, card))
}

// with has a guest join and put their lines. The host pays if the card is empty.
func (g group) with(guest order.Actor, lines, card string) group {
	g.city.t.Helper()
	g.join(guest).is(200, `{"invitation":"<absent>"}`)
	g.put(guest, lines, card).is(200, "")
	return g
}

func (g group) quote(extras string) reply {
	g.city.t.Helper()
	return g.city.as(asha).do("POST "+g.path+"/quotes", extras)
}

func (g group) checkOut(quote reply) reply {
	g.city.t.Helper()
	return g.city.as(asha).keyed(rand.Text()).do("POST /orders", checkout(quote.is(201, "").text("quoteId"), visa))
}

// place checks the group out, and returns once the provider has answered for every payer.
func (g group) place() (orderID string) {
	g.city.t.Helper()
	orderID = g.checkOut(g.quote("")).is(201, "").text("orderId")
	g.city.settle()
	return orderID
}

// wantIntents checks the provider's books of an order against one pattern for each intent. They may
// come in any order, since the payers are asked at once.
func (c *city) wantIntents(orderID string, patterns ...string) {
	c.t.Helper()
	c.settle()
	books := c.books(orderID).is(200, "")
	intents, _ := books.at("payments").([]any)
	for _, pattern := range patterns {
		i := slices.IndexFunc(intents, func(intent any) bool { return mismatch("", intent, books.parse(pattern)) == "" })
		if i < 0 {
			c.t.Fatalf("no intent is %s: %s", pattern, books)
		}
		intents = slices.Delete(intents, i, i+1)
	}
	if len(intents) > 0 {
		c.t.Fatalf("want %d intents, but %s", len(patterns), books)
	}
}

// wantReconciled checks that reconcile finds no difference, and has skipped no payment.
func (c *city) wantReconciled(payments int) {
	c.t.Helper()
	if report := c.wantDifferences(); report.Tiffin.Payments != payments || report.Provider != report.Tiffin || len(report.UnderWay) > 0 {
		c.t.Errorf("want %d payments on each side, but the report is %+v", payments, report)
	}
}

func TestAGroupsSharesSumExactlyAndEachPayerHasOneIntent(t *testing.T) {
	t.Parallel()
	c := start(t, withRules(map[string]any{"deliveryFee": 100}))
	c.as(operator).do("PUT /cities/blr/coupons/save", `{"amount":100}`).is(200, "")
	// Neither the discount nor the fee divides by 2000 : 1000 : 1100, and what is left goes to the largest.
	g := c.openGroup().with(bala, oneMasala, visa).with(chitra, plus(oneMasala, `"options":{"spice":["fiery"]}`), visa)
	const shares = `{"subtotal":4100,"discount":100,"tax":201,"fee":100,"tip":51,"total":4352,"children":[{}],"members":[
		{"member":1,"paidBy":1,"subtotal":2000,"discount":50,"tax":98,"fee":50,"tip":51,"total":2149},
		{"member":2,"paidBy":2,"subtotal":1000,"discount":24,"tax":49,"fee":24,"tip":0,"total":1049},
		{"member":3,"paidBy":3,"subtotal":1100,"discount":26,"tax":54,"fee":26,"tip":0,"total":1154}]}`
	id := g.checkOut(g.quote(`{"coupon":"save","tip":51}`).is(201, shares)).is(201, shares).text("orderId")
	c.wantIntents(id, `{"authorised":2149,"captured":0}`, `{"authorised":1049,"captured":0}`, `{"authorised":1154,"captured":0}`)

	c.deliver(id)
	c.wantIntents(id, `{"captured":2149}`, `{"captured":1049}`, `{"captured":1154}`)
	c.as(support).get("/orders/"+id).is(200, `{"status":"DELIVERED","groupId":"`+g.id+`","payment":{"authorised":4352,"captured":4352}}`)
	c.wantReconciled(3)
}

func TestOneDeclinedPayerVoidsTheOthersAndNoKitchenHears(t *testing.T) {
	t.Parallel()
	c := start(t)
	tablet := c.as(dosa).stream("/restaurants/blr.dosa/events")
	unseen := []step{
		{dosa, "GET /restaurants/blr.dosa/orders", "", 200, `{"orders":[]}`},
		{mart, "GET /restaurants/blr.mart/orders", "", 200, `{"orders":[]}`},
		{dosa, "GET /orders/{order}", "", 404, ""},
		{dosa, "POST /orders/{order}-1/accept", "", 404, ""},
	}
	// 3-D Secure holds the refusal back until the others certainly have holds to void.
	id := c.openGroup().with(bala, oneMasala, visa).with(chitra, kulfi, "pm_card_authenticationRequired").place()
	c.wantIntents(id, `{"authorised":2100,"voided":false}`, `{"authorised":1050,"voided":false}`, `{"authorised":0}`)
	c.play(id, unseen)
	c.as(asha).get("/orders/"+id).is(200, `{"status":"PENDING_PAYMENT","payment":{"action":"<absent>"}}`)
	c.authenticate(c.as(chitra).get("/orders/"+id).text("payment.action.clientSecret"), false).is(200, "")
	c.awaitWebhook()
	c.wantIntents(id, `{"authorised":2100,"captured":0,"voided":true}`, `{"authorised":1050,"captured":0,"voided":true}`, `{"authorised":0}`)
	c.as(bala).get("/orders/"+id).is(200, `{"status":"CANCELLED"}`)
	c.play(id, unseen)

	id = c.openGroup().with(bala, kulfi, declined).place()
	c.wantIntents(id, `{"authorised":2100,"captured":0,"voided":true}`, `{"authorised":0}`)
	c.as(asha).get("/orders/"+id).is(200, `{"status":"CANCELLED","children":[{"reason":"payment_declined"},{"reason":"payment_declined"}]}`)
	c.play(id, unseen)

	// A later order shows that the tablet was listening, and had heard nothing.
	tablet.next(`{"seq":1,"event":"PAID","orderId":"` + c.place(dosaCart, visa) + `"}`)
	c.wantReconciled(6)
}

func TestAGroupsRefundsGoToWhoeverPaid(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.openGroup().with(bala, oneMasala+","+oneMasala, visa).place()
	c.as(asha).get("/orders/"+id).is(200, `{"children":[{"lines":[{"member":2},{"member":2},{"member":1}]}]}`)
	c.as(dosa).do("POST /orders/"+id+"/accept", `{"unavailableLines":[2]}`).is(200, "")
	c.carry()
	c.wantIntents(id, `{"captured":2100,"refunded":0}`, `{"authorised":2100,"captured":1050,"refunded":0}`)

	refund := func(fields string) reply {
		return c.as(support).keyed(fields).do("POST /orders/"+id+"/refunds", `{"reason":"cold",`+fields+`}`)
	}
	refund(`"customerId":"bala","amount":1051`).refuses(422, "refund_exceeds_allocation", "amount")
	refund(`"customerId":"bala","amount":350`).is(201, "")
	c.wantIntents(id, `{"captured":2100,"refunded":0}`, `{"captured":1050,"refunded":350}`)
	// With nobody named it follows what they still owe, which is 2100 : 700.
	refund(`"amount":400`).is(201, "")
	c.wantIntents(id, `{"captured":2100,"refunded":300}`, `{"captured":1050,"refunded":450}`)
	c.as(bala).get("/orders/"+id).is(200, `{"payment":{"captured":1050,"refunded":450},"members":[{"refunded":300},{"refunded":1500}]}`)
	c.wantReconciled(2)
}

func TestTheHostPaysForAGuestWithNoCardAndGetsTheirRefund(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.openGroup().with(bala, oneMasala, "").with(chitra, oneMasala, visa).place()
	c.as(bala).get("/orders/"+id).is(200, `{"total":4200,"payment":{"authorised":0},"members":[
		{"paidBy":1,"total":3150},{"paidBy":1,"total":0},{"paidBy":3,"total":1050}]}`)
	c.deliver(id)
	c.as(support).keyed("k").do("POST /orders/"+id+"/refunds", `{"reason":"cold","customerId":"bala","amount":500}`).is(201, "")
	c.wantIntents(id, `{"authorised":3150,"captured":3150,"refunded":500}`, `{"authorised":1050,"captured":1050,"refunded":0}`)
	c.wantReconciled(2)
}

func TestAMemberSeesNoOthersPaymentNorID(t *testing.T) {
	t.Parallel()
	c := start(t)
	g := c.openGroup().with(bala, oneMasala, visa).with(chitra, oneMasala, "pm_card_authenticationRequired")
	id := g.place()
	// The last hold is reported as PAID. Chitra's 3-D Secure makes sure that hers is the last.
	c.as(bala).get("/orders/"+id).is(200, `{"status":"PENDING_PAYMENT","payment":{"action":"<absent>"}}`)
	c.authenticate(c.as(chitra).get("/orders/"+id).text("payment.action.clientSecret"), true).is(200, "")
	c.awaitWebhook()
	c.deliver(id)
	const hidden = `{"customerId":"<absent>","payment":"<absent>"}`
	c.play(id, []step{
		{bala, "GET " + g.path, "", 200, `{"orderId":"{order}","invitation":"<absent>",
			"members":[` + hidden + `,{"customerId":"bala"},` + hidden + `]}`},
		{bala, "GET /orders/{order}", "", 200, `{"payment":{"authorised":1050,"captured":1050},
			"members":[` + hidden + `,{"customerId":"bala","payment":{"captured":1050}},` + hidden + `]}`},
		{asha, "GET /orders/{order}", "", 200, `{"payment":{"captured":2100},"members":[{"customerId":"asha"},` + hidden + `,` + hidden + `]}`},
		{support, "GET /orders/{order}", "", 200, `{"members":[
			{"customerId":"asha"},{"customerId":"bala"},{"customerId":"chitra","payment":{"captured":1050}}]}`},
	})
	history := c.as(bala).get("/orders/"+id+"/history").is(200, "")
	var told []string
	for i, event := range history.column("events", "event") {
		if strings.HasPrefix(event, "PAYMENT_") {
			told = append(told, fmt.Sprint(event, " ", history.at(fmt.Sprintf("events.%d.details.amount", i))))
		}
	}
	slices.Sort(told)
	want := []string{
		"PAYMENT_ACTION_REQUIRED <nil>", "PAYMENT_AUTHORISED 1050", "PAYMENT_AUTHORISED <nil>",
		"PAYMENT_CAPTURED 1050", "PAYMENT_UPDATED <nil>", "PAYMENT_UPDATED <nil>",
	}
	if !slices.Equal(told, want) {
		t.Errorf("a guest is told %q, want %q", told, want)
	}
	for _, seen := range []reply{history, c.as(bala).get(g.path), c.as(bala).get("/orders/" + id), c.as(bala).get("/orders?city=blr")} {
		if strings.Contains(seen.is(200, "").body, chitra.ID) || strings.Contains(seen.body, asha.ID) {
			t.Errorf("another member's id shows: %s", seen)
		}
	}
}

func TestOnlyTheHostQuotesPlacesAndCancels(t *testing.T) {
	t.Parallel()
	c := start(t)
	g := c.openGroup().with(bala, oneMasala, visa)
	c.as(bala).do("POST "+g.path+"/quotes", "").refuses(403, "forbidden", "id")
	c.as(bala).do("DELETE "+g.path+"/members/1", "").refuses(403, "forbidden", "member")
	quote := g.quote("").is(201, "")
	c.as(bala).keyed("k").do("POST /orders", checkout(quote.text("quoteId"), visa)).refuses(404, "not_found", "quoteId")
	id := g.checkOut(quote).is(201, "").text("orderId")
	c.play(id, []step{
		settling,
		{bala, "POST /orders/{order}/cancel", "", 403, `{"code":"forbidden"}`},
		{bala, "POST /orders/{order}-1/cancel", "", 403, `{"code":"forbidden"}`},
		{bala, "GET /orders/{order}", "", 200, `{"children":[{"state":"PENDING_ACCEPT"}]}`},
		{asha, "POST /orders/{order}/cancel", "", 200, `{"refund":"FULL","amount":3150}`},
	})
	c.wantIntents(id, `{"authorised":2100,"voided":true}`, `{"authorised":1050,"voided":true}`)
}

func TestAChangedCartInvalidatesAGroupsQuote(t *testing.T) {
	t.Parallel()
	c := start(t)
	g := c.openGroup().with(bala, oneMasala, visa)
	beforeChange := g.quote("")
	g.put(bala, kulfi, visa).is(200, "")
	g.checkOut(beforeChange).refuses(409, "wrong_state", "quoteId")
	beforeLeaving := g.quote("")
	c.as(bala).do("DELETE "+g.path+"/members/2", "").is(200, "")
	g.checkOut(beforeLeaving).refuses(409, "wrong_state", "quoteId")
	c.wantIntents("")

	// A guest who joins but adds nothing does not invalidate a quote.
	fresh, spare := g.quote(""), g.quote("")
	g.join(chitra).is(200, "")
	id := g.checkOut(fresh).is(201, `{"total":2100}`).text("orderId")
	for _, late := range []reply{g.checkOut(spare), g.put(chitra, kulfi, visa)} {
		late.is(409, `{"code":"quote_used","orderId":"`+id+`"}`)
	}
	c.wantIntents("", `{"authorised":2100}`)
}

func TestAGroupHasAtMostFiftyMembers(t *testing.T) {
	t.Parallel()
	g := start(t).openGroup()
	guest := func(number int) order.Actor {
		return order.Actor{Role: order.Customer, ID: fmt.Sprint("guest-", number)}
	}
	for number := 2; number <= 50; number++ {
		g.join(guest(number)).is(200, fmt.Sprintf(`{"member":%d}`, number))
	}
	g.join(guest(51)).refuses(413, "too_large", "id")
	g.city.as(guest(51)).get(g.path).refuses(404, "not_found", "id")
	g.join(guest(50)).is(200, `{"member":50}`)
}

func TestTheRouterRefusesAGroupOfNoCityAsANodeDoes(t *testing.T) {
	t.Parallel()
	c := start(t)
	for _, app := range bothWays(c.as(asha)) {
		app.do("POST /groups", `{"address":{"lat":38.72,"lng":-9.14}}`).refuses(422, "out_of_zone", "address")
		app.do("POST /groups", `{}`).refuses(400, invalid, "address")
		// No id at all, another city's, and one of this city's that is not a group's.
		for _, id := range []string{"some", "4098", c.quote(dosaCart)} {
			unknown := fmt.Sprintf("id: there is no group %q", id)
			app.get("/groups/"+id).refuses(404, "not_found", unknown)
			app.do("POST /groups/"+id+"/members", `{"invitation":"x"}`).refuses(404, "not_found", unknown)
		}
	}
}
