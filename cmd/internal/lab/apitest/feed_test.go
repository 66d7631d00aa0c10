package apitest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestAFeedIsPagedWithoutAGapOrARepeat(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(twoShopCart, visa)
	c.as(dosa).do("POST /orders/"+id+"/accept", "").is(200, "")
	c.settle()
	const revisions = 300 // past two of a restaurant's milestones
	for i := range revisions {
		c.as(dosa).do("POST /orders/"+id+"/ready-time", fmt.Sprintf(`{"readyAt":%q}`, c.now.Plus(int64(i+1)))).is(200, "")
	}
	for path, count := range map[string]int{
		"/cities/blr/feed":           4 + revisions,
		"/restaurants/blr.dosa/feed": 2 + revisions,
		"/restaurants/blr.mart/feed": 1,
	} {
		whole := c.as(operator).get(path+"?limit=1000").column("events", "id")
		var paged []string
		for cursor, more := "", true; more; {
			page := c.as(operator).get(path+"?limit=47&cursor="+cursor).is(200, "")
			paged = append(paged, page.column("events", "id")...)
			cursor = page.text("nextCursor")
			more = page.at("more") == true
		}
		if len(whole) != count || !slices.Equal(paged, whole) || len(slices.Compact(slices.Sorted(slices.Values(whole)))) != count {
			t.Errorf("%s has %d events, and %d in pages; want %d", path, len(whole), len(paged), count)
		}
	}
	c.as(operator).get("/cities/blr/feed?cursor=304").is(200, `{"events":[],"nextCursor":"304","more":false}`)
	c.as(operator).get("/cities/blr/feed?cursor=305").refuses(400, "invalid_request", "cursor")
	c.advance(3)
	c.as(operator).get("/cities/blr/feed?since=2030-01-07T17:30:01+05:30").
		is(200, `{"events":[{"id":"blr-305","type":"customer.notification"}]}`)
}

func TestARejectionItsRefundAndAnAcceptanceAreOneNotification(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(twoShopCart, visa)
	following := c.as(asha).stream("/orders/" + id + "/events")
	c.play(id, []step{{mart, "POST /orders/{order}/reject", "", 200, ""}, {dosa, "POST /orders/{order}/accept", "", 200, ""}})
	c.advance(3)
	first := following.named("notification").is(200, strings.ReplaceAll(`{"orderId":"{order}","kind":"rejected",
		"params":{"childIds":["{order}-2"],"restaurants":["Mart"],"amount":300,"currency":"INR"},
		"also":[{"kind":"accepted","params":{"childIds":["{order}-1"],"restaurants":["Dosa Corner"],"etaMinutes":11}}],
		"text":"Mart could not take your order. ₹3.00 comes off the bill. `+
		`Dosa Corner accepted your order. It should arrive in about 11 minutes."}`, "{order}", id))
	c.as(asha).stream("/orders/"+id+"/events").named("notification").is(200, first.body)

	c.assign(kiran)
	c.as(kiran).do("POST /orders/"+id+"/collect", "").is(200, "")
	c.advance(3)
	following.named("notification").is(200, `{"kind":"nearby","text":"Your order from Dosa Corner is about 5 minutes away."}`)
	c.advance(60)
	c.as(kiran).do("POST /orders/"+id+"/deliver", "").is(200, "")
	following.named("notification").is(200, `{"kind":"delivered","also":"<absent>"}`)

	// An app resumes from an event, and a router from the mark inside a notification.
	for position, count := range map[string]int{"0": 3, "7": 3, "7+1": 2, "8": 2, "11": 1, "11+3": 0} {
		if got := c.as(asha).with("Last-Event-ID", position).stream("/orders/" + id + "/events").countAtStart("notification"); got != count {
			t.Errorf("from %s came %d notifications, want %d", position, got, count)
		}
	}
}

func TestNewsOfOneOfAShopsChildrenSaysSoAndPersonalWordsStayInTheCell(t *testing.T) {
	t.Parallel()
	c := start(t, withRules(map[string]any{"notifySeconds": 0}))
	id := c.place(`{"items":[`+kulfi+`,`+samosa+`],`+home+`}`, visa)
	c.as(asha).do("POST /orders/"+id+"-1/cancel", `{"reason":"ring me on 555 0100"}`).is(200, "")
	c.as(operator).get("/cities/blr/feed?cursor=3").is(200, `{"events":[
		{"data":{"details":{"reason":"customer_cancelled"}}},{},{"data":{"notification":{"params":{"partial":true}}}}]}`)
	text := c.as(asha).stream("/orders/" + id + "/events").named("notification").text("text")
	if !strings.HasPrefix(text, "Part of your order from Mart has been cancelled.") {
		t.Errorf("got %q", text)
	}
}
