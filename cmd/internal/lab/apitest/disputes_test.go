package apitest

import (
	"testing"

	"tiffin/cmd/internal/ops/reconcile"
)

// dispute has the customer's bank dispute an order's payment. form adds to the request.
func (c *city) dispute(orderID, form string) (disputeID string) {
	c.t.Helper()
	intentID := c.books(orderID).text("payments.0.id")
	return c.atProvider().do("POST /sandbox/disputes", "payment_intent="+intentID+form).is(200, "").text("id")
}

func (c *city) moveDispute(disputeID, how string) {
	c.t.Helper()
	c.atProvider().do("POST /sandbox/disputes/"+disputeID+"/"+how, "").is(200, "")
}

// wantBooks checks the ledger's balances, and that they agree with the provider.
func (c *city) wantBooks(balances string) {
	c.t.Helper()
	c.as(operator).get("/cities/blr/ledger").is(200, `{"balances":`+balances+`}`)
	c.wantDifferences()
}

func TestADisputeIsRecordedFromTheProvidersEvents(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	c.deliver(id)
	c.as(support).keyed("early").do("POST /orders/"+id+"/chargebacks", `{"amount":600}`).is(201, "")

	disputeID := c.dispute(id, "&amount=600&inquiry=true")
	c.awaitWebhook()
	c.wantBooks(`{"provider":2100,"chargebacks":0}`)
	c.moveDispute(disputeID, "escalate")
	c.awaitWebhook()
	c.wantBooks(`{"provider":1500,"chargebacks":600}`)
	c.as(support).keyed("late").do("POST /orders/"+id+"/chargebacks", `{"amount":600}`).refuses(409, "wrong_state", "id")

	// The bank has returned 600 of this, and the rest can go back only when the dispute has ended.
	c.as(support).keyed("cold").do("POST /orders/"+id+"/refunds", `{"amount":1000,"reason":"cold"}`).is(201, "")
	c.wantMoved(id, 2100, 0)
	c.wantBooks(`{"provider":1500,"chargebacks":0,"failed_refunds":0}`)
	c.as(support).get("/orders/"+id).is(200, `{"payment":{"disputeOpen":true}}`)
	c.moveDispute(disputeID, "lose")
	c.awaitWebhook()
	c.as(support).get("/orders/"+id).is(200, `{"payment":{"chargedBack":600,"refundDue":400}}`)
	c.wantDifferences()
}

func TestARefundFindsADisputeThatNoWebhookToldOf(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.provider.webhooksOff.Store(true)
	id := c.place(dosaCart, visa)
	c.deliver(id)
	disputeID := c.dispute(id, "")
	c.as(support).keyed("cold").do("POST /orders/"+id+"/refunds", `{"amount":500,"reason":"cold"}`).is(201, "")
	c.wantMoved(id, 2100, 0)
	c.wantBooks(`{"provider":0,"chargebacks":1600,"failed_refunds":0}`)

	c.moveDispute(disputeID, "win")
	c.advance(3600)
	c.wantMoved(id, 2100, 500)
	c.wantBooks(`{"provider":1600,"chargebacks":0,"failed_refunds":0,"customer":0}`)
}

func TestAPendingRefundThatADisputeOvertakesIsNotDue(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.provider.webhooksOff.Store(true)
	id := c.place(dosaCart, "pm_sandbox_refund_pending")
	c.deliver(id)
	c.as(support).keyed("cold").do("POST /orders/"+id+"/refunds", `{"amount":500,"reason":"cold"}`).is(201, "")
	c.wantMoved(id, 2100, 500)
	c.dispute(id, "")
	c.advance(2)
	c.wantBooks(`{"provider":0,"chargebacks":1600,"failed_refunds":0}`)
}

func TestReconcileAdoptsADispute(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.provider.webhooksOff.Store(true)
	id := c.place(dosaCart, visa)
	c.deliver(id)
	c.moveDispute(c.dispute(id, ""), "lose")
	_, err := reconcile.Adopt(t.Context(), reconcile.Options{Config: c.config, Now: c.now.Clock(), Progress: func() {}}, "")
	must(t, err)
	c.wantBooks(`{"provider":0,"chargebacks":2100}`)
}
