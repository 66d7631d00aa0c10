package apitest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"tiffin/cmd/internal/lab/consumers"
	"tiffin/configs"
)

const hook = "/cities/blr/webhooks/crm"

func startWithWebhook(t *testing.T) (*city, *endpoint) {
	t.Parallel()
	c, e := start(t, allowingLoopback), newEndpoint(t)
	c.as(operator).do("PUT "+hook, e.body()).is(200, `{"name":"crm","secret":"<absent>","disabled":false,"lagEvents":0}`)
	return c, e
}

func TestAWebhookIsRepeatedUnderItsIDAndHoldsUpOnlyItsOwnOrder(t *testing.T) {
	c, e := startWithWebhook(t)
	first := c.place(dosaCart, visa)
	stuck := e.next(`{"id":"blr-1","type":"order.placed","timestamp":"2030-01-07T12:00:00.000Z","data":{
		"seq":1,"event":"PLACED","orderId":"` + first + `","childId":null,"actor":"customer:asha","customerId":"asha",
		"city":"blr","currency":"INR","details":{"amount":2100}}}`)
	c.place(dosaCart, visa)
	e.acknowledges("PLACED", "PAID")
	c.advance(7)
	c.as(operator).awaitReply(hook, `{"cursor":"0","lagEvents":2,"lagSeconds":7}`)
	metrics := c.as(anyone).atNode().get("/metrics").body
	if !strings.Contains(metrics, `tiffin_consumer_lag_seconds{city="blr",consumer="webhooks/crm"} 7`) {
		t.Errorf("no lag among %s", metrics)
	}

	stuck.respondWith(500)
	e.next(stuck.body).respondWith(200)
	e.next(`{"type":"order.paid","data":{"seq":2,"childId":"` + first + `-1","restaurantId":"blr.dosa","child":"<absent>"}}`).respondWith(200)
	c.as(operator).awaitReply(hook, `{"cursor":"4","lagEvents":0,"lagSeconds":0}`)
	c.as(operator).get(hook+"/attempts?limit=2").
		is(200, `{"attempts":[{"id":"blr-2","attempt":1},{"id":"blr-1","attempt":2,"status":200,"failure":"<absent>"}]}`)
	c.as(operator).get(hook+"/attempts?failed=true").
		is(200, `{"attempts":[{"id":"blr-1","event":"PLACED","status":500,"failure":"it answered 500"}]}`)
}

func TestADeadEndpointHoldsUpNoOther(t *testing.T) {
	c, _ := startWithWebhook(t)
	other := newEndpoint(t)
	c.as(operator).do("PUT /cities/blr/webhooks/push", plus(other.body(), `"events":["order.rejected","Notification"]`)).
		is(200, `{"events":["REJECTED","NOTIFICATION"]}`)
	c.as(dosa).do("POST /orders/"+c.place(dosaCart, visa)+"/reject", `{"reason":"no batter"}`).is(200, "")
	other.next(`{"data":{"event":"REJECTED","details":{"reason":"no batter"}}}`).respondWith(200)
	other.next(`{"type":"customer.notification",
		"data":{"seq":"<absent>","customerIds":["asha"],"notification":{"kind":"rejected"}}}`).respondWith(200)
	c.as(operator).awaitReply("/cities/blr/webhooks", `{"webhooks":[{"name":"crm","cursor":"0"},{"name":"push","lagEvents":0}]}`)
}

func TestAWebhookIsReplayedFromACursorOrATime(t *testing.T) {
	c, e := startWithWebhook(t)
	id := c.place(dosaCart, visa)
	c.advance(60)
	c.as(support).do("POST /orders/"+id+"/notes", `{"text":"for staff alone"}`).is(201, "")
	e.acknowledges("PLACED", "PAID", "NOTE_ADDED")
	for body, events := range map[string][]string{
		`{"cursor":"blr-1"}`:               {"PAID"},
		`{"cursor":"0"}`:                   {"PLACED", "PAID"},
		`{"since":"2030-01-07T12:00:01Z"}`: nil,
	} {
		c.as(operator).awaitReply(hook, `{"lagEvents":0}`)
		c.as(operator).do("POST "+hook+"/replay", body).is(200, "")
		e.acknowledges(events...)
		e.next(`{"id":"blr-3","data":{"actor":"support:sam","details":{"note":"<absent>"}}}`).respondWith(200)
	}
	for _, body := range []string{`{}`, `{"cursor":"4"}`, `{"cursor":"x"}`, `{"cursor":"1","since":"2030-01-07T12:00:01Z"}`} {
		c.as(operator).do("POST "+hook+"/replay", body).refuses(400, "invalid_request", "cursor")
	}
	c.as(operator).do("POST "+hook+"/replay", `{"since":"2062-01-01T00:00:00Z"}`).refuses(400, "invalid_request", "since")
}

func TestBothSecretsSignUntilTheOverlapEnds(t *testing.T) {
	c, e := startWithWebhook(t)
	old := e.secret
	e.secret = consumers.NewSecret()
	c.as(operator).do("PUT "+hook, plus(e.body(), `"overlapSeconds":60`)).is(200, `{"oldSecretUntil":"2030-01-07T12:01:00.000Z"}`)
	c.as(operator).do("PUT "+hook, plus(e.body(), `"overlapSeconds":172800`)).is(200, `{"oldSecretUntil":"2030-01-09T12:00:00.000Z"}`)
	c.as(operator).do("PUT "+hook, e.body()).is(200, `{"oldSecretUntil":"2030-01-09T12:00:00.000Z"}`)
	c.as(operator).do("PUT "+hook, plus(e.body(), `"overlapSeconds":60`)).is(200, "")
	c.place(dosaCart, visa)
	placed := e.next("")
	must(t, placed.verify(old))
	c.advance(60)
	placed.respondWith(200)
	if e.next("").verify(old) == nil {
		t.Error("the old secret still signs")
	}
}

func TestAnEndpointThatIsGoneGetsNothingUntilItIsPutAgain(t *testing.T) {
	c, e := startWithWebhook(t)
	c.place(dosaCart, visa)
	e.next("").respondWith(410)
	c.as(operator).awaitReply(hook, `{"disabled":true,"lagEvents":2}`)
	moved := newEndpoint(t)
	c.as(operator).do("PUT "+hook, moved.body()).is(200, `{"disabled":false}`)
	moved.acknowledges("PLACED", "PAID")
	c.as(operator).do("DELETE "+hook, "").is(204, "")
	c.as(operator).get(hook+"/attempts").refuses(404, "not_found", "name")
	c.as(operator).do("PUT "+hook, moved.body()).is(200, "")
	c.as(operator).get(hook+"/attempts").is(200, `{"attempts":[]}`)
}

func TestANewURLDoesNotWaitForAnAttemptThatHangs(t *testing.T) {
	t.Parallel()
	c := start(t, allowingLoopback, func(node *configs.Node) { node.Webhooks.Timeout = configs.Duration(time.Hour) })
	hanging, moved := newEndpoint(t), newEndpoint(t)
	c.as(operator).do("PUT "+hook, hanging.body()).is(200, "")
	c.place(dosaCart, visa)
	hanging.next("")
	c.as(operator).do("PUT "+hook, moved.body()).is(200, "")
	moved.acknowledges("PLACED", "PAID")
}

func TestARedirectIsNotFollowed(t *testing.T) {
	c, e := startWithWebhook(t)
	elsewhere := newEndpoint(t)
	c.place(dosaCart, visa)
	e.next("").answer <- func(w http.ResponseWriter) {
		w.Header().Set("Location", elsewhere.url)
		w.WriteHeader(http.StatusTemporaryRedirect)
	}
	e.acknowledges("PLACED")
	c.as(operator).awaitReply(hook+"/attempts?failed", `{"attempts":[{"status":307}]}`)
	if len(elsewhere.arrivals) > 0 {
		t.Error("the redirect was followed")
	}
}

func TestAWarehouseIsSentOnlyItsOwnChildrenOnceTheyArePaid(t *testing.T) {
	t.Parallel()
	c, e := start(t, allowingLoopback), newEndpoint(t)
	const own = "/restaurants/blr.mart/webhooks/wms"
	c.as(mart).do("PUT "+own, e.body()).is(200, `{"restaurantId":"blr.mart"}`)
	c.as(dosa).do("PUT "+own, e.body()).refuses(404, "not_found", "id")
	c.as(dosa).get("/restaurants/blr.mart/feed").refuses(404, "not_found", "id")
	c.as(mart).do("PUT "+own, plus(e.body(), `"events":["PLACED"]`)).refuses(400, "invalid_request", "events")

	c.place(twoShopCart, declined)
	id := c.place(twoShopCart, visa)
	paid := e.next(`{"type":"order.paid","data":{"childId":"` + id + `-2","customerId":"<absent>",
		"child":{"acceptBy":"2030-01-07T12:05:00.000Z","lines":[{"itemId":"kulfi"}]}}}`)
	paid.respondWith(200)
	c.play(id, []step{
		{dosa, "POST /orders/{order}/accept", "", 200, ""},
		{support, "POST /orders/{order}-2/notes", `{"text":"not for them"}`, 201, ""},
		{asha, "POST /orders/{order}/cancel", "", 200, ""},
	})
	e.next(`{"data":{"event":"CANCELLED","actor":"customer"}}`).respondWith(200)
	c.as(mart).awaitReply(own, `{"lagEvents":0}`)
	c.as(mart).get("/restaurants/blr.mart/feed").
		is(200, fmt.Sprintf(`{"events":[{"id":%q},{"type":"order.cancelled"}],"more":false}`, paid.text("id")))
}

func TestABadWebhookIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	c, e := start(t), newEndpoint(t)
	c.as(operator).do("PUT "+hook, e.body()).refuses(400, "invalid_request", "url: 127.0.0.1 is not a public address")
	c = start(t, allowingLoopback)
	for body, field := range map[string]string{
		`{"secret":"` + e.secret + `"}`:                        "url",
		`{"url":"` + e.url + `"}`:                              "secret",
		`{"url":"` + e.url + `","secret":"whsec_c2hvcnQ="}`:    "secret",
		`{"url":"` + e.url + `","secret":"not base64 at all"}`: "secret",
		plus(e.body(), `"events":["EATEN"]`):                   "events",
		plus(e.body(), `"overlapSeconds":-1`):                  "overlapSeconds",
	} {
		c.as(operator).do("PUT "+hook, body).refuses(400, "invalid_request", field)
	}
	for i := range 5 {
		c.as(dosa).do(fmt.Sprint("PUT /restaurants/blr.dosa/webhooks/", i), e.body()).is(200, "")
	}
	c.as(dosa).do("PUT /restaurants/blr.dosa/webhooks/5", e.body()).refuses(413, "too_large", "name")
	c.as(operator).get("/cities/blr/webhooks").is(200, `{"webhooks":[]}`)
}

func TestARestaurantManagesItsOwnWebhook(t *testing.T) {
	t.Parallel()
	c, e := start(t, allowingLoopback), newEndpoint(t)
	const all, own = "/restaurants/blr.dosa/webhooks", "/restaurants/blr.dosa/webhooks/till"
	c.as(dosa).do("PUT "+own, e.body()).is(200, "")
	c.place(dosaCart, visa)
	e.acknowledges("PAID")
	c.as(dosa).awaitReply(own+"/attempts", `{"attempts":[{"event":"PAID","status":204}]}`)
	c.as(dosa).do("POST "+own+"/replay", `{"cursor":"0"}`).is(200, "")
	e.acknowledges("PAID")
	c.as(dosa).get(all).is(200, `{"webhooks":[{"name":"till"}]}`)
	c.as(dosa).do("DELETE "+own, "").is(204, "")
	c.as(dosa).get(all).is(200, `{"webhooks":[]}`)
}
