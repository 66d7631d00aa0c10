package apitest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stripe/stripe-go/v85/webhook"
)

// sell delivers an order of 1000, all of it captured.
func (c *city) sell(card string) (orderID string) {
	c.t.Helper()
	c.as(operator).do("PUT /couriers/blr.kiran", `{"name":"Kiran"}`).is(200, "")
	orderID = c.place(c.cartWith("", c.stock("dosa", 1000)), card)
	c.deliver(orderID)
	return orderID
}

func (c *city) refund(orderID, key string, amount int) reply {
	c.t.Helper()
	return c.as(support).keyed(key).do("POST /orders/"+orderID+"/refunds", fmt.Sprintf(`{"amount":%d,"reason":"it was cold"}`, amount))
}

func TestRefundsStayWithinTheAllocation(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	id := c.sell(visa)
	for range 2 {
		c.refund(id, "first", 700).is(201, `{"refundId":"`+id+`-1-r1","refunded":700,"refundable":300}`)
	}
	c.refund(id, "second", 400).refuses(422, "refund_exceeds_allocation", "amount")
	c.refund(id, "third", 300).is(201, `{"refundId":"`+id+`-1-r2","refundable":0}`)
	c.refund(id, "", 1).refuses(400, invalid, "Idempotency-Key")
	c.refund(id, "zero", 0).refuses(400, invalid, "amount")
	c.wantMoved(id, 1000, 1000)

	if seen := c.as(asha).get("/orders/" + id + "/history").body; strings.Contains(seen, "cold") {
		t.Errorf("the customer reads support's note: %s", seen)
	}
	if seen := c.as(support).get("/orders/" + id + "/history").body; !strings.Contains(seen, "cold") {
		t.Errorf("support does not read its note: %s", seen)
	}
}

func TestARefundWhoseWebhookComesTwiceCountsOnce(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	id := c.sell("pm_sandbox_refund_pending")
	c.refund(id, "k", 500).is(201, "")
	c.settle()
	c.as(asha).get("/orders/"+id).is(200, `{"payment":{"refunded":500,"refundPending":500}}`)
	c.atProvider().do("POST /sandbox/refunds/"+c.lastRefund(id)+"/succeed", "").is(200, "")
	c.awaitWebhook()
	c.wantMoved(id, 1000, 500)
	c.as(asha).get("/orders/"+id).is(200, `{"payment":{"refundPending":"<absent>"},"children":[{"refunded":500}]}`)
	if history := c.as(asha).get("/orders/" + id + "/history").body; strings.Count(history, `"PAYMENT_REFUNDED"`) != 1 {
		t.Errorf("the history is %s", history)
	}
}

func TestARefundThatFailsLaterIsOwedUntilItIsRepaid(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	id := c.sell(visa)
	c.refund(id, "k", 500).is(201, "")
	c.wantMoved(id, 1000, 500)
	c.atProvider().do("POST /sandbox/refunds/"+c.lastRefund(id)+"/fail", "").is(200, "")
	c.awaitWebhook()
	c.wantMoved(id, 1000, 0)
	c.as(support).get("/debts").is(200, `{"debts":[{"debt":0,"refundDue":500}]}`)
	c.as(support).keyed("r").do("POST /orders/"+id+"/repayments", `{"reason":"by bank transfer"}`).is(201, `{"amount":500,"refundDue":0}`)
	c.wantMoved(id, 1000, 0)
	c.as(operator).get("/cities/blr/ledger").is(200, `{"balances":{"customer":0,"failed_refunds":0,"bank":-500,"provider":1000}}`)
}

func TestAChargebackIsNotRefundedAsWell(t *testing.T) {
	t.Parallel()
	c := startEmpty(t)
	id := c.sell(visa)
	c.as(support).keyed("a").do("POST /orders/"+id+"/chargebacks", `{"amount":1001}`).refuses(422, "exceeds_balance", "amount")
	c.as(support).keyed("a").do("POST /orders/"+id+"/chargebacks", "").is(201, `{"amount":1000}`)
	c.as(operator).get("/cities/blr/ledger").is(200, `{"balances":{"chargebacks":1000,"provider":0}}`)
	c.refund(id, "b", 400).is(201, "")
	c.wantMoved(id, 1000, 0)
	c.as(operator).get("/cities/blr/ledger").is(200, `{"balances":{"chargebacks":600,"provider":0}}`)
}

func TestAWebhookNeedsAFreshSignature(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	event := func(orderID string) string {
		return `{"object":"event","type":"payment_intent.canceled","data":{"object":{"object":"payment_intent","id":"` +
			c.books(id).text("payments.0.id") + `","status":"canceled","metadata":{"order_id":"` + orderID + `"}}}}`
	}
	send := func(body, secret string, age time.Duration) reply {
		at := time.Now().Add(-age)
		signature := fmt.Sprintf("t=%d,v1=%x", at.Unix(), webhook.ComputeSignature(at, []byte(body), secret))
		return c.as(anyone).with("Stripe-Signature", signature).do("POST /cities/blr/stripe-events", body)
	}
	before := c.observe()
	c.as(operator).do("POST /cities/blr/stripe-events", event(id)).refuses(400, invalid, "Stripe-Signature")
	send(event(id), "whsec_other", 0).refuses(400, invalid, "Stripe-Signature")
	send(event(id), webhookSecret, time.Hour).refuses(400, invalid, "Stripe-Signature")
	send("{", webhookSecret, 0).refuses(400, invalid, "Stripe-Signature")
	// Even one that is signed is only a reason to look: the provider's books still show the hold.
	for _, orderID := range []string{id, "4097", "4098", ""} {
		send(event(orderID), webhookSecret, 0).is(204, "")
	}
	c.settle()
	c.isStill(before)
}
