package apitest

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"tiffin/configs"
	"tiffin/raftfsm/order"
)

func withMinimum(amount int64) func(*configs.Node) {
	return func(config *configs.Node) { config.Payments.MinimumAmount = amount }
}

// deliver has dosa accept a child, and kiran deliver it. It must be the only child that needs a courier.
func (c *city) deliver(childID string) {
	c.t.Helper()
	c.as(dosa).do("POST /orders/"+childID+"/accept", "").is(200, "")
	c.carry()
}

// carry has kiran take the next job, collect it and deliver it.
func (c *city) carry() {
	c.t.Helper()
	c.play(c.assign(kiran), []step{
		{kiran, "POST /orders/{order}/collect", "", 200, ""},
		{kiran, "POST /orders/{order}/deliver", "", 200, ""},
		settling,
	})
}

// wantMoved checks the amounts captured and refunded, both in an order's payment and in the provider's own books.
func (c *city) wantMoved(orderID string, captured, refunded int) {
	c.t.Helper()
	c.settle()
	moved := fmt.Sprintf(`{"captured":%d,"refunded":%d}`, captured, refunded)
	c.books(orderID).is(200, `{"payments":[`+moved+`]}`)
	c.as(asha).get("/orders/"+orderID).is(200, `{"payment":`+moved+`}`)
}

// Of 2400, the restaurant's 2100 is accepted and delivered, and the mart's 300 rejected.
func TestEachCapturePolicyWithEachKindOfCard(t *testing.T) {
	t.Parallel()
	type moved struct{ captured, refunded int }
	for _, row := range []struct {
		policy, card                 string
		partialCapture               bool
		accepted, decided, delivered moved
	}{
		{"on_accept", "pm_sandbox_multicapture", true, moved{2100, 0}, moved{2100, 0}, moved{2100, 0}},
		{"on_accept", visa, true, moved{}, moved{2100, 0}, moved{2100, 0}},
		{"on_accept", visa, false, moved{}, moved{2400, 300}, moved{2400, 300}},
		{"on_delivery", "pm_sandbox_multicapture", true, moved{}, moved{}, moved{2100, 0}},
		{"on_delivery", visa, true, moved{}, moved{}, moved{2100, 0}},
		{"on_delivery", visa, false, moved{}, moved{}, moved{2400, 300}},
		{"on_accept", "pm_sandbox_lost_reply", false, moved{}, moved{2400, 300}, moved{2400, 300}},
		{"on_accept", "pm_sandbox_server_error", false, moved{}, moved{2400, 300}, moved{2400, 300}},
	} {
		t.Run(fmt.Sprint(row.policy, " ", row.card, " ", row.partialCapture), func(t *testing.T) {
			t.Parallel()
			partialCapture := func(config *configs.Node) { config.Payments.PartialCapture = &row.partialCapture }
			c := start(t, withRules(map[string]any{"capture": row.policy}), partialCapture)
			id := c.place(twoShopCart, row.card)
			c.as(dosa).do("POST /orders/"+id+"-1/accept", "").is(200, "")
			c.wantMoved(id, row.accepted.captured, row.accepted.refunded)
			c.as(mart).do("POST /orders/"+id+"-2/reject", "").is(200, "")
			c.wantMoved(id, row.decided.captured, row.decided.refunded)
			c.carry()
			c.wantMoved(id, row.delivered.captured, row.delivered.refunded)
			c.as(operator).get("/cities/blr/payments").is(200, `{"payments":[{"held":false,"posted":2100,"waiting":false}]}`)
		})
	}
}

func TestACaptureThatFailsForGoodBecomesADebt(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, "pm_sandbox_capture_fails")
	c.deliver(id)
	c.as(asha).get("/orders/"+id).is(200, `{"status":"DELIVERED","payment":{"captured":0,"debt":2100}}`)
	c.books(id).is(200, `{"payments":[{"captured":0,"voided":true}]}`)
	c.as(support).get("/debts").is(200, `{"currency":"INR","debts":[{"orderId":"`+id+`","customerId":"asha","debt":2100}],"nextCursor":null}`)

	post := func(key, path, body string) reply { return c.as(support).keyed(key).do("POST /orders/"+id+path, body) }
	post("a", "/refunds", `{"amount":100,"reason":"late"}`).is(201, "")
	post("", "/debt/settle", "").refuses(400, invalid, "Idempotency-Key")
	post("b", "/debt/settle", `{"amount":2001}`).refuses(422, "exceeds_balance", "amount")
	for range 2 {
		post("b", "/debt/settle", `{"amount":1500,"reason":"paid in cash"}`).is(200, `{"amount":1500,"debt":500}`)
	}
	post("c", "/debt/write-off", "").is(200, `{"amount":500,"debt":0}`)
	post("d", "/debt/settle", "").refuses(409, "wrong_state", "id")
	c.as(support).get("/debts").is(200, `{"debts":[]}`)
	c.as(operator).get("/cities/blr/ledger").is(200, `{"balances":{"customer":0,"debt":0,"settled":1500,"written_off":500,"provider":0}}`)
	c.as(asha).get("/orders/"+id).is(200, `{"payment":{"debt":0,"settled":1500,"writtenOff":"<absent>"}}`)
}

func TestOnlyStaffAreToldOfAWriteOff(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, "pm_sandbox_capture_fails")
	c.deliver(id)
	before := int(c.as(asha).get("/orders/" + id).at("version").(float64))
	c.as(support).keyed("a").do("POST /orders/"+id+"/debt/write-off", "").is(200, "")
	for who, want := range map[order.Actor]struct{ event, amount string }{
		asha:    {"PAYMENT_UPDATED", `"<absent>"`},
		support: {"DEBT_WRITTEN_OFF", "2100"},
	} {
		head := fmt.Sprintf(`"seq":%d,"event":%q`, before+1, want.event)
		c.as(who).get("/orders/"+id+"/history").
			is(200, `{"events":[`+strings.Repeat("{},", before)+`{`+head+`,"details":{"amount":`+want.amount+`}}]}`)
		events := c.as(who).with("Last-Event-ID", fmt.Sprint(before)).stream("/orders/" + id + "/events")
		events.next(`{` + head + `,"amount":` + want.amount + `}`)
	}
}

func TestAStuckProviderHoldsUpOnlyPayments(t *testing.T) {
	t.Parallel()
	c := start(t)
	paid := c.place(dosaCart, visa)
	c.as(dosa).do("POST /orders/"+paid+"/accept", "").is(200, "")
	c.assign(kiran)

	called, woken := make(chan struct{}, 100), make(chan struct{})
	wake := sync.OnceFunc(func() {
		c.provider.instead.Store(nil)
		close(woken)
	})
	defer wake()
	c.provider.instead.Store(new(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		called <- struct{}{}
		<-woken
		panic(http.ErrAbortHandler)
	})))
	waiting := c.as(asha).keyed("k").do("POST /orders", checkout(c.quote(dosaCart), visa)).is(201, "").text("orderId")
	<-called
	c.play(paid, []step{
		{kiran, "POST /orders/{order}/collect", "", 200, ""},
		{kiran, "POST /orders/{order}/deliver", "", 200, `{"status":"DELIVERED"}`},
		{dosa, "GET /restaurants/blr.dosa/orders", "", 200, `{"orders":[]}`},
		{asha, "POST /orders/" + waiting + "/cancel", "", 200, `{"refund":"FULL"}`},
	})

	// The authorisation now arrives after its order has ended.
	wake()
	c.settle()
	c.books(waiting).is(200, `{"payments":[{"authorised":2100,"captured":0,"voided":true}]}`)
	c.as(dosa).get("/orders/"+waiting).refuses(404, "not_found", "id")
}
