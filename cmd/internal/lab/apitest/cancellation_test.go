package apitest

import (
	"fmt"
	"testing"

	"tiffin/raftfsm/order"
)

func TestAPreviewIsWhatCancellingThenDoes(t *testing.T) {
	t.Parallel()
	for _, row := range []struct {
		from         order.State
		who          order.Actor
		refund       string
		amount, owed int
	}{
		{order.PendingAccept, asha, "FULL", 2600, 0},
		{order.Cooking, asha, "PARTIAL", 1550, 1050},
		{order.Collected, asha, "NONE", 0, 2600},
		{order.Cooking, dosa, "FULL", 2600, 0},
		{order.Cooking, support, "FULL", 2600, 0},
	} {
		t.Run(fmt.Sprint(row.from, " ", row.who.Role), func(t *testing.T) {
			t.Parallel()
			c := start(t, withPay)
			id := c.bringTo(row.from)
			refund := fmt.Sprintf(`{"refund":%q,"amount":%d}`, row.refund, row.amount)
			c.play(id, []step{
				{row.who, "GET /orders/{order}/cancellation", "", 200, plus(refund, fmt.Sprintf(`"owed":%d,"childIds":["{order}-1"]`, row.owed))},
				{asha, "GET /orders/{order}", "", 200, fmt.Sprintf(`{"children":[{"state":%q,"refunded":0}]}`, row.from)},
				{row.who, "POST /orders/{order}/cancel", fmt.Sprintf(`{"minimumRefund":%d}`, row.amount), 200, refund},
				{row.who, "GET /orders/{order}/cancellation", "", 409, `{"code":"wrong_state"}`},
			})
		})
	}
}

func TestACancelThatHasBecomeDearerIsRefused(t *testing.T) {
	t.Parallel()
	c := start(t, withPay)
	c.play(c.bringTo(order.Accepted), []step{
		{asha, "GET /orders/{order}/cancellation", "", 200, `{"amount":2600}`},
		{dosa, "POST /orders/{order}/cook", "", 200, ""},
		{asha, "POST /orders/{order}/cancel", `{"minimumRefund":2600}`, 409, `{"code":"wrong_state"}`},
		{asha, "GET /orders/{order}", "", 200, `{"children":[{"state":"COOKING","refunded":0,"courierId":"blr.kiran"}]}`},
		{asha, "POST /orders/{order}/cancel", `{"minimumRefund":-1}`, 400, `{"code":"invalid_request"}`},
		{dosa, "POST /orders/{order}/ready", `{"minimumRefund":1}`, 400, `{"code":"invalid_request"}`},
		{bala, "GET /orders/{order}/cancellation", "", 404, `{"code":"not_found"}`},
	})
}

func TestAPreviewNamesTheChildrenThatWouldGo(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.play(c.place(twoShopCart, visa), []step{
		{asha, "GET /orders/{order}-2/cancellation", "", 200, `{"amount":300,"childIds":["{order}-2"]}`},
		{mart, "GET /orders/{order}/cancellation", "", 200, `{"amount":300,"childIds":["{order}-2"]}`},
	})
	c.play(c.place(plus(twoShopCart, `"allOrNothing":true`), visa), []step{
		{asha, "GET /orders/{order}-2/cancellation", "", 200, `{"amount":2400,"childIds":["{order}-1","{order}-2"]}`},
	})
}
