package apitest

import (
	"fmt"
	"strings"
	"testing"

	"tiffin/raftfsm/order"
)

func (c *city) decline(courier order.Actor) reply {
	c.t.Helper()
	offered := c.offerTo(courier)
	c.as(courier).do("POST /couriers/"+courier.ID+"/offers/"+offered.text("offer.offerId")+"/decline", "").is(200, "")
	return offered
}

func TestSupportSeesEveryOfferOfABundleAndItsAnswer(t *testing.T) {
	t.Parallel()
	c := start(t, withRules(map[string]any{"offerSeconds": 20}))
	children := []string{c.cooked(dosaCart, dosa), c.cooked(dosaCart, dosa)}
	var wanted []string
	expect := func(courier order.Actor, answer string, afterSeconds int64) {
		wanted = append(wanted, fmt.Sprintf(`{"courierId":%q,"offeredAt":%q,"answer":%q,"answeredAt":%q}`,
			courier.ID, c.now, answer, c.now.Plus(afterSeconds)))
	}
	check := func(more ...string) {
		t.Helper()
		for _, id := range children {
			c.as(support).get("/orders/"+id+"/history").is(200, `{"offers":[`+strings.Join(append(wanted, more...), ",")+`]}`)
		}
	}

	if offered := c.decline(kiran); offered.at("offer.childIds.1") == nil {
		t.Fatalf("the orders were not offered together: %s", offered)
	}
	expect(kiran, "declined", 0)
	c.offerTo(meena)
	check(`{"courierId":"blr.meena","answer":"open"}`)
	expect(meena, "lapsed", 20)
	c.advance(20)
	check()

	c.as(meena).do("PUT /couriers/blr.meena/shift", fmt.Sprintf(`{"startsAt":%q}`, c.now.Plus(86400))).is(200, "")
	c.advance(60)
	c.offerTo(kiran)
	expect(kiran, "withdrawn", 0)
	c.as(kiran).do("PUT /couriers/blr.kiran/shift", fmt.Sprintf(`{"startsAt":%q}`, c.now.Plus(5))).is(200, "")
	c.advance(5)
	c.assign(kiran)
	expect(kiran, "accepted", 0)
	check()

	// An assignment by hand answers no offer, and the job's earlier acceptance stands.
	c.as(support).do("POST /orders/"+children[0]+"/reassign", `{"courierId":"blr.meena"}`).is(200, "")
	check()
	if shown := c.as(asha).get("/orders/" + children[1] + "/history"); shown.at("offers") != nil {
		t.Errorf("the customer sees %s", shown)
	}
}
