package apitest

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"tiffin/raftfsm/order"
)

// The dosa shop's first estimate for home is 11 minutes.
const leadSeconds = 11 * 60

func (c *city) scheduled(cart string, inSeconds int64) reply {
	c.t.Helper()
	return c.scheduledBy(asha, cart, inSeconds)
}

func (c *city) scheduledBy(customer order.Actor, cart string, inSeconds int64) reply {
	c.t.Helper()
	fields := fmt.Sprintf(`"deliverAt":%q,"paymentMethodId":%q`, c.now.Plus(inSeconds), visa)
	return c.as(customer).keyed(rand.Text()).do("POST /orders", plus(cart, fields))
}

func TestAScheduledOrderStartsInTimeOnTheMenuThatItWasPlacedFrom(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.setDosa(`"maxActiveOrders":1`)
	want := fmt.Sprintf(`{"status":"SCHEDULED","total":2100,"startsAt":%q,"children":[{"etaMinutes":120}]}`, c.now.Plus(7200-leadSeconds))
	id := c.scheduled(dosaCart, 7200).is(201, want).text("orderId")
	c.quote(dosaCart) // it takes no room yet
	c.as(dosa).do("PUT /restaurants/blr.dosa/menu", strings.Replace(dosaMenu, "1000", "5000", 1)).is(200, `{"menuVersion":2}`)
	c.advance(7200 - leadSeconds - 1)
	c.books(id).is(200, `{"payments":[]}`)
	c.as(dosa).get("/orders/"+id).refuses(404, "not_found", "id")

	c.advance(1)
	c.books(id).is(200, `{"payments":[{"authorised":2100}]}`)
	c.as(dosa).get("/orders/"+id).is(200, `{"status":"PLACED","children":[{"menuVersion":1,"state":"PENDING_ACCEPT"}]}`)
	c.as(asha).stream("/orders/"+id+"/events").wantEvents("PLACED", "STARTED", "PAID")
}

func TestAScheduledOrderCancelsForFreeWithNoCallToTheProvider(t *testing.T) {
	t.Parallel()
	c := start(t)
	whole := c.scheduled(dosaCart, 3600).is(201, "").text("orderId")
	part := c.scheduled(twoShopCart, 3600).is(201, "").text("orderId")
	c.as(asha).do("POST /orders/"+whole+"/cancel", "").is(200, `{"status":"CANCELLED","refund":"FULL","amount":2100}`)
	c.as(asha).do("POST /orders/"+part+"-1/cancel", "").is(200, `{"status":"SCHEDULED","refund":"FULL"}`)
	c.advance(3000)
	c.books("").is(200, fmt.Sprintf(`{"payments":[{"orderId":%q,"authorised":300}]}`, part))
}

func TestAScheduledOrderIsCheckedAtItsOwnTime(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.setDosa(`"hours":"19:00-22:00","slotCapacity":2`) // it is 17:30, and so closed
	const at1930 = 7200
	c.scheduled(dosaCart, -1).refuses(400, "invalid_request", "deliverAt")
	c.scheduled(dosaCart, at1930+31*24*3600).refuses(400, "invalid_request", "deliverAt")
	c.scheduled(dosaCart, 5400).refuses(409, "closed", "deliverAt")      // it would start before 19:00
	c.scheduled(dosaCart, 16200+900).refuses(409, "closed", "deliverAt") // it would start after 22:00

	slots := func(want string) {
		t.Helper()
		c.as(anyone).get("/restaurants/blr.dosa/slots?lat=12.9712&lng=77.5946&limit=1").is(200, `{"slots":[`+want+`]}`)
	}
	slots(fmt.Sprintf(`{"startsAt":%q,"endsAt":%q,"free":2}`, c.now.Plus(at1930), c.now.Plus(at1930+1800)))
	first := c.scheduled(dosaCart, at1930).is(201, "").text("orderId")
	c.scheduled(dosaCart, at1930+1799).refuses(409, "at_capacity", "deliverAt") // she has half of the slot
	c.scheduledBy(bala, dosaCart, at1930+1799).is(201, "")
	c.scheduled(dosaCart, at1930+60).refuses(409, "at_capacity", "deliverAt")
	slots(fmt.Sprintf(`{"startsAt":%q,"free":2}`, c.now.Plus(at1930+1800)))
	c.as(asha).do("POST /orders/"+first+"/cancel", "").is(200, "")
	slots(fmt.Sprintf(`{"startsAt":%q,"free":1}`, c.now.Plus(at1930)))
}

func TestSlotsRunOnPastMidnight(t *testing.T) {
	t.Parallel()
	start(t).as(anyone).get("/restaurants/blr.dosa/slots?lat=12.97&lng=77.59&limit=2&from=2030-01-07T23:10:00%2B05:30").
		is(200, `{"slots":[{"startsAt":"2030-01-07T18:00:00.000Z"},{"startsAt":"2030-01-07T18:30:00.000Z"}]}`) // 23:30 and 00:00
}

func TestAnOrderThatStartsSoonCountsAgainstTheCap(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.setDosa(`"maxActiveOrders":1,"slotCapacity":9`)
	c.scheduled(dosaCart, leadSeconds+2).is(201, `{"status":"SCHEDULED"}`)
	c.as(asha).do("POST /quotes", dosaCart).refuses(409, "at_capacity", "items")
	c.scheduled(dosaCart, leadSeconds+900).refuses(409, "at_capacity", "items")
	c.scheduledBy(bala, dosaCart, leadSeconds+901).is(201, "")
}

func TestACustomerHasOnlySoManyPlans(t *testing.T) {
	t.Parallel()
	c := start(t, withRules(map[string]any{"maxPlansPerCustomer": 1}))
	id := c.scheduled(dosaCart, 7200).is(201, "").text("orderId")
	c.scheduled(dosaCart, 9000).refuses(409, "at_capacity", "deliverAt")
	c.place(dosaCart, visa)
	c.as(asha).do("POST /orders/"+id+"/cancel", "").is(200, "")
	c.scheduled(dosaCart, 9000).is(201, "")

	group := c.as(asha).do("POST /groups", `{`+home+`}`).is(201, "").text("groupId")
	c.as(asha).do("POST /groups", `{`+home+`}`).is(409, `{"code":"at_capacity"}`)
	c.as(bala).do("POST /groups", `{`+home+`}`).is(201, "")
	c.as(asha).do("DELETE /groups/"+group+"/members/1", "").is(200, "")
	c.as(asha).do("POST /groups", `{`+home+`}`).is(201, "")
}
