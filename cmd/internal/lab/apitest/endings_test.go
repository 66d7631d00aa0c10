package apitest

import (
	"fmt"
	"testing"

	"tiffin/raftfsm/order"
)

// withPay makes an order of dosaCart with a tip of 200 cost 2600, of which the food is 2100.
var withPay = withRules(map[string]any{"deliveryFee": 300, "courierPay": 250, "commissionBasisPoints": 2000})

var tippedCart = plus(dosaCart, `"tip":200`)

// bringTo takes a new order as far as a state. From ACCEPTED on, it is kiran's job.
func (c *city) bringTo(state order.State) (orderID string) {
	c.t.Helper()
	orderID = c.place(tippedCart, visa)
	actions := map[order.State]string{
		order.Accepted:  "accept",
		order.Cooking:   "cook",
		order.Ready:     "ready",
		order.Collected: "collect",
		order.Delivered: "deliver",
	}
	for next := order.Accepted; next <= state; next++ {
		who := dosa
		if next >= order.Collected {
			who = kiran
		}
		c.as(who).do("POST /orders/"+orderID+"/"+actions[next], "").is(200, "")
		if next == order.Accepted {
			c.assign(kiran)
		}
	}
	return orderID
}

// The amounts are the worked examples of docs/money.md.
func TestEachEndingsPostings(t *testing.T) {
	t.Parallel()
	const sale, pay = 1700, 250
	for _, row := range []struct {
		from                          order.State
		who                           order.Actor
		action, reply                 string
		customer, restaurant, courier int
	}{
		{order.Collected, kiran, "deliver", `{}`, 2600, sale, pay + 200},
		{order.PendingAccept, dosa, "reject", `{}`, 0, 0, 0},
		{order.PendingAccept, asha, "cancel", `{"refund":"FULL","amount":2600}`, 0, 0, 0},
		{order.Accepted, asha, "cancel", `{"refund":"FULL","amount":2600}`, 0, 0, 0},
		{order.Cooking, asha, "cancel", `{"refund":"PARTIAL","amount":1550}`, 1050, sale, 0},
		{order.Ready, asha, "cancel", `{"refund":"PARTIAL","amount":1550}`, 1050, sale, 0},
		{order.Collected, asha, "cancel", `{"refund":"NONE","amount":0}`, 2600, sale, pay + 200},
		{order.Collected, kiran, "undeliverable", `{"state":"FAILED_DELIVERY"}`, 0, sale, 0},
		{order.Cooking, dosa, "cancel", `{"refund":"FULL"}`, 0, 0, 0},
		{order.Cooking, kiran, "undeliverable", `{"state":"CANCELLED"}`, 0, 0, 0},
		{order.Accepted, support, "cancel", `{"refund":"FULL"}`, 0, 0, 0},
		{order.Cooking, support, "cancel", `{"refund":"FULL"}`, 0, sale, 0},
	} {
		t.Run(fmt.Sprint(row.from, " ", row.who.Role, " ", row.action), func(t *testing.T) {
			t.Parallel()
			c := start(t, withPay)
			id := c.bringTo(row.from)
			c.as(row.who).do("POST /orders/"+id+"/"+row.action, "").is(200, row.reply)
			c.wantPaid(row.customer, row.restaurant, row.courier)
			c.as(dosa).get("/restaurants/blr.dosa/orders").is(200, `{"orders":[]}`)
			c.as(kiran).get("/couriers/blr.kiran").is(200, `{"childIds":[]}`)
		})
	}
}

func (c *city) wantPaid(customer, restaurant, courier int) {
	c.t.Helper()
	c.settle()
	payment := c.books("")
	if kept := payment.at("payments.0.captured").(float64) - payment.at("payments.0.refunded").(float64); kept != float64(customer) {
		c.t.Errorf("the provider has kept %v, want %d", kept, customer)
	}
	c.as(dosa).get("/restaurants/blr.dosa/statement").is(200, fmt.Sprintf(`{"closingBalance":%d}`, restaurant))
	c.as(kiran).get("/couriers/blr.kiran/statement").is(200, fmt.Sprintf(`{"closingBalance":%d}`, courier))
	c.as(operator).get("/cities/blr/ledger").
		is(200, fmt.Sprintf(`{"balances":{"customer":0,"provider":%d,"platform":%d}}`, customer, restaurant+courier-customer))
}

func TestACourierWhoFindsNoFoodAtTheRestaurantIsPaid(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	c.play(c.bringTo(order.Cooking), []step{
		{kiran, "POST /couriers/blr.kiran/position", `{"lat":12.975,"lng":77.6}`, 204, ""},
		{kiran, "POST /orders/{order}/undeliverable", "", 200, ""},
		{support, "GET /orders/{order}", "", 200, `{"children":[{"reason":"no_food","flags":[]}]}`},
	})
	c.wantPaid(0, 0, 250)
}

func TestFoodThatIsCollectedAndNeverDeliveredIsRefunded(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	id := c.bringTo(order.Collected)
	c.advance(5400)
	c.as(asha).get("/orders/"+id).is(200, `{"status":"FAILED_DELIVERY","children":[{"ending":"lost","refunded":2600}]}`)
	c.as(support).get("/couriers/blr.kiran").is(200, `{"flags":["failed_delivery"],"childIds":[]}`)
	c.wantPaid(0, 1700, 0)
}

func TestACourierWhoNeverArrivesLosesTheJobAndThenNobodyComes(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	id := c.bringTo(order.Ready)
	c.advance(900)
	c.as(support).get("/couriers/blr.kiran").is(200, `{"flags":["courier_no_show"],"childIds":[]}`)
	c.as(kiran).do("POST /orders/"+id+"/collect", "").refuses(404, "not_found", "id")
	c.assign(meena)
	c.as(meena).do("POST /orders/"+id+"/release", `{"reason":"flat tyre"}`).is(200, `{"state":"READY"}`)
	c.advance(600)
	c.as(support).get("/orders/"+id).is(200, `{"children":[{"state":"READY","flags":["courier_no_show","no_courier"]}]}`)
	c.advance(3600)
	c.as(asha).get("/orders/"+id).is(200, `{"children":[{"state":"CANCELLED","reason":"no_courier","ending":"platform"}]}`)
	c.wantPaid(0, 1700, 0)
}

func TestACancelReachesTheKitchenAndTheCourier(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.bringTo(order.Cooking)
	tablet, phone := c.as(dosa).stream("/restaurants/blr.dosa/events"), c.as(kiran).stream("/couriers/blr.kiran/events")
	c.as(asha).do("POST /orders/"+id+"/cancel", "").is(200, "")
	tablet.wantEvents("PAID", "ACCEPTED", "COURIER_ASSIGNED", "COOKING", "CANCELLED")
	phone.wantEvents("COURIER_ASSIGNED", "COOKING", "CANCELLED")
}

func TestAllOrNothingFailsTogether(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(plus(twoShopCart, `"allOrNothing":true`), "pm_sandbox_multicapture")
	c.as(dosa).do("POST /orders/"+id+"-1/accept", "").is(200, "")
	c.wantMoved(id, 2100, 0)
	c.as(mart).do("POST /orders/"+id+"-2/reject", "").is(200, `{"status":"CANCELLED"}`)
	c.wantMoved(id, 2100, 2100)
	c.as(asha).get("/orders/"+id).is(200, `{"children":[{"reason":"sibling_failed"},{"state":"REJECTED"}]}`)
}

func TestAQuoteKeepsItsTaxWhenTheRuleChanges(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	quoteID := c.quote(tippedCart)
	c.as(operator).do("PATCH /cities/blr/rules", `{"pricesIncludeTax":true}`).is(200, "")
	c.as(asha).keyed("lunch").do("POST /orders", checkout(quoteID, visa)).is(201, `{"total":2600}`)
	c.settle()
	c.as(dosa).do("POST /orders/"+quoteID+"/accept", "").is(200, "")
	c.assign(kiran)
	c.play(quoteID, []step{{kiran, "POST /orders/{order}/collect", "", 200, ""}, {kiran, "POST /orders/{order}/deliver", "", 200, ""}})
	c.wantPaid(2600, 1700, 450)
}
