package apitest

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"tiffin/cmd/internal/ops/archive"
	"tiffin/raftfsm/order"
)

const uncapturable, needs3DS = "pm_sandbox_capture_fails", "pm_card_authenticationRequired"

// runUpDebt delivers an order for which asha then owes 2100.
func (c *city) runUpDebt() (orderID string) {
	c.t.Helper()
	orderID = c.place(dosaCart, uncapturable)
	c.deliver(orderID)
	c.settle()
	return orderID
}

func (c *city) payDebt(who order.Actor, orderID, key, card string) reply {
	c.t.Helper()
	return c.as(who).keyed(key).do("POST /orders/"+orderID+"/debt/pay", fmt.Sprintf(`{"paymentMethodId":%q}`, card))
}

func (c *city) orderDosas(who order.Actor, key string) reply {
	c.t.Helper()
	return c.as(who).keyed(key).do("POST /orders", plus(dosaCart, `"paymentMethodId":"`+visa+`"`))
}

func TestADebtStopsCheckoutUntilACardHasPaidIt(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.runUpDebt()
	wantPayment := func(pattern string) {
		t.Helper()
		c.settle()
		c.as(asha).get("/orders/"+id).is(200, `{"status":"DELIVERED","payment":`+pattern+`}`)
	}
	c.orderDosas(asha, "next").is(409, `{"code":"debt_outstanding","orderId":"`+id+`","amount":2100}`)
	c.payDebt(asha, id, "a", "").refuses(400, "invalid_request", "paymentMethodId")
	c.payDebt(asha, id, "a", "cash").refuses(400, "invalid_request", "paymentMethodId")

	for _, card := range []string{declined, uncapturable, "pm_unknown"} {
		c.payDebt(asha, id, card, card).is(202, `{"amount":2100}`)
		wantPayment(`{"debt":2100,"captured":0,"debtPayment":"failed"}`)
	}

	// Every reply of this card is lost, and the app repeats itself, under its key and under another.
	c.provider.writesOff.Store(true)
	for range 2 {
		c.payDebt(asha, id, "b", "pm_sandbox_lost_reply").is(202, `{"orderId":"`+id+`","amount":2100}`)
	}
	c.payDebt(asha, id, "c", visa).refuses(409, "wrong_state", "id")
	c.provider.writesOff.Store(false)
	wantPayment(`{"debt":0,"captured":2100,"debtPayment":"paid"}`)
	c.payDebt(asha, id, "b", "pm_sandbox_lost_reply").is(202, `{"amount":2100}`)
	c.payDebt(asha, id, "c", visa).refuses(409, "wrong_state", "id")

	c.refund(id, "d", 500).is(201, "")
	c.wantIntents(id, `{"captured":0}`, `{"captured":0}`, `{"captured":0}`, `{"captured":2100,"refunded":500}`)
	c.wantReconciled(4)
	c.as(support).get("/debts").is(200, `{"debts":[]}`)
	c.as(operator).get("/cities/blr/ledger").is(200, `{"balances":{"customer":0,"debt":0,"provider":1600}}`)
	feed := c.as(operator).get("/cities/blr/feed?limit=1000").is(200, "").body
	for _, told := range []string{"₹21.00 is still to pay for your order", "did not go through, and ₹21.00", "₹21.00 has gone through"} {
		if !strings.Contains(feed, told) {
			t.Errorf("the customer was not told %q: %s", told, feed)
		}
	}

	c.advance(24 * 60 * 60)
	c.archiveToFile(archive.Options{Before: c.now.Clock()})
	c.as(asha).get("/orders/"+id).refuses(404, "not_found", "id")
	c.orderDosas(asha, "next").is(201, "")
}

func TestADebtsPaymentMayNeed3DSecure(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.provider.webhooksOff.Store(true)
	id := c.runUpDebt()
	challenge := func(key string) (clientSecret string) {
		t.Helper()
		c.payDebt(asha, id, key, needs3DS).is(202, "")
		c.settle()
		waiting := fmt.Sprintf(`{"payment":{"debt":2100,"debtPayment":"pending","action":{"expiresAt":%q}}}`, c.now.Plus(300))
		return c.as(asha).get("/orders/"+id).is(200, waiting).text("payment.action.clientSecret")
	}
	abandoned := challenge("a")
	c.advance(300)
	c.as(asha).get("/orders/"+id).is(200, `{"payment":{"debt":2100,"debtPayment":"failed","action":"<absent>"}}`)
	c.authenticate(abandoned, true).is(400, "")

	c.authenticate(challenge("b"), true).is(200, "")
	c.as(asha).do("POST /orders/"+id+"/payment/check", "").is(202, "")
	c.settle()
	c.as(asha).get("/orders/"+id).is(200, `{"payment":{"debt":0,"captured":2100,"debtPayment":"paid"}}`)
	c.wantReconciled(3)
}

func TestACardPaysTheDebtOfACashOrder(t *testing.T) {
	t.Parallel()
	c := start(t, withRules(map[string]any{"cashLimit": 5000}))
	id := c.place(dosaCart, "cash")
	c.play(id, []step{
		{dosa, "POST /orders/{order}/accept", "", 200, ""},
		{dosa, "POST /orders/{order}/cook", "", 200, ""},
		{asha, "POST /orders/{order}/cancel", "", 200, `{"amount":1050}`},
	})
	c.orderDosas(asha, "next").is(409, `{"code":"debt_outstanding","amount":1050}`)
	c.payDebt(asha, id, "a", visa).is(202, `{"amount":1050}`)
	c.settle()
	c.refund(id, "b", 50).is(201, "")
	c.wantIntents(id, `{"captured":1050,"refunded":50}`)
	c.wantReconciled(1)
	c.as(operator).get("/cities/blr/ledger").is(200, `{"balances":{"customer":0,"debt":0,"provider":1000}}`)
	c.orderDosas(asha, "next").is(201, "")
}

func TestAGuestsDebtIsTheirOwnAffair(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.openGroup().with(bala, oneMasala, uncapturable).place()
	next := c.openGroup().with(bala, oneMasala, visa)
	c.deliver(id)
	c.settle()
	next.checkOut(next.quote("")).is(409, `{"code":"wrong_state","orderId":"<absent>","amount":"<absent>"}`)
	next.put(bala, oneMasala, visa).is(409, `{"code":"debt_outstanding","orderId":"`+id+`","amount":1050}`)

	c.payDebt(asha, id, "a", visa).refuses(409, "wrong_state", "id")
	c.payDebt(bala, id, "a", needs3DS).is(202, `{"amount":1050}`)
	c.settle()
	c.as(asha).get("/orders/"+id).is(200, `{"payment":{"debt":0,"action":"<absent>","debtPayment":"<absent>"}}`)
	c.payDebt(bala, id, "b", visa).is(202, "")
	c.settle()
	if history := c.as(asha).get("/orders/"+id+"/history").is(200, "").body; strings.Contains(history, "DEBT") {
		t.Errorf("the host sees %s", history)
	}
	next.place()
}

func TestARestoreDoesNotAskForADebtThatHasBeenPaid(t *testing.T) {
	t.Parallel()
	lost := start(t)
	id := lost.runUpDebt()
	backup := lost.as(operator).get("/cities/blr/backup").is(200, "").body
	for _, card := range []string{declined, visa} {
		lost.payDebt(asha, id, card, card).is(202, "")
		lost.settle()
	}

	c := lost.restore(backup)
	c.as(asha).get("/orders/"+id).is(200, `{"payment":{"debt":2100}}`)
	c.payDebt(asha, id, "again", visa).refuses(503, "unavailable", "city")
	const adopt = "POST /cities/blr/recovery/debt-payments"
	stranger := fmt.Sprintf(`{"orderId":%q,"intentId":"pi_1","key":"tiffin-4097-2.1-authorise-debt0"}`, id)
	c.as(operator).do(adopt, stranger).refuses(400, "invalid_request", "key")

	report, err := c.adopt("")
	if err != nil || !report.Resumed || report.Adopted != 1 || len(report.Differences) > 0 {
		t.Fatalf("the report is %+v, %v", report, err)
	}
	c.as(asha).get("/orders/"+id).is(200, `{"payment":{"debt":0,"captured":2100,"refunded":0}}`)
	c.orderDosas(asha, "next").is(201, "")
	c.as(operator).do(adopt, stranger).refuses(409, "wrong_state", "id")
}

func TestASuspendedCustomerCannotOrder(t *testing.T) {
	t.Parallel()
	c := start(t)
	who := order.Actor{Role: order.Customer, ID: "auth0|a+b/c%20@example.com"}
	path := "/customers/" + url.PathEscape(who.ID) + "/suspension?city=blr"
	underWay := c.orderDosas(who, "a").is(201, "").text("orderId")
	c.play(underWay, []step{
		{support, "GET " + path, "", 200, `{"suspended":false}`},
		{support, "PUT " + path, `{}`, 400, ""},
		{support, "PUT " + path, `{"suspended":true}`, 200, `{"suspended":true}`},
		{support, "GET " + path, "", 200, `{"suspended":true}`},
		{who, "POST /groups", `{` + home + `}`, 403, `{"code":"forbidden"}`},
		{who, "POST /orders/{order}/cancel", "", 200, ""},
	})
	c.orderDosas(who, "a").is(201, `{"orderId":"`+underWay+`"}`)
	c.orderDosas(who, "b").refuses(403, "forbidden", "Authorization")
	c.orderDosas(asha, "b").is(201, "")
	c.as(support).do("PUT "+path, `{"suspended":false}`).is(200, `{"suspended":false}`)
	c.orderDosas(who, "b").is(201, "")
}
