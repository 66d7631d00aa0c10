package apitest

import (
	"strings"
	"testing"

	"tiffin/raftfsm/order"
)

func TestARefundCanBeChargedToItsRestaurant(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	id := c.bringTo(order.Delivered)
	refunds := "POST /orders/" + id + "-1/refunds"
	for range 2 {
		c.as(support).keyed("k").do(refunds, `{"amount":420,"reason":"burnt","chargeTo":"restaurant"}`).
			is(201, `{"refunded":420,"costToRestaurant":340}`)
	}
	c.record(refunds, `{"amount":5,"reason":"late","chargeTo":"platform"}`).is(201, `{"costToRestaurant":"<absent>"}`)
	c.record(refunds, `{"amount":5,"reason":"late","chargeTo":"courier"}`).refuses(400, invalid, "chargeTo")
	c.as(dosa).get("/restaurants/blr.dosa/statement").is(200, `{"closingBalance":1360,"lines":[{"amount":1700},
		{"kind":"refund","childId":"`+id+`-1","refunds":-400,"tax":-20,"commission":80,"amount":-340}]}`)
	for who, isTold := range map[order.Actor]bool{support: true, asha: false} {
		history := c.as(who).get("/orders/"+id+"/history").is(200, "")
		if strings.Contains(history.body, order.ChargedToRestaurant) != isTold {
			t.Errorf("%s sees %s", who, history)
		}
	}
}
